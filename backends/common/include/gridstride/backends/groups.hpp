// Plans and launches reductions by label: into bins if these fit in scratch, else as the segments of a sorted order.
#pragma once

#include <gridstride/backends/backend.hpp>
#include <gridstride/engines/bins.hpp>

namespace gridstride::detail {

template <class Exec, class Op, class T>
Plan reduce_sorted(const Call<Exec>& call, const GroupsProblem<Op, T>& problem) {
  const Index groups = problem.out.rows;
  auto* order = call.workspace().template take<Index>(problem.values.rows);
  auto* offsets = call.workspace().template take<Index>(groups + 1);
  run(call, SortLabelsProblem{problem.labels, groups, order, offsets});
  const Plan plan =
      run(call, SegmentsProblem<Op, T>{
                    problem.fold, problem.values, {offsets, groups + 1, 1, Integers::Kind::int64}, problem.out, order});
  if (problem.counts.data != nullptr) run(call, CountGroupsProblem{offsets, groups, problem.counts});
  return plan;
}

template <class Exec, class Op, class T>
Plan dispatch(const Call<Exec>& call, const GroupsProblem<Op, T>& problem) {
  using Job = BinsJob<GroupsProblem<Op, T>>;
  const Matrix<const T>& values = problem.values;
  const BinsShape shape{values.rows,
                        problem.out.rows,
                        values.columns,
                        sizeof(T),
                        sizeof(typename Job::State),
                        values.column_major(),
                        Tuning<Exec>::warp,
                        step_ns<GroupsProblem<Op, T>>(sizeof(T))};
  if (!takes_bins(request_of(call), shape)) return reduce_sorted(call, problem);
  Plan plan;
  Job job{problem, plan_bins(request_of(call), shape, plan), {}, {}};
  if (shape.groups == 0) return plan;
  if (job.tiling.chunks > 1) {
    job.states = take_partials<typename Job::State>(call, shape.groups * job.columns(), job.tiling.chunks);
    job.counts = take_partials<Index>(call, shape.groups, job.tiling.chunks);
  }
  launch(call, job, plan);
  return plan;
}

}  // namespace gridstride::detail
