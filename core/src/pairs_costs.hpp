// Estimates of the pairs engine's times, and the tiles that make them least.
#pragma once

#include <gridstride/plan/pairs_plan.hpp>

#include <algorithm>
#include <limits>
#include <utility>

namespace gridstride::detail {

struct TileChoice {
  Index rows = 0;
  Index columns = 0;
  Index groups = 1;  // Of a row's columns, for a sink that folds rows.
  Index splits = 1;  // Of the inner dimension.
  Index blocks = 0;  // Zero for one a unit.
  double ns = std::numeric_limits<double>::infinity();
};

struct CpuPool {
  Index threads = fitted_cpu_threads;
  bool optional = true;  // The calling thread may do all the work instead.

  bool operator==(const CpuPool&) const = default;
};

inline CpuPool pool_of(const Request& request) { return {request.device.multiprocessors, request.plan.blocks <= 1}; }

/// In floating point, since the count may not fit an Index.
inline double terms_of(const PairsShape& shape) {
  return double(shape.rows) * double(shape.columns) * double(shape.depth);
}

inline double operand_bytes(const PairsShape& shape) {
  return double(shape.rows + shape.columns) * double(shape.depth) * shape.element_bytes;
}

inline double result_bytes(const PairsShape& shape) {
  return double(shape.rows) * double(shape.columns) * shape.element_bytes;
}

inline int fused_blocks(const PairsShape& shape) { return fused_blocks(shape.element_bytes, shape.instructions > 2); }

/// For a search by the direct strategy. Each group fills heaps of its own, so there are no more than run at once.
inline Index point_search_groups(const Device& device, const PairsShape& shape) {
  const Index resident = Index{device.multiprocessors} * points_blocks(shape.element_bytes);
  return std::clamp<Index>(resident / ceil_div(shape.rows, points_threads), 1, shape.most_groups);
}

inline PairsShape transposed(PairsShape shape) {
  std::swap(shape.rows, shape.columns);
  std::swap(shape.a_column_major, shape.b_column_major);
  return shape;
}

/// The table of a CPU with 512-bit vectors, for choices that come before the kernel is known.
TileShape typical_cpu_tile(const PairsShape& shape);

// Whatever decides the order of a sum depends on the shape alone. No result is empty.
TileChoice choose_cpu_tiles(const CpuPool& pool, const PairsShape& shape, const TileShape& tile, bool fused);
TileChoice choose_direct_cpu_tiles(const CpuPool& pool, const PairsShape& shape, int vector_width, bool strided_out);
TileChoice choose_fused_gpu_tiles(const Device& device, const PairsShape& shape);
/// With too few `tiles` to fill the machine evenly, blocks share the inner dimension.
Index choose_tiled_gpu_splits(const Device& device, const PairsShape& shape, Index tiles, int stage_depth);
double tiled_gpu_ns(const Device& device, const PairsShape& shape);

/// Whether a GPU's fused kernel takes the sides that the plan sets.
bool is_fused_tile(const Plan& plan);

/// The inner dimension that a stage of a GPU's fused kernel holds.
int fused_stage_depth(const PairsShape& shape, Index rows, Index columns);

}  // namespace gridstride::detail
