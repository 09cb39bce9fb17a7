// Which strategy a product or a set of distances takes.
#include <gridstride/plan/pairs_plan.hpp>

#include <algorithm>

#include "pairs_costs.hpp"

namespace gridstride::detail {
namespace {

struct Estimate {
  Strategy strategy;
  double ns;
};

Estimate best_tiles(const Request& request, const PairsShape& shape) {
  const Device& device = request.device;
  if (device.is_gpu) {
    const Estimate tiled{Strategy::tiled, tiled_gpu_ns(device, shape)};
    // A caller's block size or tile may be one that only one of the two takes.
    const Plan& plan = request.plan;
    if ((plan.threads != 0 && plan.threads != fused_threads) || !is_fused_tile(plan)) return tiled;
    const Estimate fused{Strategy::fused, choose_fused_gpu_tiles(device, shape).ns};
    return fused.ns < tiled.ns || plan.tile_rows != 0 || plan.tile_columns != 0 ? fused : tiled;
  }
  const TileShape tile = typical_cpu_tile(shape);

  const Estimate fused{Strategy::fused, choose_cpu_tiles({}, shape, tile, true).ns};
  if (fused.ns < 3 * cpu_launch_ns) return fused;
  const double tiled_ns = choose_cpu_tiles({}, shape, tile, false).ns;
  return tiled_ns < fused.ns ? Estimate{Strategy::tiled, tiled_ns} : fused;
}

/// The direct strategy's times on a CPU, for the product as it stands and for its transpose.
std::pair<double, double> direct_cpu_ns(const PairsShape& shape, bool out_column_major) {
  const auto ns = [](const PairsShape& posed, bool strided_out) {
    return choose_direct_cpu_tiles({}, posed, 64 / posed.element_bytes, strided_out).ns;
  };
  return {ns(shape, out_column_major), ns(transposed(shape), !out_column_major)};
}

bool is_empty(const PairsShape& shape) { return shape.rows == 0 || shape.columns == 0; }

}  // namespace

Strategy tile_strategy(const Request& request, const PairsShape& shape) {
  if (request.plan.strategy != Strategy::automatic || is_empty(shape)) return Strategy::tiled;
  return best_tiles(request, shape).strategy;
}

Strategy product_strategy(const Request& request, const PairsShape& shape, bool out_column_major) {
  const Index thin = std::min(shape.rows, shape.columns);
  const Index wide = std::max(shape.rows, shape.columns);
  if (request.plan.strategy != Strategy::automatic || is_empty(shape)) return Strategy::tiled;
  if (thin == 1 || (thin == 2 && shape.depth > 128 && operand_bytes(shape) > 1e6)) return Strategy::rows;
  const bool narrow = request.device.is_gpu ? thin <= 64 || (wide <= 256 && shape.depth >= 16 * wide) : wide <= 64;
  if (shape.instructions == 1 && shape.depth > 1024 && narrow) return Strategy::split;
  const Estimate tiles = best_tiles(request, out_column_major ? transposed(shape) : shape);
  if (request.device.is_gpu) {
    const bool streams = shape.depth <= 128 && thin <= 64 && wide >= 16384;
    return streams || (shape.depth <= 8 && thin * wide <= 1 << 22) ? Strategy::direct : tiles.strategy;
  }
  // The direct strategy sums in one run, whose error grows with its length.
  if (shape.depth > (shape.element_bytes == sizeof(float) ? 2048 : most_staged_depth)) return tiles.strategy;
  const auto [straight, turned] = direct_cpu_ns(shape, out_column_major);
  return std::min(straight, turned) < tiles.ns ? Strategy::direct : tiles.strategy;
}

bool direct_transposes(const Device& device, const PairsShape& shape, bool out_column_major) {
  if (device.is_gpu) {
    // Vectors run down b, so a large operand belongs there if it is column-major, and in a's place if not.
    return shape.rows >= shape.columns ? shape.a_column_major : !shape.b_column_major;
  }
  const auto [straight, turned] = direct_cpu_ns(shape, out_column_major);
  return turned < straight;
}

bool distances_by_rows(const Device& device, const PairsShape& shape) {
  if (shape.columns == 1) return true;
  // Each row of b is a launch and a pass over a, but wastes no lanes.
  return operand_bytes(shape) > 1e6 && shape.columns <= (device.is_gpu || shape.depth <= 16 ? 2 : 3);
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
