#include "calls/distance_bridge.hpp"

namespace suite::call {

void pairwise_reduce(const Session& session, const Operand& a, const SecondSet& b, const Operand& out,
                     const Measure& measure, Reducer reducer, const Plan& plan) {
  const DistanceArguments x{a, b, out, session.on_backend(plan)};
  if (measure.metric == Metric::periodic) return reduce_pairs_in_box(session, x, measure.parameter, reducer);
  if (measure.weights) {
    if (measure.metric != Metric::cityblock) throw std::invalid_argument(name_of(measure) + " is not compiled");
    return reduce_weighted_cityblock(session, x, *measure.weights, reducer);
  }
  with_floating_context(session, a.type, [&](auto& context, auto zero) {
    using T = decltype(zero);
    with_unweighted_metric(measure, [&](auto metric) { reduce_pairs<T>(context, x, metric, reducer); });
  });
}

}  // namespace suite::call
