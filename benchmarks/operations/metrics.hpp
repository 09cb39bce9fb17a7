// What --metric and the options that go with it mean to the references and to the library.
#pragma once

#include <gridstride/ops/metrics.hpp>

#include "harness/distance.hpp"

namespace gridstride::program {

// --metric and --p; with the user's metrics, also --box.
std::vector<Option> metric_options(bool with_users_metrics);

MetricChoice metric_of(const Problem& problem);

// For prepare: refuses options that the metric cannot take, and sees to the weights.
void prepare_metric(Problem& problem);

inline Array weights_of(const Problem& problem) { return problem.has("weights") ? problem.inputs.back() : Array{}; }

// Calls f with the library's metric, which must be a built-in one.
template <class F>
void with_metric(const MetricChoice& metric, const F& f) {
  using enum MetricChoice::Kind;
  if (metric.kind == euclidean) f(Euclidean{});
  if (metric.kind == sqeuclidean) f(SqEuclidean{});
  if (metric.kind == cityblock) f(Cityblock{});
  if (metric.kind == chebyshev) f(Chebyshev{});
  if (metric.kind == minkowski) f(Minkowski{metric.p});
  if (metric.kind == cosine) f(Cosine{});
  if (metric.kind == correlation) f(Correlation{});
  if (metric.kind == canberra) f(Canberra{});
  if (metric.kind == hamming) f(Hamming{});
  if (metric.kind == dot) f(Dot{});
}

// The same, with the problem's weights if it has any.
template <class On, class F>
void with_weighted_metric(On& on, const Problem& problem, const Operands& x, const F& f) {
  with_metric(metric_of(problem), [&](const auto& metric) {
    if constexpr (Weighable<std::remove_cvref_t<decltype(metric)>>) {
      if (problem.has("weights")) return f(weighted(metric, on.vector(x.inputs.back())));
    }
    f(metric);
  });
}

}  // namespace gridstride::program
