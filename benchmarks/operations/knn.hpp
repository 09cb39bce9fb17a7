// The nearest rows of a base to each query. The result is the distances, and the second output their indices.
#pragma once

#include "operations/pairwise.hpp"

namespace gridstride::program {

struct KnnOperation : PairsOperation {
  static Description describe();
  static void prepare(Problem& problem);
  static Shape result_shape(const Problem& problem);
  static double flops(const Problem& problem) { return PairwiseReduceOperation::flops(problem); }
  static Check reference(const Problem& problem);
  static std::vector<Peer> peers(const Problem& problem);

  template <class On>
  static void call(On& on, const Problem& problem, const Operands& x, const Plan& plan) {
    const bool skip_self = problem.has("skip-self");
    with_metric(metric_of(problem), [&](const auto& metric) {
      knn(on.context, on.matrix(x.inputs[0]), on.matrix(x.inputs[1]), on.matrix(x.second_output, Index{0}),
          on.matrix(x.output), metric, {skip_self}, plan);
    });
  }
};

}  // namespace gridstride::program
