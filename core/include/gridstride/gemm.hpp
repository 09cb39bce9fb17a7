// Matrix products. Pass `transposed(a)` for a transpose.
#pragma once

#include <gridstride/detail/run.hpp>
#include <gridstride/ops/semiring_problems.hpp>
#include <gridstride/views.hpp>

namespace gridstride {

/// result = alpha * product + beta * result. With beta = 0 the old result is never read, nor with alpha = 0 the
/// operands.
struct Scaling {
  double alpha = 1;
  double beta = 0;
};

struct SemiringOptions {
  bool accumulate = false;  ///< Merge the product into c, instead of replacing it.
};

namespace detail {

template <class Exec, class A, class B, class C, class Op>
void run_product(const Call<Exec>& call, const A& a, const B& b, const C& c, const Op& op, const Scaling& scaling) {
  using T = ValueOf<A>;
  auto left = input_of(a);
  auto right = input_of(b).transposed();
  require_shape(call.name, argument("b", b), {left.columns, right.rows}, {argument("a", a)});
  require_shape(call.name, argument("c", c), {left.rows, right.rows}, {argument("a", a), argument("b", b)});
  require_apart(call.name, argument("c", c), {argument("a", a), argument("b", b)});
  const T alpha = left.columns == 0 ? T(0) : static_cast<T>(scaling.alpha);
  if (alpha == 0) left.columns = right.columns = 0;
  run(call, ProductProblem<Op, T>{op, left, right, {matrix_of(c), alpha, static_cast<T>(scaling.beta)}});
}

}  // namespace detail

/// c = alpha a b + beta c
template <class Exec, MatrixFor<Exec> A, MatrixFor<Exec> B, OutputFor<Exec> C>
requires Real<ValueOf<A>> && Holding<B, 2, ValueOf<A>> && Holding<C, 2, ValueOf<A>>
void gemm(Context<Exec>& context, const A& a, const B& b, const C& c, const Scaling& scaling = {},
          const Plan& plan = {}) {
  detail::run_product<Exec>({"gemm", context, plan}, a, b, c, Dot{}, scaling);
}

/// c(i, j) = the semiring's sum over k of its products of a(i, k) and b(k, j): MinPlus, MaxPlus, MaxMin or a user's
/// own.
template <class Exec, MatrixFor<Exec> A, MatrixFor<Exec> B, OutputFor<Exec> C, class Op>
requires Holding<B, 2, ValueOf<A>> && Holding<C, 2, ValueOf<A>> &&
    (!std::same_as<Op, Scaling>)void gemm(Context<Exec>& context, const A& a, const B& b, const C& c,
                                          const Op& semiring, const SemiringOptions& options = {},
                                          const Plan& plan = {}) {
  static_assert(PairOperation<Op, ValueOf<A>>, GRIDSTRIDE_PAIR_OPERATION_HELP);
  if constexpr (PairOperation<Op, ValueOf<A>>) {
    detail::run_product<Exec>({"gemm", context, plan}, a, b, c, semiring, {1, options.accumulate ? 1.0 : 0.0});
  }
}

}  // namespace gridstride
