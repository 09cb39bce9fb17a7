// Plans and launches the ranking of candidates.
#pragma once

#include <gridstride/backends/backend.hpp>
#include <gridstride/engines/rank.hpp>
#include <gridstride/plan/neighbours_plan.hpp>

namespace gridstride::detail {

template <class T>
Index typical_count(const ListSource<T>& source, Index /*k*/) {
  return source.first.distances.columns + source.second.distances.columns;
}
template <class T>
Index typical_count(const ValueSource<T>& source, Index /*k*/) {
  return source.part_length;
}
template <class T>
Index typical_count(const CandidateSource<T>& /*source*/, Index k) {
  return 10 * k;
}

template <class Exec, class Source>
Plan dispatch(const Call<Exec>& call, const RankProblem<Source>& problem) {
  using Job = RankJob<RankProblem<Source>>;
  const Index queries = problem.out.distances.rows;
  const Index k = problem.out.distances.columns;
  Plan plan = plan_rank(request_of(call), queries, typical_count(problem.source, k), k, Tuning<Exec>::warp);
  if (queries == 0 || k == 0) return plan;
  Job job{problem, plan.items, plan.lanes, nullptr};
  constexpr std::size_t scratch_limit = 32 << 10;
  if (job.buffer_size * sizeof(typename Job::Entry) > scratch_limit) {
    plan.blocks = std::min(plan.blocks, 2 * Index{call.context.device().multiprocessors});
    job.buffers = call.workspace().template take<typename Job::Entry>(plan.blocks * job.buffer_size);
  }
  launch(call, job, plan);
  return plan;
}

}  // namespace gridstride::detail
