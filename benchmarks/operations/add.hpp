#pragma once

#include "harness/check.hpp"
#include "peers/peers.hpp"

namespace gridstride::program {

struct AddOperation {
  static Description describe() { return {"add", "A + B, entry by entry", {"A", "B"}}; }
  static std::vector<Shape> input_shapes(const Extents& extents, Layout layout) {
    return equal_shapes(2, extents, layout);
  }

  static Shape result_shape(const Problem& problem) {
    require_equal_shapes(problem);
    return problem.shape(0);
  }

  static double flops(const Problem& problem) { return double(problem.shape(0).size()); }

  template <class T>
  static Check reference(const Problem& problem) {
    const Reader<T> a(problem.inputs[0]);
    const InOrder<T> b(problem.inputs[1], problem.shape(0));
    return check_entries<T>(epsilon<T>, [=](Index i) { return relative_to_itself(a[i] + b[i]); });
  }

  template <class On>
  static void call(On& on, const Problem&, const Operands& x, const Plan& plan) {
    const Array& a = x.inputs[0];
    add(on.context, on.matrix(a), on.matrix(oriented_like(x.inputs[1], a)), on.matrix(x.output), plan);
  }

  static std::vector<Peer> peers(const Problem&) {
    if constexpr (cuda_build) return {cub_add()};
    return {};
  }
};

}  // namespace gridstride::program
