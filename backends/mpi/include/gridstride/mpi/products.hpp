// Products whose inner dimension is the rows that the ranks share out.
#pragma once

#include <gridstride/gram.hpp>
#include <gridstride/mpi/communicator.hpp>
#include <gridstride/mpi/folds.hpp>

namespace gridstride::mpi {
namespace detail {

template <class T>
struct AddScaled {
  T beta;

  KOKKOS_FUNCTION T operator()(T product, T old) const { return beta * old + product; }
};

/// out = beta out + the sum over the ranks of what local(out) gives, which is the one-process call with beta = 0.
template <class Exec, class Out, class Local>
void sum_over_ranks(const char* call, Exchange<Exec>& exchange, Terms terms, const Out& out, double beta,
                    const Local& local) {
  using T = ValueOf<Out>;
  Records records{};
  exchange.together(call, terms, [&] {
    exchange.check_as([&] { local(out); });
    records = exchange.make_records(extent_of(out, 0) * extent_of(out, 1), sizeof(T));
    local(shaped_like<T, Exec>(out, records));
  });
  fold_over_ranks<T>(exchange, records, SumInDouble{});
  const auto sums = shaped_like<T, Exec>(out, records);
  if (beta == 0) return gridstride::copy(exchange.context(), sums, out);
  gridstride::map(exchange.context(), inputs(sums, out), out, AddScaled<T>{static_cast<T>(beta)});
}

/// For matrix products, where the result's shape settles the columns of the inputs.
template <class Exec, class Out, class Local>
void sum_products(const char* call, Exchange<Exec>& exchange, const Term& types, const Out& out, const Scaling& scaling,
                  const Local& local) {
  const Terms terms{types,
                    {"the result's rows", extent_of(out, 0)},
                    {"the result's columns", extent_of(out, 1)},
                    real_term("alpha", scaling.alpha),
                    real_term("beta", scaling.beta)};
  sum_over_ranks(call, exchange, terms, out, scaling.beta, local);
}

}  // namespace detail

/// m = beta m + alpha v'v. The product is exactly symmetric.
template <class Exec, MatrixFor<Exec> V, OutputFor<Exec> M>
requires MatrixAtLeast<M, ValueOf<V>>
void gram(Communicator<Exec>& world, const V& v, const M& m, const Scaling& scaling = {}, const Plan& plan = {}) {
  detail::sum_products("mpi::gram", world.exchange(), detail::types_term<ValueOf<V>, ValueOf<M>>(), m, scaling,
                       [&](const auto& to) {
                         gridstride::gram(world.context(), v, to, {scaling.alpha, 0}, plan);
                       });
}

/// m = beta m + alpha v' diag(weights) v
template <class Exec, MatrixFor<Exec> V, VectorFor<Exec> W, OutputFor<Exec> M>
requires MatrixAtLeast<M, ValueOf<V>> && Holding<W, 1, ValueOf<V>>
void gram(Communicator<Exec>& world, const V& v, const W& weights, const M& m, const Scaling& scaling = {},
          const Plan& plan = {}) {
  detail::sum_products("mpi::gram", world.exchange(), detail::types_term<ValueOf<V>, ValueOf<M>>(), m, scaling,
                       [&](const auto& to) {
                         gridstride::gram(world.context(), v, weights, to, {scaling.alpha, 0}, plan);
                       });
}

/// c = beta c + alpha q'v: the inner products of the columns of two tall matrices whose rows are shared out alike.
template <class Exec, MatrixFor<Exec> Q, MatrixFor<Exec> V, OutputFor<Exec> C>
requires Real<ValueOf<Q>> && Holding<V, 2, ValueOf<Q>> && Holding<C, 2, ValueOf<Q>>
void inner_products(Communicator<Exec>& world, const Q& q, const V& v, const C& c, const Scaling& scaling = {},
                    const Plan& plan = {}) {
  detail::sum_products("mpi::inner_products", world.exchange(), detail::types_term<ValueOf<C>>(), c, scaling,
                       [&](const auto& to) {
                         gridstride::gemm(world.context(), transposed(q), v, to, {scaling.alpha, 0}, plan);
                       });
}

template <class Exec, ViewFor<Exec> A, ViewFor<Exec> B, OutputFor<Exec> Out>
requires Real<ValueOf<A>> && Holding<B, A::rank(), ValueOf<A>> && Holding<Out, 0, ValueOf<A>>
void dot(Communicator<Exec>& world, const A& a, const B& b, const Out& out, const Plan& plan = {}) {
  const detail::Terms terms{detail::types_term<ValueOf<A>>(),
                            {"the number of dimensions", A::rank()},
                            {"the number of columns", detail::extent_of(a, 1)},
                            {"the third extent", detail::extent_of(a, 2)}};
  detail::sum_over_ranks("mpi::dot", world.exchange(), terms, out, 0,
                         [&](const auto& to) { gridstride::dot(world.context(), a, b, to, plan); });
}

template <class Exec, ViewFor<Exec> A, ViewFor<Exec> B>
requires Real<ValueOf<A>> && Holding<B, A::rank(), ValueOf<A>> ValueOf<A> dot(Communicator<Exec>& world, const A& a,
                                                                              const B& b, const Plan& plan = {}) {
  return world.exchange().template returned<ValueOf<A>>([&](const auto& out) { mpi::dot(world, a, b, out, plan); });
}

}  // namespace gridstride::mpi
