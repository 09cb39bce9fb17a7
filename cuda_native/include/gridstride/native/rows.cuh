// Native rows kernels: out[r] = op over k of (a[r, k], b[r, k]).
//
// Along gives a row a thread, part of a warp, a block or several blocks; in the last case the block that finishes a
// row's last piece merges the pieces, so there is one launch. Dense rows that a warp covers have a kernel with no tile
// arithmetic, since for them that would be most of the instructions.
#pragma once

#include <gridstride/native/block.cuh>
#include <gridstride/thread/rows.hpp>

namespace gridstride::native {

/// 2^`log_lanes` <= 32 threads for each whole row; every row is dense and a whole number of packs.
template <class Problem>
__global__ void __launch_bounds__(max_rows_threads, 2)
    fold_short_rows(const __grid_constant__ Problem problem, int log_lanes) {
  constexpr int width = pack_width<GpuWalk, typename Problem::Element>();
  const int lanes = 1 << log_lanes;
  const Seat seat{static_cast<int>(threadIdx.x) & (lanes - 1), lanes, static_cast<int>(threadIdx.x >> log_lanes),
                  static_cast<int>(blockDim.x >> log_lanes)};
  for (Index top = Index{blockIdx.x} * seat.groups; top < problem.a.rows; top += Index{gridDim.x} * seat.groups) {
    const Index row = top + seat.group;
    const int count = row < problem.a.rows ? static_cast<int>(problem.a.columns) : 0;
    auto state = problem.fold.identity();
    const auto add = [&](int at, const auto&... packs) {
      GRIDSTRIDE_UNROLL
      for (int i = 0; i < width; ++i) state = problem.fold.step(state, at + i, packs[i]...);
    };
    problem.with_operands([&](const auto&... operands) {
      walk_packs<GpuWalk, width, GpuWalk::batch, true>(0, count, seat.lane, lanes, add, operands.row(row)...);
    });
    state = merge_in_warp(problem.fold, state, lanes);
    if (seat.lane == 0 && row < problem.a.rows) problem.out[row] = problem.fold.finish(state, problem.a.columns);
  }
}

/// With `tickets`, a row's pieces each have a whole block and the row has a ticket.
template <class Job>
__global__ void __launch_bounds__(max_rows_threads, 2) fold_along(const __grid_constant__ Job job, unsigned* tickets) {
  const Block block;
  auto* scratch = shared_memory<typename Job::State>();
  for_each_piece(block, job.tiling, [&](const Piece& piece, const Seat& seat) {
    const auto state = fold_piece(block, job.problem, piece, seat, scratch);
    const bool leader = piece.real && seat.lane == 0;
    if (leader) job.deliver(piece.line, piece.split, state);
    if (tickets != nullptr && __syncthreads_or(leader && arrives_last(tickets + piece.line, job.tiling.splits))) {
      finish_split_row(block, job, piece, seat, scratch);
    }
  });
}

template <class Job>
__global__ void __launch_bounds__(max_rows_threads, 1) fold_across(const __grid_constant__ Job job) {
  fold_tiles_across(Block{}, job, shared_memory<typename Job::State>());
}

template <class Job>
__global__ void __launch_bounds__(max_rows_threads, 1) fold_narrow(const __grid_constant__ Job job) {
  fold_narrow_tiles(Block{}, job);
}

template <class Job>
__global__ void __launch_bounds__(max_rows_threads, 1)
    finish_rows(const __grid_constant__ Job job, LineTiling partials) {
  const Block block;
  for_each_piece(block, partials, [&](const Piece& piece, const Seat& seat) {
    finish_split_row(block, job, piece, seat, shared_memory<typename Job::State>());
  });
}

template <class Problem>
bool has_short_dense_rows(const Problem& problem, const Plan& plan) {
  constexpr int width = pack_width<GpuWalk, typename Problem::Element>();
  const auto dense = [](const auto& m) { return is_dense<GpuWalk, width>(m.row(0)) && m.row_stride % width == 0; };
  return plan.splits == 1 && plan.items == 1 && plan.lanes <= Block::warp && problem.a.columns % width == 0 &&
         dense(problem.a) && dense(problem.b);
}

template <class Problem>
void enqueue(const Queue& queue, const RowsJob<Problem>& job, Plan& plan) {
  using Job = RowsJob<Problem>;
  const auto merging = [](const Plan& shape) {
    return merge_slots<Block::warp>(shape.threads, shape.lanes) * sizeof(typename Job::State);
  };
  bool finished = plan.splits == 1;
  if (plan.strategy == Strategy::narrow) {
    start(queue, fold_narrow<Job>, plan.blocks, plan.threads, 0, job);
  } else if (plan.strategy == Strategy::across) {
    plan.scratch_bytes = plan.threads * sizeof(typename Job::State);
    start(queue, fold_across<Job>, plan.blocks, plan.threads, plan.scratch_bytes, job);
  } else if (has_short_dense_rows(job.problem, plan)) {
    start(queue, fold_short_rows<Problem>, plan.blocks, plan.threads, 0, job.problem, __builtin_ctz(plan.lanes));
  } else {
    const bool ticketed = !finished && plan.lanes == plan.threads && job.tiling.lines <= queue.ticket_count;
    plan.scratch_bytes = merging(plan);
    start(queue, fold_along<Job>, plan.blocks, plan.threads, plan.scratch_bytes, job,
          ticketed ? queue.tickets : nullptr);
    finished |= ticketed;
  }
  if (finished) return;
  start(queue, finish_rows<Job>, job.merge.blocks, job.merge.threads, merging(job.merge), job,
        line_tiling(job.merge, job.tiling.lines, plan.splits));
}

}  // namespace gridstride::native
