// The operations on a matrix's columns that give a square symmetric result. A vector is one column.
#pragma once

#include "harness/check.hpp"
#include "peers/peers.hpp"

namespace gridstride::program {

template <Moment Kind>
struct MomentOperation {
  static std::vector<Shape> input_shapes(const Extents& extents, Layout layout) {
    return equal_shapes(1, extents, layout);
  }

  static Shape result_shape(const Problem& problem) {
    const Index width = as_vertical(problem.inputs[0]).shape.columns;
    return Shape::matrix(width, width, Layout::row);
  }

  // One triangle.
  static double flops(const Problem& problem) {
    return double(problem.shape(0).size()) * double(result_shape(problem).rows + 1);
  }

  static Check reference(const Problem& problem) {
    return check_moments(Kind, as_vertical(problem.inputs[0]), problem.has("weights") ? problem.inputs[1] : Array{});
  }

  static std::vector<Peer> peers(const Problem& problem) {
    if (Kind != Moment::gram || problem.has("weights")) return {};
    std::vector<Peer> peers = blas_gram();
    if constexpr (cuda_build) {
      for (const Peer& peer : cublas_gram()) peers.push_back(peer);
    }
    return peers;
  }
};

struct GramOperation : MomentOperation<Moment::gram> {
  static Description describe() {
    return {"gram", "V'V, the sum of the rows' outer products, each times its weight", {"V"}, {weights_option()}};
  }

  static void prepare(Problem& problem) { prepare_weights(problem, as_vertical(problem.inputs[0]).shape.rows, "row"); }

  template <class On>
  static void call(On& on, const Problem&, const Operands& x, const Plan& plan) {
    const auto v = on.matrix(as_vertical(x.inputs[0]));
    if (x.inputs.size() == 1) {
      gram(on.context, v, on.matrix(x.output), {}, plan);
    } else {
      gram(on.context, v, on.vector(x.inputs[1]), on.matrix(x.output), {}, plan);
    }
  }
};

struct CovarianceOperation : MomentOperation<Moment::covariance> {
  static Description describe() { return {"covariance", "the sample covariance of the columns (over n - 1)", {"V"}}; }

  template <class On>
  static void call(On& on, const Problem&, const Operands& x, const Plan& plan) {
    covariance(on.context, on.matrix(as_vertical(x.inputs[0])), on.matrix(x.output), {}, plan);
  }
};

struct CorrelationOperation : MomentOperation<Moment::correlation> {
  static Description describe() { return {"correlation", "Pearson's correlation of the columns", {"V"}}; }

  template <class On>
  static void call(On& on, const Problem&, const Operands& x, const Plan& plan) {
    correlation(on.context, on.matrix(as_vertical(x.inputs[0])), on.matrix(x.output), plan);
  }
};

}  // namespace gridstride::program
