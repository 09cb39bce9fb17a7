// Native folds over all pairs of short rows. A block takes a tile of a's rows, one for each thread, and a group of b's.
#pragma once

#include <gridstride/native/block.cuh>
#include <gridstride/thread/points.hpp>

namespace gridstride::native {

template <class Job>
__global__ void __launch_bounds__(points_threads, Job::min_blocks) fold_over_points(const __grid_constant__ Job job) {
  fold_points(Block{}, job, shared_memory<typename Job::T>());
}

template <class Problem>
void enqueue([[maybe_unused]] const Queue& queue, const PointsJob<Problem>& job, Plan& plan) {
  plan.scratch_bytes = job.scratch_size() * sizeof(typename Problem::Element);
  if constexpr (FoldsPoints<Problem>)
    start(queue, fold_over_points<PointsJob<Problem>>, plan.blocks, plan.threads, plan.scratch_bytes, job);
}

}  // namespace gridstride::native
