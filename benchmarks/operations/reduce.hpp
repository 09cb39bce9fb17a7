#pragma once

#include <gridstride/ops/reductions.hpp>

#include "harness/check.hpp"
#include "peers/peers.hpp"

namespace gridstride::program {

struct ReduceOperation {
  static Description describe() {
    return {"reduce",
            "one result for all of A, for each column (axis 0) or for each row (axis 1)",
            {"A"},
            {{"op", {"sum", "min", "max", "mean"}}, {"axis", {"all", "0", "1"}}}};
  }

  static std::vector<Shape> input_shapes(const Extents& extents, Layout layout) {
    return equal_shapes(1, extents, layout);
  }

  static Shape result_shape(const Problem& problem) {
    const std::string& axis = problem.options.at("axis");
    const Shape& a = problem.shape(0);
    if (axis == "all" || (axis == "0" && a.rank == 1)) return Shape::scalar();
    if (a.rank < 2) problem.refuse("--axis " + axis + " needs a matrix");
    return Shape::vector(axis == "0" ? a.columns : a.rows);
  }

  static double flops(const Problem& problem) { return double(problem.shape(0).size()); }

  template <class T>
  static Check reference(const Problem& problem) {
    Array lines = problem.inputs[0];  // one row for each result
    if (result_shape(problem).rank == 0) {
      lines.shape = Shape::vector(lines.shape.size());
    } else if (problem.options.at("axis") == "0") {
      lines = lines.transposed();
    }
    const Reader<T> a(lines);
    const Index terms = lines.shape.columns;
    const std::string& op = problem.options.at("op");
    if (op == "min" || op == "max") {
      const double sign = op == "max" ? 1 : -1;
      return check_folds<T>(lines.shape.rows, terms, 0, [=](Index i) {
        return relative_to_itself(sign * fold<Largest>(terms, [&](Index j) { return sign * a(i, j); }).value());
      });
    }
    const double divisor = op == "mean" ? double(terms) : 1;
    return check_folds<T>(lines.shape.rows, terms, sum_tolerance<T>, [=](Index i) {
      const Total total = fold<Total>(terms, [&](Index j) { return a(i, j); });
      return total.expected<T>(terms, divisor);
    });
  }

  template <class On>
  static void call(On& on, const Problem& problem, const Operands& x, const Plan& plan) {
    const auto reduce_with = [&](auto op) {
      if (x.output.shape.rank == 0) {
        reduce(on.context, on.matrix(x.inputs[0]), on.scalar(x.output), op, plan);
      } else {
        const int axis = problem.options.at("axis") == "0" ? 0 : 1;
        reduce_axis(on.context, on.matrix(x.inputs[0]), axis, on.vector(x.output), op, plan);
      }
    };
    const std::string& op = problem.options.at("op");
    if (op == "sum") reduce_with(Sum{});
    if (op == "min") reduce_with(Min{});
    if (op == "max") reduce_with(Max{});
    if (op == "mean") reduce_with(Mean{});
  }

  static std::vector<Peer> peers(const Problem&) {
    if constexpr (cuda_build) return {cub_reduce()};
    return {};
  }
};

}  // namespace gridstride::program
