// The base of the jobs that hand each tile, through shared memory, to one of the pairs engine's sinks.
#pragma once

#include <gridstride/thread/tiles.hpp>

#include "halves.cuh"

namespace gridstride::native {

template <class Problem>
struct SinkJob {
  using Pipe = Pipeline<2, 5, 5>;
  static constexpr int pitch = panel_rows + 4;
  static constexpr int totals_bytes = panel_rows * pitch * sizeof(float);
  Problem problem;  // With its gate open, so that every tile is wanted.
  Gate fallback;
  HalfRows a;
  HalfRows b;
  PairsTiling tiling;

  SinkJob(const Problem& given, const HalfRows& left, const HalfRows& right)
      : problem(given), fallback(given.gate), a(left), b(right), tiling() {
    problem.gate = {};
    tiling.rows = tiling.columns = panel_rows;
    tiling.row_tiles = ceil_div(a.rows, panel_rows);
    tiling.column_tiles = ceil_div(b.rows, panel_rows);
    tiling.units = tiling.period = tiling.row_tiles * tiling.column_tiles;
  }

  template <class Visit>
  __device__ __forceinline__ void for_each_tile(const Visit& visit) const {
    for (Index index = blockIdx.x; index < tiling.units; index += gridDim.x) {
      const Unit unit = unit_of(*this, index);
      if (unit.wanted) visit(TileWork{unit.top / panel_rows, unit.left / panel_rows, 0, static_cast<int>(a.chunks)});
    }
  }

  __device__ FinishedTile<float> tile_of(const TileWork& work, char* scratch) const {
    const Index top = work.row_tile * panel_rows;
    const Index left = work.column_tile * panel_rows;
    return {{reinterpret_cast<float*>(scratch), clipped(top, panel_rows, a.rows), clipped(left, panel_rows, b.rows),
             pitch, 1},
            top,
            left,
            false};
  }

  /// Writes this thread's results to the totals.
  __device__ static void put(const Fragments& results, float* totals) {
    GRIDSTRIDE_UNROLL
    for (int i = 0; i < Fragments::size; i += 2) {
      store(totals + Consumers{}.row(i) * pitch + Fragments::column(i), float2{results.value[i], results.value[i + 1]});
    }
  }
};

}  // namespace gridstride::native
