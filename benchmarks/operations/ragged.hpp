// Reductions over segments and over labelled groups of rows. The values are a vector or a matrix, and so is the result.
#pragma once

#include "operations/reductions.hpp"
#include "peers/peers.hpp"

namespace gridstride::program {

struct RaggedOperation {
  static std::vector<Shape> input_shapes(const Extents& extents, Layout layout) {
    return equal_shapes(1, extents, layout);
  }

  static double flops(const Problem& problem) { return double(problem.shape(0).size()); }

  // Calls f with Views of the values, of the offsets or labels, and of the result.
  template <class On, class F>
  static void with_views(On& on, const Operands& x, const F& f) {
    with_integer_type(x.inputs[1].dtype, [&](auto zero) {
      if (x.output.shape.rank == 1) {
        f(on.vector(x.inputs[0]), on.vector(x.inputs[1], zero), on.vector(x.output));
      } else {
        f(on.matrix(x.inputs[0]), on.vector(x.inputs[1], zero), on.matrix(x.output));
      }
    });
  }
};

struct SegmentReduceOperation : RaggedOperation {
  static Description describe();
  static void prepare(Problem& problem);
  static void generate(Problem& problem, Processor& cpu);
  static Shape result_shape(const Problem& problem);
  static Check reference(const Problem& problem);

  template <class On>
  static void call(On& on, const Problem& problem, const Operands& x, const Plan& plan) {
    with_views(on, x, [&](const auto& values, const auto& offsets, const auto& out) {
      with_reduction(problem, [&](auto op) { segment_reduce(on.context, values, offsets, out, op, plan); });
    });
  }

  static std::vector<Peer> peers(const Problem&) {
    if constexpr (cuda_build) return {cub_segments()};
    return {};
  }
};

struct GroupReduceOperation : RaggedOperation {
  static Description describe();
  static void prepare(Problem& problem);
  static void generate(Problem& problem, Processor& cpu);
  static Shape result_shape(const Problem& problem);
  static Check reference(const Problem& problem);

  static bool counts(const Problem& problem) { return problem.options.at("op") == "count"; }
  static Dtype result_dtype(const Problem& problem) { return counts(problem) ? Dtype::i64 : problem.dtype; }

  template <class On>
  static void call(On& on, const Problem& problem, const Operands& x, const Plan& plan) {
    with_views(on, x, [&](const auto& values, const auto& labels, const auto& out) {
      if (!counts(problem)) {
        return with_reduction(problem, [&](auto op) { group_reduce(on.context, values, labels, out, op, plan); });
      }
      // The counts come with a reduction, here one of no columns.
      const auto empty = [&](Index rows) {
        return on.matrix({problem.dtype, Shape::matrix(rows, 0, Layout::row), {}});
      };
      group_reduce(on.context, empty(x.inputs[1].shape.size()), labels, empty(x.output.shape.size()),
                   on.vector(x.output, Index{0}), Sum{}, plan);
    });
  }

  static std::vector<Peer> peers(const Problem&) { return {}; }
};

}  // namespace gridstride::program
