#pragma once

#include "operations/metrics.hpp"

namespace gridstride::program {

struct RowDistanceOperation {
  static Description describe() {
    std::vector<Option> options = metric_options(false);
    options.push_back(weights_option());
    return {"row-distance",
            "the distance from each row of A to the same row of B, or to B if it is one vector",
            {"A", "B"},
            options};
  }

  static std::vector<Shape> input_shapes(const Extents& extents, Layout layout) {
    return equal_shapes(2, extents, layout);
  }

  static void prepare(Problem& problem) { prepare_metric(problem); }

  static Shape result_shape(const Problem& problem) {
    const Shape& a = problem.shape(0);
    const Shape& b = problem.shape(1);
    const bool is_one_row = b.is_line() && b.size() == a.columns;
    if (!a.same_extents(b) && !is_one_row) {
      problem.refuse("B must have A's shape, or be one vector as long as a row of A");
    }
    return Shape::vector(a.rows);
  }

  static double flops(const Problem& problem) { return 3 * double(problem.shape(0).size()); }

  template <class T>
  static Check reference(const Problem& problem) {
    const Shape& shape = problem.shape(0);
    Array b = problem.inputs[1];
    const bool paired = shape.same_extents(b.shape);
    if (!paired) b.shape = Shape::vector(shape.columns);
    const DistanceReference distance =
        distance_reference(metric_of(problem), problem.inputs[0], b, weights_of(problem));
    return check_folds<T>(shape.rows, shape.columns, sum_tolerance<T>,
                          [=](Index i) { return distance(i, paired ? i : 0); });
  }

  template <class On>
  static void call(On& on, const Problem& problem, const Operands& x, const Plan& plan) {
    const Array& a = x.inputs[0];
    const Array& b = x.inputs[1];
    with_weighted_metric(on, problem, x, [&](const auto& metric) {
      if (a.shape.same_extents(b.shape)) {
        row_distance(on.context, on.matrix(a), on.matrix(b), on.vector(x.output), metric, plan);
      } else {
        row_distance(on.context, on.matrix(a), on.vector(b), on.vector(x.output), metric, plan);
      }
    });
  }

  static std::vector<Peer> peers(const Problem&) { return {}; }
};

}  // namespace gridstride::program
