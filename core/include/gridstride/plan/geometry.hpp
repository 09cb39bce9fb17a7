// Grids that cover an index space of one to three dimensions, for a kernel of your own.
#pragma once

#include <gridstride/plan/limits.hpp>

namespace gridstride {

/// A legal launch whose threads, striding by the grid's size, meet each index of the extent exactly once.
struct Geometry {
  Dim3 extent;
  Dim3 grid;
  Dim3 block;

  /// The most trips that a thread makes along each dimension. Above 1, the kernel must stride.
  [[nodiscard]] Dim3 passes() const;

  /// Calls f(x, y, z) for the indices of one thread. In CUDA: geometry.for_each_index(blockIdx, threadIdx, f).
  template <class Place, class F>
  requires requires(Place place) { place.x + place.y + place.z; }
  GRIDSTRIDE_FUNCTION void for_each_index(const Place& block_index, const Place& thread_index, F f) const {
    for (Index z = block_index.z * block.z + thread_index.z; z < extent.z; z += grid.z * block.z) {
      for (Index y = block_index.y * block.y + thread_index.y; y < extent.y; y += grid.y * block.y) {
        for (Index x = block_index.x * block.x + thread_index.x; x < extent.x; x += grid.x * block.x) f(x, y, z);
      }
    }
  }
};

/// Chooses blocks of at most `threads`; 0 means 256, or the limit if that is lower. An empty extent gets one idle
/// block.
Geometry plan_geometry(const Dim3& extent, const LaunchLimits& limits, int threads = 0);

/// Keeps your block, or throws an Error that names the limit it breaks.
Geometry plan_grid(const Dim3& extent, const Dim3& block, const LaunchLimits& limits);

}  // namespace gridstride
