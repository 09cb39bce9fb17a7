// Each team closes a diagonal block of a distance matrix.
#pragma once

#include <gridstride/engines/launch.hpp>
#include <gridstride/thread/closure.hpp>

namespace gridstride::detail {

template <class Element>
struct ClosureKernel : KernelTraits<closure_threads> {
  Closure<Element> closure;

  template <Team T>
  GRIDSTRIDE_FUNCTION void operator()(const T& team) const {
    close_block(team, closure, team.template scratch<Element>(closure_scratch<typename T::Walk>));
  }
};

template <class Tuning, class Exec, class Element>
void launch_portable(const Exec& exec, const ClosureJob<Element>& job, Plan& plan) {
  launch_teams<Tuning>(exec, "gridstride::shortest_paths::close", plan.blocks, plan.threads,
                       closure_scratch<typename Tuning::Walk> * sizeof(Element),
                       ClosureKernel<Element>{{}, job.problem});
}

}  // namespace gridstride::detail
