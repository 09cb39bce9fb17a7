// Plans and launches all-pairs distances and their reductions.
#pragma once

#include <gridstride/backends/stream.hpp>
#include <gridstride/backends/tiled.hpp>

namespace gridstride::detail {

template <class Exec, class Op, class T>
Plan dispatch(const Call<Exec>& call, const DistanceProblem<Op, T>& problem) {
  Plan plan = request_of(call).start(Strategy::tiled, {Strategy::tiled}, max_rows_threads);
  if (problem.a.rows > 0 && problem.b.rows > 0) run_tiled(call, problem, plan);
  return plan;
}

/// Merges a row's groups in order.
template <class Sink>
struct FinishGroups {
  Sink sink;
  Index rows;
  Index groups;
  Index count;

  GRIDSTRIDE_FUNCTION void operator()(Index row) const {
    auto state = sink.fold.identity();
    for (Index group = 0; group < groups; ++group) state = sink.fold.merge(state, sink.states[group * rows + row]);
    sink.out[row] = sink.fold.finish(state, count);
  }
};

template <class Exec, class Op, class T, Reducing Sink>
Plan dispatch(const Call<Exec>& call, PairsProblem<Op, T, Sink> problem) {
  Plan plan = request_of(call).start(Strategy::tiled, {Strategy::tiled}, max_rows_threads);
  if (problem.a.rows == 0) return plan;
  Index groups = 0;
  if (problem.b.rows > 0) {
    with_tiled_job(call, problem, plan, [&](auto& job, const auto& launch) {
      groups = job.tiling.groups;
      problem.sink.visit_on_host([&]<class Chosen>(Chosen& sink) {
        sink.states =
            call.workspace().template take<std::remove_pointer_t<decltype(sink.states)>>(groups * problem.a.rows);
      });
      job.problem.sink = problem.sink;
      launch();
    });
  }
  problem.sink.visit_on_host([&]<class Chosen>(const Chosen& sink) {
    for_each_index(call, problem.a.rows,
                   FinishGroups<Chosen>{sink, problem.a.rows, groups, problem.b.rows - Index{sink.skips_self}});
  });
  return plan;
}

}  // namespace gridstride::detail
