#pragma once

#include <gridstride/ops/metrics.hpp>

#include "harness/check.hpp"

namespace gridstride::program {

struct RowDistanceOperation {
  static Description describe() {
    return {"row-distance",
            "the distance from each row of A to the same row of B, or to B if it is one vector",
            {"A", "B"},
            {{"metric", {"euclidean", "sqeuclidean"}}}};
  }

  static std::vector<Shape> input_shapes(const Extents& extents, Layout layout) {
    return equal_shapes(2, extents, layout);
  }

  static Shape result_shape(const Problem& problem) {
    const Shape& a = problem.shape(0);
    const Shape& b = problem.shape(1);
    if (!a.same_extents(b) && !(b.is_line() && b.size() == a.columns)) {
      problem.refuse("B must have A's shape, or be one vector as long as a row of A");
    }
    return Shape::vector(a.rows);
  }

  static double flops(const Problem& problem) { return 3 * double(problem.shape(0).size()); }

  template <class T>
  static Check reference(const Problem& problem) {
    const Shape& shape = problem.shape(0);
    const Reader<T> a(problem.inputs[0]);
    const Reader<T> b(problem.inputs[1]);
    const bool paired = shape.same_extents(problem.shape(1));
    const bool root = problem.options.at("metric") == "euclidean";
    return check_folds<T>(shape.rows, shape.columns, sum_tolerance<T>, [=](Index i) {
      const Total squares = fold<Total>(shape.columns, [&](Index j) {
        const long double difference = static_cast<long double>(a(i, j)) - (paired ? b(i, j) : b[j]);
        return difference * difference;
      });
      return relative_to_itself(double(root ? std::sqrt(squares.sum()) : squares.sum()));
    });
  }

  template <class On>
  static void call(On& on, const Problem& problem, const Operands& x, const Plan& plan) {
    const Array& a = x.inputs[0];
    const Array& b = x.inputs[1];
    const auto measure = [&](auto metric) {
      if (a.shape.same_extents(b.shape)) {
        row_distance(on.context, on.matrix(a), on.matrix(b), on.vector(x.output), metric, plan);
      } else {
        row_distance(on.context, on.matrix(a), on.vector(b), on.vector(x.output), metric, plan);
      }
    };
    const std::string& metric = problem.options.at("metric");
    if (metric == "euclidean") measure(Euclidean{});
    if (metric == "sqeuclidean") measure(SqEuclidean{});
  }

  static std::vector<Peer> peers(const Problem&) { return {}; }
};

}  // namespace gridstride::program
