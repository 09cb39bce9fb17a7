// Folds over all pairs of short rows on a GPU. A team takes a tile of a's rows, one for each member, and a group of
// b's.
#pragma once

#include <gridstride/engines/launch.hpp>
#include <gridstride/thread/points.hpp>

namespace gridstride::detail {

template <class Job>
struct PointsKernel : KernelTraits<points_threads, Job::min_blocks> {
  Job job;

  template <Team T>
  GRIDSTRIDE_FUNCTION void operator()(const T& team) const {
    fold_points(team, job, team.template scratch<typename Job::T>(job.scratch_size()));
  }
};

template <class Tuning, class Exec, class Problem>
void launch_portable(const Exec& exec, const PointsJob<Problem>& job, Plan& plan) {
  plan.scratch_bytes = launch_teams<Tuning>(exec, "gridstride::pairs::points", plan.blocks, plan.threads,
                                            job.scratch_size() * sizeof(typename Problem::Element),
                                            PointsKernel<PointsJob<Problem>>{{}, job});
}

}  // namespace gridstride::detail
