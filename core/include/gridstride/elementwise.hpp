// copy, add and axpy over Views of rank 0 to 3 in any layouts. An output may be one of the inputs.
#pragma once

#include <gridstride/detail/run.hpp>
#include <gridstride/inputs.hpp>

namespace gridstride {
namespace detail {

template <class Exec, class F, class Out, class... Forms>
void run_map(const Call<Exec>& call, const F& f, const char* out_name, const Out& out, Source<Forms>... in) {
  static_assert(
      std::is_invocable_r_v<ValueOf<Out>, const F&, typename Forms::Value...>,
      "gridstride::map: f must be a const functor that takes one element of each input and returns the output's");
  const Argument output = argument(out_name, out);
  const Extents extents = common_extents(call.name, std::array{output, in.shape...});
  if (extents != output.extent) throw Error(call.name, describe(output) + " but an input is not");
  const auto in_place = [&](const Argument& memory, const Argument& shape) {
    const bool same = same_elements(output, shape);
    if (!same) require_apart(call.name, output, {memory});
    return static_cast<int>(same);
  };
  require_apart(call.name, output, {});
  const bool overwrites_input = (in_place(in.memory, in.shape) + ...) > 0;

  Operand<ValueOf<Out>> result{out.data(), counter_of(output)};
  const StreamSpace space = arrange(extents, std::array{&result.offsets, offsets_of(in.operand)...}, 1 + sizeof...(in));
  run(call, MapProblem<F, ValueOf<Out>, Forms...>{space, f, result, tuple_of(in.operand...), overwrites_input});
}

}  // namespace detail

/// out = a
template <class Exec, ViewFor<Exec> A, OutputFor<Exec> Out>
requires Holding<Out, A::rank(), ValueOf<A>>
void copy(Context<Exec>& context, const A& a, const Out& out, const Plan& plan = {}) {
  detail::run_map<Exec>({"copy", context, plan}, detail::Copy{}, "out", out, detail::source_of("a", a));
}

/// out = a + b
template <class Exec, ViewFor<Exec> A, ViewFor<Exec> B, OutputFor<Exec> Out>
requires Holding<B, A::rank(), ValueOf<A>> && Holding<Out, A::rank(), ValueOf<A>>
void add(Context<Exec>& context, const A& a, const B& b, const Out& out, const Plan& plan = {}) {
  detail::run_map<Exec>({"add", context, plan}, detail::Add{}, "out", out, detail::source_of("a", a),
                        detail::source_of("b", b));
}

/// y = alpha x + y
template <class Exec, ViewFor<Exec> X, OutputFor<Exec> Y>
requires Holding<Y, X::rank(), ValueOf<X>>
void axpy(Context<Exec>& context, ValueOf<X> alpha, const X& x, const Y& y, const Plan& plan = {}) {
  detail::run_map<Exec>({"axpy", context, plan}, detail::Axpy<ValueOf<X>>{alpha}, "y", y, detail::source_of("x", x),
                        detail::source_of("y", y));
}

}  // namespace gridstride
