// Distances between all pairs of rows of one set or two, stored or reduced.
#pragma once

#include <gridstride/ops/pair_reductions.hpp>

#include "operations/metrics.hpp"

namespace gridstride::program {

struct PairsOperation {
  static std::vector<Shape> input_shapes(const Extents& extents, Layout layout);
  static bool is_one_set(const Problem& problem) { return problem.inputs.size() == (problem.has("weights") ? 2 : 1); }
  static const Array& second_set(const Problem& problem) { return problem.inputs[is_one_set(problem) ? 0 : 1]; }
  static DistanceReference distances_of(const Problem& problem);
  static double distance_tolerance(const Problem& problem);

  // --data, which says how generated points lie.
  static Option data_option();
  static void generate(Problem& problem, Processor& cpu);
};

struct PairwiseOperation : PairsOperation {
  static Description describe();
  static void prepare(Problem& problem);
  static Shape result_shape(const Problem& problem);
  static double flops(const Problem& problem);
  static Check reference(const Problem& problem);
  static std::vector<Peer> peers(const Problem& problem);

  template <class On, class Metric>
  static void measure(On& on, const Problem& problem, const Operands& x, const Metric& metric, const Plan& plan) {
    const auto a = on.matrix(x.inputs[0]);
    if (!is_one_set(problem)) {
      pairwise_distance(on.context, a, on.matrix(x.inputs[1]), on.matrix(x.output), metric, plan);
    } else if (x.output.shape.rank == 2) {
      pairwise_distance(on.context, a, on.matrix(x.output), metric, plan);
    } else {
      pairwise_distance(on.context, a, on.vector(x.output), metric, plan);
    }
  }

  template <class On>
  static void call(On& on, const Problem& problem, const Operands& x, const Plan& plan) {
    if (metric_of(problem).is_users()) return measure_with_users_metric(on, problem, x, plan);
    with_weighted_metric(on, problem, x, [&](const auto& metric) { measure(on, problem, x, metric, plan); });
  }
};

struct PairwiseReduceOperation : PairsOperation {
  static Description describe();
  static void prepare(Problem& problem);
  static Shape result_shape(const Problem& problem) { return Shape::vector(problem.shape(0).rows); }
  static double flops(const Problem& problem);
  static Check reference(const Problem& problem);
  static std::vector<Peer> peers(const Problem&) { return {}; }

  static Dtype result_dtype(const Problem& problem) {
    return problem.options.at("op") == "count" ? Dtype::i64 : problem.dtype;
  }

  template <class On>
  static void call(On& on, const Problem& problem, const Operands& x, const Plan& plan) {
    const auto reduce_into = [&](const auto& out, const auto& reducer) {
      with_metric(metric_of(problem), [&](const auto& metric) {
        if (is_one_set(problem)) {
          pairwise_reduce(on.context, on.matrix(x.inputs[0]), out, metric, reducer, plan);
        } else {
          pairwise_reduce(on.context, on.matrix(x.inputs[0]), on.matrix(x.inputs[1]), out, metric, reducer, plan);
        }
      });
    };
    const std::string& op = problem.options.at("op");
    if (op == "count") reduce_into(on.vector(x.output, Index{0}), CountWithin{problem.number("radius")});
    if (op == "gaussian") reduce_into(on.vector(x.output), GaussianSum{problem.number("bandwidth")});
    if (op == "logsumexp") reduce_into(on.vector(x.output), LogSumExp{problem.number("scale")});
  }
};

}  // namespace gridstride::program
