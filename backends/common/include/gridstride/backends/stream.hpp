// Plans and launches the stream calls.
#pragma once

#include <gridstride/backends/backend.hpp>
#include <gridstride/engines/stream.hpp>
#include <gridstride/ops/stream_space.hpp>

namespace gridstride::detail {

template <class Exec, class Problem>
Plan dispatch_stream(const Call<Exec>& call, const Problem& problem, int pack, int operands = 1,
                     std::size_t bytes = 0) {
  constexpr bool reduces = Folds<Problem>;
  const StreamSpace& space = problem.space;
  const Index lines = space.columns == 0 ? 0 : space.planes * space.rows;
  Plan plan = plan_stream(request_of(call),
                          {lines, space.columns, pack, space.transposing, reduces, operands, step_ns<Problem>(bytes)});
  const LineTiling tiling = line_tiling(plan, lines, space.columns);
  if constexpr (reduces) {
    auto* partials = call.workspace().template take<typename Problem::State>(plan.blocks);
    launch(call, StreamJob<Problem>{problem, tiling, partials}, plan);
  } else if (lines > 0) {
    launch(call, StreamJob<Problem>{problem, tiling}, plan);
  }
  return plan;
}

template <class Exec, class F, class Out, class... In>
Plan dispatch(const Call<Exec>& call, const MapProblem<F, Out, In...>& problem) {
  return dispatch_stream(call, problem, pack_width<typename Tuning<Exec>::Walk, Out, typename In::Value...>(),
                         1 + sizeof...(In), (sizeof(Out) + ... + sizeof(typename In::Value)));
}

template <class Exec, class F, class Op, class... In>
Plan dispatch(const Call<Exec>& call, const ReduceProblem<F, Op, In...>& problem) {
  return dispatch_stream(call, problem, pack_width<typename Tuning<Exec>::Walk, typename In::Value...>(), sizeof...(In),
                         (sizeof(typename In::Value) + ...));
}

template <class Exec, class... Types>
Plan dispatch(const Call<Exec>& call, const ForEachProblem<Types...>& problem) {
  return dispatch_stream(call, problem, 1);
}

/// For a step that is a long loop of its own.
inline constexpr double long_step_ns = 1e4;

/// Calls f(0), ..., f(count - 1), as a part of a larger call. A CPU core takes about `each_ns` for one.
template <class Exec, class F, class = Tuning<Exec>>
void for_each_index(const Call<Exec>& call, Index count, const F& f, double each_ns = 2) {
  if (count == 0 || !call.launches()) return;
  using Problem = ForEachProblem<F, Counter>;
  const Plan plan = plan_stream(request_of(call.with({})), {1, count, 1, false, false, 1, each_ns});
  const StreamJob<Problem> job{{{1, 1, count, false}, f, tuple_of(Counter{{0, 0, 1}})}, line_tiling(plan, 1, count)};
  launch_teams<Tuning<Exec>>(call.context.execution_space(), "gridstride::for_each", plan.blocks, plan.threads, 0,
                             ForEachKernel<Problem>{{}, job});
}

/// Calls f(i, j) for a run of a row: one entry on a GPU, and enough for vectors on a CPU.
template <class F, int Run>
struct VisitEntries {
  F f;
  Index columns;

  GRIDSTRIDE_FUNCTION void operator()(Index item) const {
    const F own = f;  // A copy, which no store can be suspected of changing.
    const auto [i, run] = divide(item, ceil_div(columns, Run));
    const Index end = gridstride::min((run + 1) * Run, columns);
    for (Index j = run * Run; j < end; ++j) own(i, j);
  }
};

template <class Exec, class F>
void for_each_entry(const Call<Exec>& call, Index rows, Index columns, const F& f, double entry_ns = 0.8) {
  constexpr int run = runs_on_host<Exec> ? 512 : 1;
  for_each_index(call, rows * ceil_div(columns, run), VisitEntries<F, run>{f, columns},
                 runs_on_host<Exec> ? 15 + entry_ns * double(std::min<Index>(columns, run)) : 1);
}

/// The least of f(0), ..., f(count - 1), for the calls that check device data. Waits.
template <class Exec, class F>
Index least_over_indices(const Call<Exec>& call, Index count, const F& f) {
  auto* least = call.workspace().template take<Index>(1);
  run(call, ReduceProblem<F, Min, Counter>{
                {1, 1, count, false}, {Fold<Min, Index>({}), f}, {}, tuple_of(Counter{{0, 0, 1}}), least});
  return call.launches() ? fetch(call.context, least) : highest<Index>;
}

/// out = f(in...) over matrices, as a step of a larger call.
template <class Exec, class F, class Out, class... In>
void map_matrices(const Call<Exec>& call, Variant variant, const F& f, const Matrix<Out>& out,
                  const Matrix<In>&... in) {
  const auto operand = []<class T>(const Matrix<T>& m) {
    return Operand<T>{m.data, {{m.row_stride, m.column_stride, 0}}};
  };
  [&](Operand<Out> result, Operand<In>... sources) {
    const StreamSpace space =
        arrange({out.rows, out.columns, 1}, std::array{&result.offsets, &sources.offsets...}, 1 + sizeof...(in));
    const bool in_place = ((static_cast<const void*>(in.data) == out.data) || ...);
    run(call.with({.variant = variant}),
        MapProblem<F, Out, Operand<In>...>{space, f, result, tuple_of(sources...), in_place});
  }(operand(out), operand(in)...);
}

}  // namespace gridstride::detail
