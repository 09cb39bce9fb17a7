#pragma once

#include "harness/check.hpp"
#include "peers/peers.hpp"

namespace gridstride::program {

struct CopyOperation {
  static Description describe() { return {"copy", "A itself", {"A"}}; }
  static std::vector<Shape> input_shapes(const Extents& extents, Layout layout) {
    return equal_shapes(1, extents, layout);
  }
  static Shape result_shape(const Problem& problem) { return problem.shape(0); }
  static double flops(const Problem&) { return 0; }

  template <class T>
  static Check reference(const Problem& problem) {
    const Reader<T> a(problem.inputs[0]);
    return check_entries<T>(0, [=](Index i) { return relative_to_itself(a[i]); });
  }

  template <class On>
  static void call(On& on, const Problem&, const Operands& x, const Plan& plan) {
    copy(on.context, on.matrix(x.inputs[0]), on.matrix(x.output), plan);
  }

  static std::vector<Peer> peers(const Problem&) {
    if constexpr (cuda_build) return {device_copy()};
    return {};
  }
};

}  // namespace gridstride::program
