// Plans and launches all-pairs distances and their reductions.
#pragma once

#include <gridstride/backends/expanded.hpp>

namespace gridstride::detail {

template <class Exec, class Op, class T>
Plan dispatch(const Call<Exec>& call, const DistanceProblem<Op, T>& problem) {
  if constexpr (HasNative<Exec> && Filterable<Op> && std::same_as<T, float>) {
    if (request_of(call).wants_tensor_cores(can_be_centred(problem.a, problem.b),
                                            tensor_distances_pay(shape_of_pairs(problem)))) {
      return run_tensor_then_tiled(call, problem, shut_gate(call, problem.a.rows, problem.b.rows));
    }
  }
  if constexpr (precompiled_space<Exec> && Filterable<Op> && std::same_as<T, double>) {
    if (wants_expansion(call, problem)) return run_expanded(call, problem);
  }
  Plan plan = start_tiles(call, problem);
  if (problem.a.rows > 0 && problem.b.rows > 0) run_tiled(call, problem, plan);
  return plan;
}

/// Merges a row's groups in order.
template <class Sink>
struct FinishGroups {
  Sink sink;
  Index groups;
  Index count;

  GRIDSTRIDE_FUNCTION void operator()(Index row) const {
    auto state = sink.fold.identity();
    for (Index group = 0; group < groups; ++group) state = sink.fold.merge(state, sink.states[group * sink.rows + row]);
    sink.out[row] = sink.fold.finish(state, count);
  }
};

template <class Exec, class Reducer, class T>
void take_groups(const Call<Exec>& call, ReduceSink<Reducer, T>& sink, Index rows, const PairsTiling& tiling) {
  Workspace& workspace = call.workspace();
  if (tiling.column_tiles > 1) sink.states = workspace.take<typename Fold<Reducer, T>::State>(tiling.groups * rows);
  sink.rows = rows;
}

template <class Exec, class T>
void take_groups(const Call<Exec>& call, NeighbourSink<T>& sink, Index rows, const PairsTiling& tiling) {
  Workspace& workspace = call.workspace();
  const int k = sink.answers.k();
  sink.answers_at_once = tiling.column_tiles == 1 && warps_answer_at_once(rows, k, Tuning<Exec>::warp);
  if (sink.answers_at_once) return;
  const Index width = tiling.groups * (runs_on_host<Exec> && keeps_reservoir(k) ? reservoir_size(k) : k);
  sink.heaps = {row_major(workspace.take<T>(rows * width), rows, width),
                row_major(workspace.take<Index>(rows * width), rows, width)};
}

template <class Exec, class Problem, class Reducer, class T>
void finish_groups(const Call<Exec>& call, const Problem& problem, const ReduceSink<Reducer, T>& sink,
                   const PairsTiling& tiling) {
  if (tiling.column_tiles == 1) return;
  for_each_index(call, problem.a.rows,
                 FinishGroups<ReduceSink<Reducer, T>>{sink, tiling.groups, problem.b.rows - Index{sink.skips_self}},
                 5.0 * double(tiling.groups + 1));
}

template <class Exec, class Problem, class T>
void finish_groups(const Call<Exec>& call, const Problem& problem, const NeighbourSink<T>& sink,
                   const PairsTiling& /*tiling*/) {
  if (sink.answers_at_once) return;
  run(call.with({.variant = call.plan.variant}),
      RankProblem<ListSource<T>>{
          {sink.heaps.read_only(), {}, problem.gate}, sink.answers.lists, sink.answers.index_offset});
}

template <class Exec, class Op, class T, Reducing Sink>
Plan dispatch(const Call<Exec>& call, PairsProblem<Op, T, Sink> problem) {
  Plan plan = start_tiles(call, problem);
  if (problem.a.rows == 0) return plan;
  PairsTiling tiling{};
  if (problem.b.rows > 0) {
    with_tiled_job(call, problem, plan, [&](auto& job, const auto& launch) {
      tiling = job.tiling;
      problem.sink.visit_on_host([&](auto& sink) { take_groups(call, sink, problem.a.rows, tiling); });
      job.problem.sink = problem.sink;
      launch();
    });
  }
  problem.sink.visit_on_host([&](const auto& sink) { finish_groups(call, problem, sink, tiling); });
  return plan;
}

}  // namespace gridstride::detail
