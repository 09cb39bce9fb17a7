// Each team closes a block of pivots of a distance matrix. On a GPU it may go on to update a part of the matrix.
#pragma once

#include <gridstride/engines/launch.hpp>
#include <gridstride/thread/pivot_step.hpp>

namespace gridstride::detail {

template <class Task>
struct ClosureKernel : KernelTraits<closure_threads, 2> {
  Task task;

  template <Team T>
  GRIDSTRIDE_FUNCTION void operator()(const T& team) const {
    close_paths(team, task, team.template scratch<typename Task::Element>(task.scratch_size(T::Walk::gpu)));
  }
};

template <class Tuning, class Exec, class Task>
void launch_portable(const Exec& exec, const ClosureJob<Task>& job, Plan& plan) {
  plan.scratch_bytes =
      launch_teams<Tuning>(exec, "gridstride::shortest_paths::close", plan.blocks, plan.threads,
                           job.problem.scratch_size(Tuning::Walk::gpu) * sizeof(typename Task::Element),
                           ClosureKernel<Task>{{}, job.problem});
}

}  // namespace gridstride::detail
