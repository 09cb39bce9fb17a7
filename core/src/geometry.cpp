#include <gridstride/base/error.hpp>
#include <gridstride/plan/geometry.hpp>
#include <gridstride/plan/request.hpp>

#include <algorithm>

namespace gridstride {
namespace {

using detail::ceil_div;

constexpr int usual_threads = 256;
// Leaves room to add a stride to any index.
constexpr Index max_extent = Index{1} << 61;

void check_extent(const char* call, const Dim3& extent) {
  if (std::min({extent.x, extent.y, extent.z}) >= 0 && std::max({extent.x, extent.y, extent.z}) <= max_extent) return;
  throw Error(call, "the extent is " + to_string(extent) + " but each dimension must be between 0 and 2^61");
}

bool is_empty(const Dim3& extent) { return std::min({extent.x, extent.y, extent.z}) == 0; }

/// A warp along x, so that its accesses coalesce; then y and z; then x again with any threads that are left.
Dim3 shape_block(const Dim3& extent, const LaunchLimits& limits, Index threads) {
  const auto fit = [](Index size, Index most, Index room) {
    return std::max<Index>(std::min({detail::power_of_two(size), most, room}), 1);
  };
  Dim3 block;
  block.x = fit(extent.x, limits.block.x, std::min<Index>(threads, limits.warp));
  block.y = fit(extent.y, limits.block.y, threads / block.x);
  block.z = fit(extent.z, limits.block.z, threads / (block.x * block.y));
  block.x = fit(extent.x, limits.block.x, threads / (block.y * block.z));
  return block;
}

}  // namespace

Dim3 Geometry::passes() const {
  return {ceil_div(extent.x, grid.x * block.x), ceil_div(extent.y, grid.y * block.y),
          ceil_div(extent.z, grid.z * block.z)};
}

Geometry plan_geometry(const Dim3& extent, const LaunchLimits& limits, int threads) {
  check_extent("plan_geometry", extent);
  if (threads < 0 || threads > limits.threads_per_block) {
    throw Error("plan_geometry", "threads is " + std::to_string(threads) + " but threads_per_block must be from 1 to " +
                                     std::to_string(limits.threads_per_block));
  }
  detail::settle(threads, std::min(usual_threads, limits.threads_per_block));
  return plan_grid(extent, is_empty(extent) ? Dim3{} : shape_block(extent, limits, threads), limits);
}

Geometry plan_grid(const Dim3& extent, const Dim3& block, const LaunchLimits& limits) {
  check_extent("plan_grid", extent);
  check_launch({.block = block}, limits);
  if (is_empty(extent)) return {extent, {}, block};
  // Where the limit forces several passes, the fewest blocks that need no more share the work evenly.
  const auto blocks = [](Index size, Index threads, Index most) {
    const Index wanted = ceil_div(size, threads);
    return ceil_div(wanted, ceil_div(wanted, std::min(most, wanted)));
  };
  return {extent,
          {blocks(extent.x, block.x, limits.grid.x), blocks(extent.y, block.y, limits.grid.y),
           blocks(extent.z, block.z, limits.grid.z)},
          block};
}

}  // namespace gridstride
