#pragma once

#include "harness/check.hpp"
#include "peers/peers.hpp"

namespace gridstride::program {

struct DotOperation {
  static Description describe() { return {"dot", "the sum of the products of matching entries", {"A", "B"}}; }
  static std::vector<Shape> input_shapes(const Extents& extents, Layout layout) {
    return equal_shapes(2, extents, layout);
  }

  static Shape result_shape(const Problem& problem) {
    require_equal_shapes(problem);
    return Shape::scalar();
  }

  static double flops(const Problem& problem) { return 2 * double(problem.shape(0).size()); }

  template <class T>
  static Check reference(const Problem& problem) {
    const Index size = problem.shape(0).size();
    const Reader<T> a(problem.inputs[0]);
    const InOrder<T> b(problem.inputs[1], problem.shape(0));
    const Total total = fold<Total>(size, [&](Index i) { return static_cast<long double>(a[i]) * b[i]; });
    return check_entries<T>(sum_tolerance<T>, [=](Index) { return total.expected<T>(size); });
  }

  template <class On>
  static void call(On& on, const Problem&, const Operands& x, const Plan& plan) {
    const Array& a = x.inputs[0];
    dot(on.context, on.matrix(a), on.matrix(oriented_like(x.inputs[1], a)), on.scalar(x.output), plan);
  }

  static std::vector<Peer> peers(const Problem&) {
    if constexpr (cuda_build) return {blas_dot(), cublas_dot()};
    return {blas_dot()};
  }
};

}  // namespace gridstride::program
