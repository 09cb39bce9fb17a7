#pragma once

#include "operations/reductions.hpp"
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
    const Reducer op = reducer_of(problem);
    return check_folds<T>(lines.shape.rows, terms, tolerance_of<T>(op),
                          [=](Index i) { return reduced<T>(op, terms, [&](Index j) { return a(i, j); }); });
  }

  template <class On>
  static void call(On& on, const Problem& problem, const Operands& x, const Plan& plan) {
    with_reduction(problem, [&](auto op) {
      if (x.output.shape.rank == 0) {
        reduce(on.context, on.matrix(x.inputs[0]), on.scalar(x.output), op, plan);
      } else {
        const int axis = problem.options.at("axis") == "0" ? 0 : 1;
        reduce_axis(on.context, on.matrix(x.inputs[0]), axis, on.vector(x.output), op, plan);
      }
    });
  }

  static std::vector<Peer> peers(const Problem&) {
    if constexpr (cuda_build) return {cub_reduce()};
    return {};
  }
};

}  // namespace gridstride::program
