// out[q] = the k best of query q's candidates, in order. A block takes a query, or for a small k a warp or a thread
// does.
#pragma once

#include <gridstride/native/block.cuh>
#include <gridstride/thread/rank.hpp>

namespace gridstride::native {

template <class Job>
__global__ void __launch_bounds__(max_rank_threads, 2) rank_candidates(const __grid_constant__ Job job) {
  rank_queries(Block{}, job, shared_memory<typename Job::Entry>());
}

template <class Problem>
void enqueue(const Queue& queue, const RankJob<Problem>& job, Plan& plan) {
  plan.scratch_bytes = job.scratch_entries() * sizeof(*job.buffers);
  start(queue, rank_candidates<RankJob<Problem>>, plan.blocks, plan.threads, plan.scratch_bytes, job);
}

}  // namespace gridstride::native
