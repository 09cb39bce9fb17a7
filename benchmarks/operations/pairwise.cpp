#include "operations/pairwise.hpp"

#include "harness/check_sampled.hpp"
#include "harness/point_sets.hpp"
#include "peers/peers.hpp"

namespace gridstride::program {
namespace {

Description describe_pairs(const std::string& name, const std::string& summary, std::vector<Option> options,
                           const std::vector<Option>& more) {
  options.insert(options.end(), more.begin(), more.end());
  options.push_back({.name = "one-set", .kind = Option::Kind::flag, .shapes_generated_data = true});
  options.push_back(PairsOperation::data_option());
  return {.name = name, .summary = summary, .inputs = {"A", "B"}, .options = options, .optional_inputs = 1};
}

void prepare_pairs(Problem& problem) {
  if (problem.is_generated() && (problem.has("one-set") || problem.has("condensed"))) {
    if (problem.shape(0).rows != problem.shape(1).rows) throw UsageError("--shape must be ROWSxCOLUMNS for one set");
    problem.inputs.pop_back();
  }
  prepare_metric(problem);
  const Shape& a = problem.shape(0);
  if (a.columns != PairsOperation::second_set(problem).shape.columns) {
    problem.refuse("A and B must have the same number of columns");
  }
}

double pair_count(const Problem& problem) {
  return double(problem.shape(0).rows) * double(PairsOperation::second_set(problem).shape.rows);
}

// In the reductions, the scale takes in what the distances' own errors can do to the result.
using Distances = std::vector<Expected>;

// A distance within its tolerance of the radius may count or not.
Expected count_within(const Distances& distances, double radius, double tolerance) {
  double surely = 0;
  double possibly = 0;
  for (const auto& [distance, scale] : distances) {
    const double slack = std::isfinite(distance) ? tolerance * scale : 0;
    surely += distance + slack <= radius ? 1 : 0;
    possibly += distance - slack <= radius ? 1 : 0;
  }
  return {(surely + possibly) / 2, (possibly - surely + 0.5) / 2 / tolerance};
}

Expected gaussian_sum(const Distances& distances, long double bandwidth, double smallest_term) {
  long double sum = 0;
  long double sensitivity = 0;
  for (const auto& [distance, scale] : distances) {
    const long double ratio = distance / bandwidth;
    const double term = std::exp(double(-ratio * ratio / 2));
    sum += term;
    sensitivity += smallest_term + (term > 0 ? term * (1 + std::abs(ratio) * scale / bandwidth) : 0);
  }
  return {double(sum), double(sensitivity)};
}

Expected log_sum_exp(const Distances& distances, double factor) {
  Largest peak;
  for (const Expected& distance : distances) peak.add(factor * distance.value);
  if (!std::isfinite(peak.value())) return relative_to_itself(peak.value());
  long double sum = 0;
  long double sensitivity = 0;
  for (const auto& [distance, scale] : distances) {
    const double term = std::exp(factor * distance - peak.value());
    sum += term;
    sensitivity += term > 0 ? term * std::abs(factor) * scale : 0;
  }
  const auto value = double(peak.value() + std::log(sum));
  return {value, 1 + std::abs(value) + double(sensitivity / sum)};
}

}  // namespace

std::vector<Shape> PairsOperation::input_shapes(const Extents& extents, Layout layout) {
  if (extents.size() > 3) throw UsageError("--shape must be N, ROWSxCOLUMNS, or MxNxCOLUMNS for sets of M and N rows");
  const Index others = extents[extents.size() == 3 ? 1 : 0];
  return {Shape::matrix(extents[0], extents.back(), layout), Shape::matrix(others, extents.back(), layout)};
}

DistanceReference PairsOperation::distances_of(const Problem& problem) {
  return distance_reference(metric_of(problem), problem.inputs[0], second_set(problem), weights_of(problem));
}

// What the library promises up to 1,024 columns.
double PairsOperation::distance_tolerance(const Problem& problem) {
  return (problem.dtype == Dtype::f32 ? 2e-5 : 1e-12) * std::max(1.0, double(problem.shape(0).columns) / 1024);
}

Option PairsOperation::data_option() {
  return {.name = "data", .choices = {"normal", "clustered", "sorted"}, .shapes_generated_data = true};
}

void PairsOperation::generate(Problem& problem, Processor&) {
  const std::string& data = problem.options.at("data");
  if (data == "sorted") order_far_to_near(second_set(problem));
  if (data != "clustered") return;
  gather_in_clusters(problem.inputs[0], 1);
  if (!is_one_set(problem)) gather_in_clusters(second_set(problem), 2);
}

Description PairwiseOperation::describe() {
  return describe_pairs("pairwise", "the distance from each row of A to each row of B, or of A itself",
                        metric_options(true), {weights_option(), {.name = "condensed", .kind = Option::Kind::flag}});
}

void PairwiseOperation::prepare(Problem& problem) {
  prepare_pairs(problem);
  problem.allow_only_if(is_one_set(problem), "condensed", "one set");
  if (pair_count(problem) > 0x1p62) problem.refuse("there may be at most 2^62 pairs");
}

Shape PairwiseOperation::result_shape(const Problem& problem) {
  const Index rows = problem.shape(0).rows;
  if (problem.has("condensed")) return Shape::vector(rows * (rows - 1) / 2);
  return Shape::matrix(rows, second_set(problem).shape.rows, Layout::row);
}

double PairwiseOperation::flops(const Problem& problem) {
  return PairwiseReduceOperation::flops(problem) / (is_one_set(problem) ? 2 : 1);
}

Check PairwiseOperation::reference(const Problem& problem) {
  const Shape& a = problem.shape(0);
  return check_sampled(
      {a.rows, second_set(problem).shape.rows, double(a.columns), distances_of(problem), problem.has("condensed")},
      distance_tolerance(problem));
}

std::vector<Peer> PairwiseOperation::peers(const Problem& problem) {
  if (is_one_set(problem)) return {};
  if constexpr (cuda_build) return {as_yardstick(blas_inner_products()), as_yardstick(cublas_inner_products())};
  return {as_yardstick(blas_inner_products())};
}

Description PairwiseReduceOperation::describe() {
  return describe_pairs(
      "pairwise-reduce",
      "over the distances d from a row of A to the rows of B, or to the other rows of A: the count of d <= radius,\n"
      "      the sum of exp(-d^2 / (2 bandwidth^2)), or the log of the sum of exp(scale d)",
      {{"op", {"count", "gaussian", "logsumexp"}},
       number_option("radius", "1"),
       number_option("bandwidth", "1"),
       number_option("scale", "-1")},
      metric_options(false));
}

void PairwiseReduceOperation::prepare(Problem& problem) {
  const std::string& op = problem.options.at("op");
  problem.allow_only_if(op == "count", "radius", "--op count");
  problem.allow_only_if(op == "gaussian", "bandwidth", "--op gaussian");
  problem.allow_only_if(op == "logsumexp", "scale", "--op logsumexp");
  if (problem.number("bandwidth") <= 0) throw UsageError("--bandwidth must be above 0");
  prepare_pairs(problem);
}

double PairwiseReduceOperation::flops(const Problem& problem) {
  const double per_term = metric_of(problem).kind == MetricChoice::Kind::dot ? 2 : 3;
  return per_term * pair_count(problem) * double(problem.shape(0).columns);
}

Check PairwiseReduceOperation::reference(const Problem& problem) {
  const Index others = second_set(problem).shape.rows;
  const double tolerance = distance_tolerance(problem);
  // Terms below the normal range may be dropped.
  const double smallest = with_type(problem.dtype, []<class T>(T) -> double { return std::numeric_limits<T>::min(); });
  const auto expected = [=, distance = distances_of(problem)](Index i, Index) {
    Distances distances;
    for (Index j = 0; j < others; ++j) {
      if (j != i || !is_one_set(problem)) distances.push_back(distance(i, j));
    }
    const std::string& op = problem.options.at("op");
    if (op == "count") return count_within(distances, problem.number("radius"), tolerance);
    if (op == "gaussian") return gaussian_sum(distances, problem.number("bandwidth"), smallest / tolerance);
    return log_sum_exp(distances, problem.number("scale"));
  };
  const Shape& a = problem.shape(0);
  return check_sampled({a.rows, 1, double(others) * double(a.columns + 16), expected}, tolerance);
}

}  // namespace gridstride::program
