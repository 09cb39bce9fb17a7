// The stream calls that take a functor. Their kernels are compiled in the file that makes the call.
#pragma once

#include <gridstride/backends/cuda/stream_kernels.hpp>
#include <gridstride/backends/stream.hpp>
#include <gridstride/detail/finite_math.hpp>
#include <gridstride/elementwise.hpp>
#include <gridstride/reduce.hpp>

namespace gridstride {
namespace detail {

template <class Exec, class Input, class Out, class F, class Op>
auto run_map_reduce(const Call<Exec>& call, const Input& input, const Out& out, const F& f, const Op& op) {
  return with_sources(input, [&]<class... Forms>(const Source<Forms>&... in) {
    static_assert(std::is_invocable_v<const F&, typename Forms::Value...>,
                  "gridstride::map_reduce: f must be a const functor that takes one element of each input");
    static_assert(Reduction<Op, typename MappedType<F, Forms...>::type>,
                  "gridstride::map_reduce: op needs const members identity<V>(), step(state, x), merge and finish");
    return run_reduce(call, out, f, op, in...);
  });
}

template <class Exec, class F, std::size_t... D>
void run_for_each(const Call<Exec>& call, const Index* given, const F& f, std::index_sequence<D...> /*dimensions*/) {
  Extents extents{1, 1, 1};
  Index size = 1;
  for (const std::size_t d : {D...}) {
    extents[d] = given[d];
    if (given[d] < 0 || __builtin_mul_overflow(size, given[d], &size)) {
      throw Error(call.name, "extent " + std::to_string(d) + " is " + std::to_string(given[d]) +
                                 ", but none may be negative and their product must fit in 63 bits");
    }
  }
  // Neighbouring threads get neighbouring elements of a View in the space's default layout.
  Counter order =
      std::same_as<typename Exec::array_layout, Kokkos::LayoutLeft> ? Counter{{1, 2, 3}} : Counter{{3, 2, 1}};
  std::array<Counter, sizeof...(D)> index{Counter{{D == 0, D == 1, D == 2}}...};
  const StreamSpace space = arrange(extents, std::array{&order, &index[D]...}, 0);
  run(call, ForEachProblem<F, std::conditional_t<true, Counter, decltype(D)>...>{space, f, tuple_of(index[D]...)});
}

}  // namespace detail

/// out = f(input...), element by element. `out` may be one of the inputs.
template <class Exec, InputFor<Exec> Input, OutputFor<Exec> Out, class F>
void map(Context<Exec>& context, const Input& input, const Out& out, const F& f, const Plan& plan = {}) {
  detail::with_sources(input, [&](const auto&... in) {
    detail::run_map<Exec>({"map", context, plan}, f, "out", out, in...);
  });
}

/// Reduces f(input...) with op, and waits for the result.
template <class Exec, InputFor<Exec> Input, class F, class Op>
requires(!Kokkos::is_view_v<F>) auto map_reduce(Context<Exec>& context, const Input& input, const F& f, const Op& op,
                                                const Plan& plan = {}) {
  return detail::run_map_reduce<Exec>({"map_reduce", context, plan}, input, detail::Returned{}, f, op);
}

template <class Exec, InputFor<Exec> Input, OutputFor<Exec> Out, class F, class Op>
void map_reduce(Context<Exec>& context, const Input& input, const Out& out, const F& f, const Op& op,
                const Plan& plan = {}) {
  detail::run_map_reduce<Exec>({"map_reduce", context, plan}, input, out, f, op);
}

/// Calls f(i), f(i, j) or f(i, j, k) once for each point, in no particular order.
template <class Exec, std::size_t Rank, class F>
requires(Rank <= detail::max_rank) void for_each(Context<Exec>& context, const Index (&extents)[Rank], const F& f,
                                                 const Plan& plan = {}) {
  detail::run_for_each<Exec>({"for_each", context, plan}, extents, f, std::make_index_sequence<Rank>{});
}

template <class Exec, std::integral Size, class F>
void for_each(Context<Exec>& context, Size count, const F& f, const Plan& plan = {}) {
  for_each(context, {static_cast<Index>(count)}, f, plan);
}

}  // namespace gridstride
