#include "calls/gram_calls.hpp"

#include <gridstride/covariance.hpp>
#include <gridstride/gram.hpp>

#include "support/kokkos_bridge.hpp"

namespace suite::call {
namespace {

// Calls f(context, the View of v, the View of out).
template <class F>
void with_matrices(const Session& session, const Operand& v, const Operand& out, const F& f) {
  with_floating_context(session, v.type, [&](auto& context, auto zero) {
    using T = decltype(zero);
    const auto rows = view<T**>(context, v);
    out.type == Type::f64 ? f(context, rows, view<double**>(context, out)) : f(context, rows, view<T**>(context, out));
  });
}

template <class Exec>
std::shared_ptr<void> new_moments(gridstride::Context<Exec>& context, Index columns) {
  return std::make_shared<gridstride::Moments<Exec>>(context, columns);
}

template <class Exec>
gridstride::Moments<Exec>& moments(const gridstride::Context<Exec>& /*context*/, const std::shared_ptr<void>& state) {
  return *static_cast<gridstride::Moments<Exec>*>(state.get());
}

}  // namespace

void gram(const Session& session, const Operand& v, const Operand& m, Scaling scaling, const Plan& plan) {
  with_matrices(session, v, m, [&](auto& context, const auto& rows, const auto& result) {
    gridstride::gram(context, rows, result, gridstride::Scaling{scaling.alpha, scaling.beta}, session.on_backend(plan));
  });
}

void weighted_gram(const Session& session, const Operand& v, const Operand& weights, const Operand& m, Scaling scaling,
                   const Plan& plan) {
  with_matrices(session, v, m, [&](auto& context, const auto& rows, const auto& result) {
    using T = typename std::decay_t<decltype(rows)>::value_type;
    gridstride::gram(context, rows, view<T*>(context, weights), result,
                     gridstride::Scaling{scaling.alpha, scaling.beta}, session.on_backend(plan));
  });
}

void covariance(const Session& session, const Operand& v, const Operand& out, int ddof, const Plan& plan) {
  with_matrices(session, v, out, [&](auto& context, const auto& rows, const auto& result) {
    gridstride::covariance(context, rows, result, gridstride::CovarianceOptions{ddof}, session.on_backend(plan));
  });
}

void correlation(const Session& session, const Operand& v, const Operand& out, const Plan& plan) {
  with_matrices(session, v, out, [&](auto& context, const auto& rows, const auto& result) {
    gridstride::correlation(context, rows, result, session.on_backend(plan));
  });
}

Moments::Moments(const Session& session, Index columns)
    : session_(&session), state_(with_context(session, [&](auto& context) { return new_moments(context, columns); })) {}

Index Moments::count() const {
  return with_context(*session_, [&](auto& context) -> Index { return moments(context, state_).count(); });
}

void Moments::add(const Operand& rows, const Plan& plan) const {
  with_floating_context(*session_, rows.type, [&](auto& context, auto zero) {
    using T = decltype(zero);
    moments(context, state_).add(context, view<T**>(context, rows), session_->on_backend(plan));
  });
}

void Moments::merge(const Moments& other) const {
  with_context(*session_,
               [&](auto& context) { moments(context, state_).merge(context, moments(context, other.state_)); });
}

void Moments::read(Statistic statistic, const Operand& out, int ddof) const {
  with_floating_context(*session_, out.type, [&](auto& context, auto zero) {
    using T = decltype(zero);
    const auto& state = moments(context, state_);
    if (statistic == Statistic::mean) {
      state.mean(context, view<T*>(context, out));
    } else if (statistic == Statistic::scatter) {
      state.scatter(context, view<T**>(context, out));
    } else if (statistic == Statistic::covariance) {
      state.covariance(context, view<T**>(context, out), gridstride::CovarianceOptions{ddof});
    } else {
      state.correlation(context, view<T**>(context, out));
    }
  });
}

}  // namespace suite::call
