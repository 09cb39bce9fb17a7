// The native Gram kernel: out = beta out + alpha a' diag(weights) b.
//
// A block takes one tile of the result over one split of the rows, which stream through a ring of stages in shared
// memory. Its warps share the tile's fragments, or for a narrow tile the rows.
#pragma once

#include <gridstride/native/gram_stages.cuh>
#include <gridstride/thread/tile_statistic.hpp>

namespace gridstride::native {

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
    if (result.out.data == nullptr || !fills_sectors) return false;
    const GramUnit<T> unit = gram_unit(job.operands, job.tiling, job.partials, index);
    GRIDSTRIDE_ROLLED
    for (int mirrored = 0; mirrored <= int{job.operands.symmetric}; ++mirrored) {
      const auto out = mirrored == 1 ? result.out.transposed() : result.out;
      sums.write(out.block(unit.top, unit.left, Tile::panel, Tile::panel), result.alpha);
    }
    __syncthreads();  // The stages may be filled again.
    return true;
  };
  return job.overwrites && sums.is_whole() && job.statistic.lows == nullptr &&
         (write(job.singles) || write(job.doubles));
}

template <class Tile, class T>
__global__ void __launch_bounds__(Tile::threads, Tile::min_blocks)
    multiply_gram(const __grid_constant__ TensorGram<T> job) {
  auto* centres = shared_memory<double>();
  T* stages = reinterpret_cast<T*>(centres + 2 * Tile::panel);
  const GramOperands<T>& operands = job.operands;
  if (operands.gate.shut()) return;
  for (Index index = blockIdx.x; index < job.tiling.tiles * job.tiling.splits; index += gridDim.x) {
    const GramUnit<T> unit = gram_unit(operands, job.tiling, job.partials, index);
    for (int at = static_cast<int>(threadIdx.x); at < 2 * Tile::panel; at += Tile::threads) {
      const Index column = at < Tile::panel ? unit.top + at : unit.left + at - Tile::panel;
      centres[at] = operands.centre.known() && column < operands.a.columns ? operands.centre[column].high : 0;
    }
    WarpSums<Tile, T> sums(job, unit);
    stream_rows(job, unit, stages, centres, sums);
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

template <class T, class Out>
void enqueue(const Queue& queue, const GramJob<GramProblem<T, Out>>& job, Plan& plan) {
  const GramOperands<T>& operands = job.problem.operands;
  const bool finishes = finishes_gram(job.tiling, operands.gate.any != nullptr);
  with_gram_tile(job.tiling.panel, operands.symmetric && job.tiling.tiles == 1, [&]<class Tile>(Tile) {
    auto staged = lay_out_stages<Tile>(operands, job.tiling, job.partials, queue.shared_bytes);
    staged.column_sums = job.column_sums;
    staged.overwrites = job.problem.beta == 0;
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
  start(queue, add_splits<GramJob<GramProblem<T, Out>>>, job.tiling.finish_blocks, job.tiling.finish_threads,
        gram_finish_scratch * sizeof(double), job);
}

}  // namespace gridstride::native
