// The native Gram kernel: out = beta out + alpha a' diag(weights) b.
//
// A block takes one tile of the result over one split of the rows, which stream through a ring of stages in shared
// memory. Its warps share the tile's fragments, or for a narrow tile the rows.
#pragma once

#include <gridstride/native/gram_sums.cuh>
#include <gridstride/native/gram_tiles.hpp>
#include <gridstride/thread/tile_statistic.hpp>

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

/// Copies the computed entries of a slab from row `top` of a unit's tile to its partial result, or else finishes them.
template <class Tile, class T>
__device__ __forceinline__ void deliver_slab(const TensorGram<T>& job, const GramUnit<T>& unit, int top,
                                             const Matrix<double>& slab) {
  finish_statistic(Block{}, job.statistic, slab, unit.top + top, unit.left);
  const auto finish = [&](const auto& result) {
    write_sums(Block{}, result, job.operands.symmetric, slab.read_only(), unit.top + top, unit.left);
  };
  if (job.singles.out.data != nullptr) return finish(job.singles);
  if (job.doubles.out.data != nullptr) return finish(job.doubles);
  const Seat seat = seat_in(Block{}, Tile::panel);
  const int j = seat.lane;
  const auto end = static_cast<int>(j >= slab.columns ? 0
                                    : unit.diagonal   ? min(slab.rows, Index{j - top + 1})
                                                      : slab.rows);
  walk_packs<GpuWalk, 1, GpuWalk::scalar_batch, false>(
      0, end, seat.group, seat.groups,
      [&](int i, const auto& sum) { unit.partial[(top + i) * job.tiling.partial_pitch + j] = sum[0]; }, slab.column(j));
}

/// Finishes a whole tile that overwrites its part of the result, and returns whether it was one. With few rows, passing
/// through slabs takes longer than the products do.
template <class Tile, class T>
__device__ __forceinline__ bool write_whole_tile(const TensorGram<T>& job, const WarpSums<Tile, T>& sums, Index index) {
  const auto write = [&](const auto& result) {
    // Parts of sectors cost more than the slabs do.
    constexpr int sector = 32;
    const bool fills_sectors = starts_lines_on<sector>(result.out) || starts_lines_on<sector>(result.out.transposed());
    if (result.out.data == nullptr || result.beta != 0 || !fills_sectors) return false;
    const GramUnit<T> unit = gram_unit(job.operands, job.tiling, job.partials, index);
    GRIDSTRIDE_ROLLED
    for (int mirrored = 0; mirrored <= int{job.operands.symmetric}; ++mirrored) {
      const auto out = mirrored == 1 ? result.out.transposed() : result.out;
      sums.write(out.block(unit.top, unit.left, Tile::panel, Tile::panel), result.alpha);
    }
    __syncthreads();  // The stages may be filled again.
    return true;
  };
  return sums.is_whole() && job.statistic.lows == nullptr && (write(job.singles) || write(job.doubles));
}

template <class Tile, class T>
__global__ void __launch_bounds__(Tile::threads, Tile::min_blocks)
    multiply_gram(const __grid_constant__ TensorGram<T> job) {
  auto* centres = shared_memory<double>();
  T* stages = reinterpret_cast<T*>(centres + 2 * Tile::panel);
  const GramOperands<T>& operands = job.operands;
  if (operands.gate.shut()) return;
  const bool weighted = operands.weights.data != nullptr;
  // A block that has its multiprocessor to itself must hide its own copies: of the two warps on each tensor core, one
  // starts them before it multiplies and the other after.
  constexpr int unrolled_phases = Tile::min_blocks == 1 ? 1 : 2;
  const int copy_phase = Tile::min_blocks == 1 ? __shfl_sync(~0U, static_cast<int>(threadIdx.x) / 128, 0) : 0;
  for (Index index = blockIdx.x; index < job.tiling.tiles * job.tiling.splits; index += gridDim.x) {
    const GramUnit<T> unit = gram_unit(operands, job.tiling, job.partials, index);
    for (int at = static_cast<int>(threadIdx.x); at < 2 * Tile::panel; at += Tile::threads) {
      const Index column = at < Tile::panel ? unit.top + at : unit.left + at - Tile::panel;
      centres[at] = operands.centre.known() && column < operands.a.columns ? operands.centre[column].high : 0;
    }
    WarpSums<Tile, T> sums(job, unit);
    const StageFiller<Tile, T> filler(job, unit);
    // Each trip starts the copy of one stage and multiplies the one that was started `stages - 1` trips before.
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
    if (write_whole_tile(job, sums, opaque(index))) continue;
    sums.drain(reinterpret_cast<double*>(stages), [&](int top, const Matrix<double>& slab) {
      // Worked out again, so that the main loop need not keep it in registers.
      deliver_slab<Tile>(job, gram_unit(operands, job.tiling, job.partials, opaque(index)), top, slab);
    });
    if constexpr (WarpSums<Tile, T>::has_column_sums) {
      if (job.column_sums != nullptr)
        sums.write_column_sums(job.column_sums + index * column_sums_pitch(job.tiling),
                               reinterpret_cast<double*>(stages));
    }
  }
}

template <class Job>
__global__ void __launch_bounds__(gram_finish_threads, 2) add_splits(const __grid_constant__ Job job) {
  finish_gram(Block{}, job, shared_memory<double>());
}

/// The deepest stages that the block's share of shared memory holds.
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
                                        : round_up(used, Tile::column_step);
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
  // A stage's size is linear in its depth.
  const int unit = std::max(4 * tiling.fold * Tile::groups, 8);
  const int first = layout_for(unit).stage_size;
  return layout_for(unit * (1 + std::max((room - first) / (layout_for(2 * unit).stage_size - first), 0)));
}

template <class T, class Out>
void enqueue(const Queue& queue, const GramJob<GramProblem<T, Out>>& job, Plan& plan) {
  const GramOperands<T>& operands = job.problem.operands;
  const bool finishes = finishes_gram(job.tiling, operands.gate.any != nullptr);
  with_gram_tile(job.tiling.panel, operands.symmetric && job.tiling.tiles == 1, [&]<class Tile>(Tile) {
    auto staged = lay_out_stages<Tile>(operands, job.tiling, job.partials, queue.shared_bytes);
    staged.column_sums = job.column_sums;
    if constexpr (std::same_as<Out, float>) {
      if (finishes) staged.singles = job.problem.result();
    } else {
      if (finishes) staged.doubles = job.problem.result();
      staged.statistic = job.problem.statistic;
      staged.singles = {staged.statistic.singles, job.problem.alpha, 0};
    }
    plan.scratch_bytes =
        2 * Tile::panel * sizeof(double) +
        std::max(Tile::stages * staged.stage_size * sizeof(T), Tile::slab_rows * Tile::slab_pitch * sizeof(double));
    start(queue, multiply_gram<Tile, T>, plan.blocks, Tile::threads, plan.scratch_bytes, staged);
  });
  if (finishes) return;
  start(queue, add_splits<GramJob<GramProblem<T, Out>>>, job.tiling.finish_blocks, gram_finish_threads,
        gram_finish_scratch * sizeof(double), job);
}

}  // namespace gridstride::native
