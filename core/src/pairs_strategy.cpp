// Which strategy a product or a set of distances takes.
#include <gridstride/plan/pairs_plan.hpp>

#include <algorithm>

#include "pairs_terms.hpp"

namespace gridstride::detail {
namespace {

// For products small enough that launches and latency decide; `automatic` for the rest.

Strategy small_gpu_strategy(const PairsShape& shape, bool plain) {
  const Index entries = shape.rows * shape.columns;
  // A thread takes a direct product's steps one after another, however idle the others are.
  if (plain && shape.depth > 64 && entries <= 4096) return Strategy::split;
  const bool shallow = shape.depth <= 128 && entries <= (shape.depth <= 32 ? 1 << 22 : 1 << 18);
  return shallow ? Strategy::direct : Strategy::automatic;
}

Strategy small_cpu_strategy(const PairsShape& shape, bool column_major) {
  const Index thin = std::min(shape.rows, shape.columns);
  const Index wide = std::max(shape.rows, shape.columns);
  const double terms = terms_of(shape);
  const bool whole_vectors = thin % 8 == 0 && wide % 8 == 0 && thin != wide && shape.depth >= 16;
  if ((whole_vectors || (column_major && shape.depth > 128)) && shape.depth <= (thin <= 64 ? 2048 : 512) &&
      terms <= 2e7 && thin * wide <= 1 << 19)
    return Strategy::direct;
  // Otherwise the direct strategy first copies the thin operand, in launches of its own.
  const bool copies = wide >= 64 && (!column_major || thin == wide);
  if (copies && shape.depth <= 128 && terms <= 2e6) return Strategy::tiled;
  const bool few_rows = thin <= 16 && shape.depth <= (wide >= 128 ? 4096 : 1024) && (wide >= 16 || terms <= 1 << 16);
  return few_rows || (terms <= 1 << 16 && shape.depth <= 1024) ? Strategy::direct : Strategy::automatic;
}

}  // namespace

Strategy product_strategy(const Device& device, const PairsShape& shape, bool plain, bool column_major) {
  const Index thin = std::min(shape.rows, shape.columns);
  const Index wide = std::max(shape.rows, shape.columns);
  if (thin == 1) return Strategy::rows;
  const Strategy small = device.is_gpu ? small_gpu_strategy(shape, plain) : small_cpu_strategy(shape, column_major);
  if (small != Strategy::automatic) return small;
  // Packing pays only if each packed element is used many times.
  if (shape.depth <= 128) return thin <= 64 ? Strategy::direct : Strategy::tiled;
  if (!device.is_gpu && !column_major && thin <= 32 && wide >= 1024 && shape.depth <= 16384) return Strategy::direct;
  if (plain && (thin <= 64 || (wide <= 256 && shape.depth >= 16 * wide))) return Strategy::split;
  return thin <= (terms_of(shape) >= 4e6 && (device.is_gpu || wide <= 16) ? 8 : 4) ? Strategy::rows : Strategy::tiled;
}

bool tensor_product_pays(const PairsShape& shape) {
  // Shorter sums in single precision err less than the split does, and with few tiles cuBLAS shortens them further.
  // The split operands and the plain kernel's are two copies, where cuBLAS needs none.
  const bool fits = (shape.rows + shape.columns) * shape.depth <= Index{1} << 31;
  return fits && shape.depth >= 1024 && std::min(shape.rows, shape.columns) >= 256 &&
         shape.rows * shape.columns >= 2048 * 2048;
}

bool tensor_distances_pay(const PairsShape& shape) {
  const double terms = terms_of(shape);
  return shape.depth >= 48 && std::min(shape.rows, shape.columns) >= 128 && shape.rows * shape.columns >= 1024 * 1024 &&
         terms >= 2e9;
}

}  // namespace gridstride::detail
