// Which strategy a product or a set of distances takes.
#include <gridstride/plan/pairs_plan.hpp>

#include <algorithm>

#include "pairs_costs.hpp"

namespace gridstride::detail {
namespace {

/// Estimating would be a large part of so short a call.
bool is_tiny(const PairsShape& shape, double terms) {
  return double(shape.rows) * double(shape.columns) * double(shape.depth + 32) <= terms;
}

bool fuses_on_gpu(const Request& request, const PairsShape& shape) {
  // A caller's block size or tile may be one that only one of the two takes.
  const Plan& plan = request.plan;
  if ((plan.threads != 0 && plan.threads != fused_threads) || !is_fused_tile(plan)) return false;
  return plan.tile_rows != 0 || plan.tile_columns != 0 || is_tiny(shape, 1e7) ||
         choose_fused_gpu_tiles(request.device, shape).ns < tiled_gpu_ns(request.device, shape);
}

/// The lesser time of a CPU's two kinds of tiles, and which it is.
std::pair<double, Strategy> best_cpu_tiles(const PairsShape& shape) {
  const TileShape tile = typical_cpu_tile(shape);
  const std::pair fused(choose_cpu_tiles({}, shape, tile, true).ns, Strategy::fused);
  if (fused.first < 3 * cpu_launch_ns) return fused;
  const double tiled_ns = choose_cpu_tiles({}, shape, tile, false).ns;
  return tiled_ns < fused.first ? std::pair(tiled_ns, Strategy::tiled) : fused;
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
  if (request.device.is_gpu) return fuses_on_gpu(request, shape) ? Strategy::fused : Strategy::tiled;
  return is_tiny(shape, 1e6) ? Strategy::fused : best_cpu_tiles(shape).second;
}

Strategy product_strategy(const Request& request, const PairsShape& shape, bool out_column_major) {
  if (request.plan.strategy != Strategy::automatic || is_empty(shape)) return Strategy::tiled;
  const bool gpu = request.device.is_gpu;
  const bool plain = shape.instructions == 1;
  const Index thin = std::min(shape.rows, shape.columns);
  const Index wide = std::max(shape.rows, shape.columns);
  if (thin == 1 || (thin == 2 && shape.depth > 128 && operand_bytes(shape) > 1e6)) return Strategy::rows;
  const bool narrow = gpu ? (thin <= 64 && wide <= 128) || (wide <= 256 && shape.depth >= 16 * wide)
                          : wide <= 64 || (thin <= 32 && shape.depth >= 16 * wide);
  if (plain && narrow && shape.depth > (gpu ? 1024 : 512 * shape.element_bytes)) return Strategy::split;
  const PairsShape along_out = out_column_major ? transposed(shape) : shape;
  if (gpu) {
    const bool streams = shape.depth <= 128 && thin <= 64 && wide >= 16384;
    const bool shallow = shape.depth <= 8 && thin * wide <= 1 << 16;
    return streams || shallow ? Strategy::direct : tile_strategy(request, along_out);
  }
  if (is_tiny(shape, plain ? 1e5 : 2e4)) return Strategy::direct;
  const auto [tiles_ns, tiles] = best_cpu_tiles(along_out);
  // The direct strategy sums in one run, whose error grows with its length.
  if (shape.depth > (shape.element_bytes == sizeof(float) ? 2048 : most_staged_depth)) return tiles;
  const auto [straight, turned] = direct_cpu_ns(shape, out_column_major);
  return std::min(straight, turned) < tiles_ns ? Strategy::direct : tiles;
}

bool direct_transposes(const Device& device, const PairsShape& shape, bool out_column_major) {
  if (device.is_gpu) {
    // With both sides long, the stores count most.
    if (std::min(shape.rows, shape.columns) > 64) return out_column_major;
    // Vectors run down b, so a large operand belongs there if it is column-major, and in a's place if not.
    return shape.rows >= shape.columns ? shape.a_column_major : !shape.b_column_major;
  }
  const auto [straight, turned] = direct_cpu_ns(shape, out_column_major);
  return turned < straight;
}

bool tiles_find_frames(const Request& request, const PairsShape& shape) {
  // A thread reads a whole row for each stage, which must take less than the two launches that it spares.
  if (!request.device.is_gpu || shape.depth > 256 / shape.element_bytes || !is_tiny(shape, 1e7)) return false;
  return request.plan.strategy == Strategy::fused || tile_strategy(request, shape) == Strategy::fused;
}

bool folds_points(const Request& request, const PairsShape& shape) {
  if (shape.depth * shape.element_bytes > most_point_bytes) return false;
  // With fewer rows most threads would idle, and with fewer pairs a thread's long walk would show.
  const bool large = shape.rows >= 48 && double(shape.rows) * double(shape.columns) >= 2e6;
  // Where filling the heaps is most of a search, the tiled kernel does that for more lanes at once.
  const bool pays = large && (shape.neighbours <= 1 ||
                              shape.columns / point_search_groups(request.device, shape) >= 800 * shape.neighbours);
  return request.plan.strategy == Strategy::direct || (pays && leaves_launch_open(request.plan));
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

bool expansion_pays(const Request& request, const PairsShape& shape) {
  // The result is passed over twice, and some data must be measured directly after all.
  return has_f64_tensor_cores(request) && shape.depth >= 128 && std::min(shape.rows, shape.columns) >= 512 &&
         terms_of(shape) >= 1e9;
}

ExpansionLimits expansion_limits(const Device& device, const PairsShape& shape, bool rooted) {
  // In any order, sums of n terms leave d^2 within (2n + 4) u of the two norms. A root halves a relative error.
  constexpr Index promised_depth = 1024;
  constexpr double allowed = 0.9e-12;
  const double error = double(2 * std::min(shape.depth, promised_depth) + 4) * 0x1p-53;
  // A lone entry costs as much as some 16 of a GPU's tile if its rows are contiguous, and far more otherwise.
  const bool contiguous = !shape.a_column_major && !shape.b_column_major;
  return {error / (rooted ? 2 * allowed : allowed), !device.is_gpu ? 32 : contiguous ? 256 : 64};
}

}  // namespace gridstride::detail
