// Native reductions by label: each warp folds its rows into bins in shared memory.
#pragma once

#include <gridstride/native/block.cuh>
#include <gridstride/thread/bins.hpp>

namespace gridstride::native {

template <class Job>
__global__ void __launch_bounds__(max_bins_threads, bins_min_blocks<Job>) fill_bins(const __grid_constant__ Job job) {
  fold_into_bins(Block{}, job, shared_memory<char>());
}

template <class Job>
__global__ void __launch_bounds__(max_bins_threads, 1) merge_bins(const __grid_constant__ Job job, LineTiling entries) {
  merge_chunks(Block{}, job, entries, shared_memory<char>());
}

template <class Problem>
void enqueue(const Queue& queue, const BinsJob<Problem>& job, Plan& plan) {
  using Job = BinsJob<Problem>;
  start(queue, fill_bins<Job>, plan.blocks, plan.threads, plan.scratch_bytes, job);
  if (job.tiling.chunks == 1) return;
  start(queue, merge_bins<Job>, job.tiling.merge.blocks, job.tiling.merge.threads, merge_chunks_bytes<Block::warp>(job),
        job, merged_entries(job));
}

}  // namespace gridstride::native
