// Plans and launches the stream calls.
#pragma once

#include <gridstride/backends/backend.hpp>
#include <gridstride/engines/stream.hpp>
#include <gridstride/ops/stream_space.hpp>

namespace gridstride::detail {

template <class Problem>
concept Folds = requires {
  typename Problem::State;
};

template <class Exec, class Problem>
Plan dispatch_stream(const Call<Exec>& call, const Problem& problem, int pack, int operands = 1) {
  constexpr bool reduces = Folds<Problem>;
  const StreamSpace& space = problem.space;
  const Index lines = space.columns == 0 ? 0 : space.planes * space.rows;
  Plan plan = plan_stream(request_of(call), {lines, space.columns, pack, space.transposing, reduces, operands});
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
                         1 + sizeof...(In));
}

template <class Exec, class F, class Op, class... In>
Plan dispatch(const Call<Exec>& call, const ReduceProblem<F, Op, In...>& problem) {
  return dispatch_stream(call, problem, pack_width<typename Tuning<Exec>::Walk, typename In::Value...>(),
                         sizeof...(In));
}

template <class Exec, class... Types>
Plan dispatch(const Call<Exec>& call, const ForEachProblem<Types...>& problem) {
  return dispatch_stream(call, problem, 1);
}

/// Calls f(0), ..., f(count - 1), as a small step of a larger call.
template <class Exec, class F, class = Tuning<Exec>>
void for_each_index(const Call<Exec>& call, Index count, const F& f, int items = 0) {
  if (count == 0 || !call.launches()) return;
  using Problem = ForEachProblem<F, Counter>;
  const Plan plan = plan_step(request_of(call.with({.items = items})), count);
  const StreamJob<Problem> job{{{1, 1, count, false}, f, tuple_of(Counter{{0, 0, 1}})}, line_tiling(plan, 1, count)};
  launch_step<Tuning<Exec>>(call.context.execution_space(), "gridstride::for_each", plan.blocks, plan.threads, 0,
                            ForEachKernel<Problem>{{}, job});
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
