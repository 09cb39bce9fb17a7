#pragma once

#include "harness/check_sampled.hpp"
#include "harness/random.hpp"

namespace gridstride::program {

struct ShortestPathsOperation {
  static Description describe() {
    return {.name = "shortest-paths",
            .summary = "the shortest distance between all pairs of vertices; W(i, j) is the edge from i to j, or inf",
            .inputs = {"W"},
            .second_output = "predecessors"};
  }

  static std::vector<Shape> input_shapes(const Extents& extents, Layout layout) {
    return equal_shapes(1, extents.size() == 1 ? Extents{extents[0], extents[0]} : extents, layout);
  }

  static void generate(Problem& problem, Processor&) { drop_signs(problem.inputs[0]); }

  static Shape result_shape(const Problem& problem) {
    const Shape& w = problem.shape(0);
    if (w.rows != w.columns) problem.refuse("W must be square");
    return Shape::matrix(w.rows, w.rows, Layout::row);
  }

  static double flops(const Problem& problem) { return 2 * std::pow(double(problem.shape(0).rows), 3); }

  template <class T>
  static Check reference(const Problem& problem) {
    return check_shortest_paths(problem.inputs[0], rounding_tolerance<T>(problem));
  }

  template <class On>
  static void call(On& on, const Problem&, const Operands& x, const Plan& plan) {
    if (x.second_output.memory) {
      shortest_paths(on.context, on.matrix(x.inputs[0]), on.matrix(x.output), on.matrix(x.second_output, Index{0}),
                     plan);
    } else {
      shortest_paths(on.context, on.matrix(x.inputs[0]), on.matrix(x.output), plan);
    }
  }

  template <class On>
  static void check(On& on, const Operands& x) {
    check_paths(on.context, on.matrix(x.output));
  }

  static std::vector<Peer> peers(const Problem&) { return {}; }
};

}  // namespace gridstride::program
