// out[q] = the k best of query q's candidates, in order. A team takes a query, or for a small k a warp or a thread
// does.
#pragma once

#include <gridstride/engines/launch.hpp>
#include <gridstride/thread/rank.hpp>

namespace gridstride::detail {

template <class Job>
struct RankKernel : KernelTraits<max_rank_threads, 2> {
  Job job;

  template <Team T>
  GRIDSTRIDE_FUNCTION void operator()(const T& team) const {
    rank_queries(team, job, team.template scratch<typename Job::Entry>(job.scratch_entries()));
  }
};

template <class Tuning, class Exec, class Problem>
void launch_portable(const Exec& exec, const RankJob<Problem>& job, Plan& plan) {
  plan.scratch_bytes =
      launch_teams<Tuning>(exec, "gridstride::knn::rank", plan.blocks, plan.threads,
                           job.scratch_entries() * sizeof(*job.buffers), RankKernel<RankJob<Problem>>{{}, job});
}

}  // namespace gridstride::detail
