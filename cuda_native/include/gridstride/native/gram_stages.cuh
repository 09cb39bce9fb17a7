// The native Gram kernel's general loop: a unit's rows stream through a ring of stages in shared memory.
#pragma once

#include <gridstride/native/gram_steady.cuh>

namespace gridstride::native {

/// One thread's copies of a unit's rows into the stages.
template <class Tile, class T>
class StageFiller {
 public:
  __device__ StageFiller(const TensorGram<T>& job, const GramUnit<T>& unit)
      : job_(job), unit_(unit), a_(job.a, unit.a, job.depth), b_(job.b, unit.b, job.depth) {}

  /// Starts those of the stage that begins at `row`, if there is one.
  __device__ __forceinline__ void fill(Index row, T* stage) const {
    if (row < unit_.a.rows) {
      const int count = clipped(row, job_.depth, unit_.a.rows);
      const auto copy = [&](T* to, const PanelLayout& layout, const Matrix<const T>& from,
                            const RepeatedCopy<T>& whole) {
        // Tiles with groups have deep stages, and so few copies to work out.
        if (Tile::groups == 1 && count == job_.depth && whole.possible()) return whole.start(to, row * from.row_stride);
        copy_panel(to, layout, from.block(row, 0, count, from.columns));
      };
      copy(stage, job_.b, unit_.b, b_);
      if (!Tile::symmetric && !unit_.diagonal) copy(stage + job_.a_offset, job_.a, unit_.a, a_);
      const Line<const T>& weights = job_.operands.weights;
      for (int at = static_cast<int>(threadIdx.x); weights.data != nullptr && at < count; at += Tile::threads) {
        copy_async<sizeof(T)>(stage + job_.weights_offset + at, &weights[unit_.first_row + row + at]);
      }
    }
    commit_copies();
  }

 private:
  const TensorGram<T>& job_;
  const GramUnit<T>& unit_;
  RepeatedCopy<T> a_;
  RepeatedCopy<T> b_;
};

/// Each trip starts the copy of one stage, and multiplies the one that was started `stages - 1` trips before. The whole
/// block calls it.
template <class Tile, class T>
__device__ __forceinline__ void stream_rows(const TensorGram<T>& job, const GramUnit<T>& unit, T* stages,
                                            const double* centres, WarpSums<Tile, T>& sums) {
  if constexpr (Tile::in_halves) {
    if (job.steady) return stream_steadily(job, unit, stages, centres, sums);
  }
  const bool weighted = job.operands.weights.data != nullptr;
  // A block that has its multiprocessor to itself must hide its own copies: of the two warps on each tensor core, one
  // starts them before it multiplies and the other after.
  constexpr int unrolled_phases = Tile::min_blocks == 1 ? 1 : 2;
  const int copy_phase = Tile::min_blocks == 1 ? __shfl_sync(~0U, static_cast<int>(threadIdx.x) / 128, 0) : 0;
  const StageFiller<Tile, T> filler(job, unit);
  int filling = 0;
  GRIDSTRIDE_ROLLED
  for (Index row = -Index{Tile::stages - 1} * job.depth; row < unit.a.rows; row += job.depth) {
    wait_for_copies<Tile::stages - 2>();
    __syncthreads();  // The stage of `row` has arrived, and all have left the one that is filled next.
    T* const empty = stages + filling * job.stage_size;
    filling = filling == Tile::stages - 1 ? 0 : filling + 1;
#pragma unroll unrolled_phases
    for (int phase = 0; phase < 2; ++phase) {
      if (phase == copy_phase) {
        filler.fill(row + (Tile::stages - 1) * job.depth, empty);
      } else if (row >= 0) {
        const T* b = stages + filling * job.stage_size;
        sums.add(unit.diagonal ? b : b + job.a_offset, b, weighted ? b + job.weights_offset : nullptr, centres,
                 clipped(row, job.depth, unit.a.rows));
      }
    }
  }
}

/// The stages of the steady loops where those serve, and else the deepest that the block's share of shared memory
/// holds. The shallowest may take more than that share, and so leave room for a block less.
template <class Tile, class T>
TensorGram<T> lay_out_stages(const GramOperands<T>& operands, const GramTiling& tiling, double* partials,
                             std::size_t shared_bytes) {
  constexpr std::size_t reserved = 1024 + 2 * Tile::panel * sizeof(double);  // CUDA keeps 1 KiB for each block.
  const auto room = static_cast<int>(((shared_bytes + 1024) / Tile::min_blocks - reserved) / Tile::stages / sizeof(T));
  const auto layout_for = [&](int depth) {
    const auto columns = [&](const Matrix<const T>& m) {
      const int used = clipped(0, Tile::panel, m.columns);
      return tiling.fold > 1            ? tiling.stride
             : Tile::nearly_fills(used) ? Tile::panel
                                        : round_up(used, Tile::in_halves ? Tile::row_step : Tile::column_step);
    };
    TensorGram<T> job{operands,
                      tiling,
                      partials,
                      panel_layout(operands.a, columns(operands.a), depth),
                      panel_layout(operands.b, columns(operands.b), depth),
                      depth,
                      0,
                      0,
                      0};
    job.a_offset = round_up(job.b.size, 4);
    job.weights_offset = job.a_offset + (operands.symmetric && tiling.tiles == 1 ? 0 : round_up(job.a.size, 4));
    job.stage_size = job.weights_offset + (operands.weights.data == nullptr ? 0 : depth);
    return job;
  };
  if constexpr (Tile::in_halves) {
    TensorGram<T> job = layout_for(Tile::steady_depth);
    job.steady = suits_steady_loops<Tile>(job);
    if (job.steady) return job;
  }
  // A stage's size is linear in its depth.
  const int unit = Tile::in_halves ? Tile::steady_depth : std::max(4 * tiling.fold * Tile::groups, 8);
  const int first = layout_for(unit).stage_size;
  return layout_for(unit * (1 + std::max((room - first) / (layout_for(2 * unit).stage_size - first), 0)));
}

}  // namespace gridstride::native
