#include "calls/distance_bridge.hpp"

namespace suite::call {
namespace {

// Calls f(context, a zero of the element type, the library's metric).
template <class F>
void with_metric(const Session& session, Type type, const Measure& measure, const F& f) {
  with_floating_context(session, type, [&](auto& context, auto zero) {
    using T = decltype(zero);
    if (measure.weights) {
      const auto weights = view<T*>(context, *measure.weights);
      with_weighable_metric(measure, [&](auto metric) { f(context, zero, gridstride::weighted(metric, weights)); });
    } else {
      with_unweighted_metric(measure, [&](auto metric) { f(context, zero, metric); });
    }
  });
}

}  // namespace

void row_distance(const Session& session, const Operand& a, const Operand& b, const Operand& out,
                  const Measure& measure, const Plan& plan) {
  const SecondSet other = b;
  const DistanceArguments x{a, other, out, session.on_backend(plan)};
  if (measure.metric == Metric::periodic) return measure_rows_in_box(session, x, measure.parameter);
  with_metric(session, a.type, measure,
              [&](auto& context, auto zero, const auto& metric) { measure_rows<decltype(zero)>(context, x, metric); });
}

void pairwise_distance(const Session& session, const Operand& a, const SecondSet& b, const Operand& out,
                       const Measure& measure, const Plan& plan) {
  const DistanceArguments x{a, b, out, session.on_backend(plan)};
  if (measure.metric == Metric::periodic) return measure_pairs_in_box(session, x, measure.parameter);
  with_metric(session, a.type, measure,
              [&](auto& context, auto zero, const auto& metric) { measure_pairs<decltype(zero)>(context, x, metric); });
}

}  // namespace suite::call
