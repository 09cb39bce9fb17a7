// Reductions of whole Views. A form that returns the result waits for it; one that takes a rank-0 View does not.
#pragma once

#include <gridstride/detail/run.hpp>
#include <gridstride/inputs.hpp>

namespace gridstride {
namespace detail {

/// Stands where a call has no output View, and returns its result.
struct Returned {};

template <class Exec, class Out, class F, class Op, class... Forms>
auto run_reduce(const Call<Exec>& call, const Out& out, const F& f, const Op& op, Source<Forms>... in) {
  using Problem = ReduceProblem<F, Op, Forms...>;
  using Result = typename Problem::Result;
  const Extents extents = common_extents(call.name, std::array{in.shape...});
  // Positions count row by row; they keep dimensions from fusing, so only operations that use them pay for that.
  using Value = typename Problem::Base::Value;
  constexpr bool unary = !std::same_as<F, Unmapped> || sizeof...(in) == 1;
  constexpr bool positional = unary && !StepsWith<typename Problem::Base::Safe, typename Problem::State, Value>;
  Counter positions = positional ? Counter{{extents[1] * extents[2], extents[2], 1}} : Counter{};
  const StreamSpace space = arrange(extents, std::array{offsets_of(in.operand)..., &positions}, sizeof...(in));
  Problem problem{space, {typename Problem::Base(op), f}, positions, tuple_of(in.operand...), nullptr};

  if constexpr (std::same_as<Out, Returned>) {
    const Workspace::Scope scope(call.workspace(), call.name);
    problem.out = call.workspace().template take<Result>(1);
    run(call, problem);
    return fetch(call.context, problem.out);
  } else {
    static_assert(Holding<Out, 0, Result>, "gridstride: out must be a rank-0 View of the reduction's result type");
    require_apart(call.name, argument("out", out), {in.memory...});
    problem.out = out.data();
    run(call, problem);
  }
}

}  // namespace detail

template <class Exec, ViewFor<Exec> A, Reduction<ValueOf<A>> Op>
ResultOf<Op, ValueOf<A>> reduce(Context<Exec>& context, const A& a, const Op& op, const Plan& plan = {}) {
  return detail::run_reduce<Exec>({"reduce", context, plan}, detail::Returned{}, detail::Unmapped{}, op,
                                  detail::source_of("a", a));
}

template <class Exec, ViewFor<Exec> A, OutputFor<Exec> Out, Reduction<ValueOf<A>> Op>
void reduce(Context<Exec>& context, const A& a, const Out& out, const Op& op, const Plan& plan = {}) {
  detail::run_reduce<Exec>({"reduce", context, plan}, out, detail::Unmapped{}, op, detail::source_of("a", a));
}

template <class Exec, ViewFor<Exec> A, ViewFor<Exec> B>
requires Holding<B, A::rank(), ValueOf<A>> ResultOf<Dot, ValueOf<A>> dot(Context<Exec>& context, const A& a, const B& b,
                                                                         const Plan& plan = {}) {
  return detail::run_reduce<Exec>({"dot", context, plan}, detail::Returned{}, detail::Unmapped{}, Dot{},
                                  detail::source_of("a", a), detail::source_of("b", b));
}

template <class Exec, ViewFor<Exec> A, ViewFor<Exec> B, OutputFor<Exec> Out>
requires Holding<B, A::rank(), ValueOf<A>>
void dot(Context<Exec>& context, const A& a, const B& b, const Out& out, const Plan& plan = {}) {
  detail::run_reduce<Exec>({"dot", context, plan}, out, detail::Unmapped{}, Dot{}, detail::source_of("a", a),
                           detail::source_of("b", b));
}

/// The Euclidean norm of all elements.
template <class Exec, ViewFor<Exec> A>
ResultOf<Norm, ValueOf<A>> norm(Context<Exec>& context, const A& a, const Plan& plan = {}) {
  return detail::run_reduce<Exec>({"norm", context, plan}, detail::Returned{}, detail::Unmapped{}, Norm{},
                                  detail::source_of("a", a));
}

template <class Exec, ViewFor<Exec> A, OutputFor<Exec> Out>
void norm(Context<Exec>& context, const A& a, const Out& out, const Plan& plan = {}) {
  detail::run_reduce<Exec>({"norm", context, plan}, out, detail::Unmapped{}, Norm{}, detail::source_of("a", a));
}

}  // namespace gridstride
