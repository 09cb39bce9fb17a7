// Plans and launches all-pairs distances and their reductions.
#pragma once

#include <gridstride/backends/expanded.hpp>
#include <gridstride/detail/frames.hpp>
#include <gridstride/engines/points.hpp>

namespace gridstride::detail {

/// Frames may have been left to the fused kernel before a tuned plan chose another.
template <class Exec, class Op, class T, class Sink>
void find_frames_unless_fused(const Call<Exec>& call, const PairsProblem<Op, T, Sink>& problem) {
  if constexpr (std::same_as<Op, HalfChord> && !runs_on_host<Exec>) {
    const UnknownFrames& unknown = problem.unknown;
    if (unknown.frames == nullptr || tiles_find_frames(request_of(call), shape_of_pairs(problem))) return;
    find_frames(call, problem.a, unknown.centred, unknown.frames);
    find_frames(call, problem.b, unknown.centred, unknown.frames + problem.a.rows);
  }
}

template <class Exec, class Op, class T>
Plan dispatch(const Call<Exec>& call, const DistanceProblem<Op, T>& problem) {
  find_frames_unless_fused(call, problem);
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
  sink.answers_at_once = tiling.fused && tiling.column_tiles == 1 && warps_answer_at_once(rows, k, Tuning<Exec>::warp);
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

template <class Exec, class Op, class T, class Sink>
Plan run_points(const Call<Exec>& call, PairsProblem<Op, T, Sink> problem) {
  const Request request = request_of(call);
  Plan plan = request.start(Strategy::direct, {Strategy::direct}, max_rows_threads);
  if (problem.a.rows == 0) return plan;
  PointsJob<PairsProblem<Op, T, Sink>> job{problem, {}, {}};
  if constexpr (HasUsual<Op, T>) job.usual = Op::template usual<T>();
  if (problem.b.rows > 0) {
    job.tiling = plan_points(request, shape_of_pairs(problem), plan);
    job.problem.sink.visit_on_host([&](auto& sink) { take_groups(call, sink, problem.a.rows, job.tiling); });
    launch(call, job, plan);
  }
  job.problem.sink.visit_on_host([&](const auto& sink) { finish_groups(call, problem, sink, job.tiling); });
  return plan;
}

template <class Exec, class Op, class T, Reducing Sink>
Plan dispatch(const Call<Exec>& call, PairsProblem<Op, T, Sink> problem) {
  find_frames_unless_fused(call, problem);
  if constexpr (!runs_on_host<Exec> && FoldsPoints<PairsProblem<Op, T, Sink>>) {
    if (problem.gate.any == nullptr && folds_points(request_of(call), shape_of_pairs(problem)))
      return run_points(call, problem);
  }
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
