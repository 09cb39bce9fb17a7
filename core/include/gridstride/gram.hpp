// Gram matrices: the sum of the outer products of the rows of v.
#pragma once

#include <gridstride/gemm.hpp>
#include <gridstride/ops/gram_problems.hpp>

namespace gridstride {

/// A matrix of T, or of double.
template <class Out, class T>
concept MatrixAtLeast = Real<T> &&(Holding<Out, 2, T> || Holding<Out, 2, double>);

namespace detail {

template <class Exec, class V, class M>
void run_gram(const Call<Exec>& call, const V& v, const Line<const ValueOf<V>>& weights, const M& m,
              const Scaling& scaling) {
  auto rows = input_of(v);
  require_shape(call.name, argument("m", m), {rows.columns, rows.columns}, {argument("v", v)});
  require_apart(call.name, argument("m", m), {argument("v", v)});
  if (scaling.alpha == 0) rows.rows = 0;
  run(call, GramProblem<ValueOf<V>, ValueOf<M>>{
                {rows, rows, true, weights}, matrix_of(m), rows.rows == 0 ? 0 : scaling.alpha, scaling.beta});
}

}  // namespace detail

/// m = beta m + alpha v'v. The product is exactly symmetric.
template <class Exec, MatrixFor<Exec> V, OutputFor<Exec> M>
requires MatrixAtLeast<M, ValueOf<V>>
void gram(Context<Exec>& context, const V& v, const M& m, const Scaling& scaling = {}, const Plan& plan = {}) {
  detail::run_gram<Exec>({"gram", context, plan}, v, {}, m, scaling);
}

/// m = beta m + alpha v' diag(weights) v
template <class Exec, MatrixFor<Exec> V, VectorFor<Exec> W, OutputFor<Exec> M>
requires MatrixAtLeast<M, ValueOf<V>> && Holding<W, 1, ValueOf<V>>
void gram(Context<Exec>& context, const V& v, const W& weights, const M& m, const Scaling& scaling = {},
          const Plan& plan = {}) {
  using detail::argument;
  detail::require_shape("gram", argument("weights", weights), {static_cast<Index>(v.extent(0))}, {argument("v", v)});
  detail::require_apart("gram", argument("m", m), {argument("weights", weights)});
  detail::run_gram<Exec>({"gram", context, plan}, v, detail::input_of(weights).column(0), m, scaling);
}

}  // namespace gridstride
