#include "operations/metrics.hpp"

#include <array>
#include <string_view>

namespace gridstride::program {
namespace {

using Kind = MetricChoice::Kind;

constexpr std::array<std::string_view, 12> names{"euclidean", "sqeuclidean", "cityblock",   "chebyshev",
                                                 "minkowski", "cosine",      "correlation", "canberra",
                                                 "hamming",   "dot",         "periodic",    "user-cityblock"};

void require_usable_weights(const Problem& problem) {
  const Array& weights = problem.inputs.back();
  with_type(weights.dtype, [&]<class T>(T) {
    for (Index k = 0; k < weights.shape.size(); ++k) {
      if (const T weight = weights.data<T>()[k]; weight >= 0 && std::isfinite(weight)) continue;
      throw UsageError(problem.files.back() + ": weight " + std::to_string(k + 1) +
                       " (counting from 1) must be finite and not negative");
    }
  });
}

}  // namespace

std::vector<Option> metric_options(bool with_users_metrics) {
  const std::size_t count = with_users_metrics ? names.size() : std::size_t(Kind::periodic);
  std::vector<Option> options{{"metric", std::vector<std::string>(names.begin(), names.begin() + count)},
                              number_option("p")};
  if (with_users_metrics) options.push_back(number_option("box"));
  return options;
}

MetricChoice metric_of(const Problem& problem) {
  MetricChoice metric{Kind(std::ranges::find(names, problem.options.at("metric")) - names.begin())};
  if (problem.has("p")) metric.p = problem.number("p");
  if (problem.has("box")) metric.box = problem.number("box");
  return metric;
}

void prepare_metric(Problem& problem) {
  const MetricChoice metric = metric_of(problem);
  problem.allow_only_if(metric.kind == Kind::minkowski, "p", "--metric minkowski");
  problem.allow_only_if(metric.kind == Kind::periodic, "box", "--metric periodic");
  problem.allow_only_if(metric.takes_weights(), "weights", "euclidean, sqeuclidean, cityblock, chebyshev or minkowski");
  if (metric.p <= 0) throw UsageError("--p must be above 0");
  if (metric.kind == Kind::periodic && !std::isnormal(float(std::max(metric.box, 0.0)))) {
    throw UsageError("--metric periodic needs --box, the length of the box's side, between 1.2e-38 and 3.4e38");
  }
  prepare_weights(problem, problem.shape(0).columns, "column");
  if (problem.has("weights") && !problem.is_generated()) require_usable_weights(problem);
}

}  // namespace gridstride::program
