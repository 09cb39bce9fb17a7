// Native rows kernels: out[r] = op over k of (a[r, k], b[r, k]).
//
// Along gives a row a thread, part of a warp, a block or several blocks; in the last case the block that finishes a
// row's last piece merges the pieces, so there is one launch.
#pragma once

#include <gridstride/native/block.cuh>
#include <gridstride/thread/rows.hpp>

namespace gridstride::native {

template <class Job>
__global__ void __launch_bounds__(max_rows_threads, rows_min_blocks<decltype(Job::problem)>)
    fold_short(const __grid_constant__ Job job) {
  fold_short_rows(Block{}, job);
}

/// With `tickets`, a row's pieces each have a whole block and the row has a ticket.
template <class Job>
__global__ void __launch_bounds__(max_rows_threads, rows_min_blocks<decltype(Job::problem)>)
    fold_along(const __grid_constant__ Job job, unsigned* tickets) {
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
  } else if (job.short_rows) {
    start(queue, fold_short<Job>, plan.blocks, plan.threads, 0, job);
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
