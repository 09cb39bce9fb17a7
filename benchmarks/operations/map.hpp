#pragma once

#include <gridstride/base/math.hpp>

#include "harness/check.hpp"

namespace gridstride::program {

// Stands for a user's functor: a root, a quotient and a polynomial for each element.
struct RootAndSeries {
  template <Real T>
  GRIDSTRIDE_FUNCTION T operator()(T x) const {
    const T size = gridstride::abs(x);
    const T t = size / (1 + size);
    return gridstride::sqrt(size) + (1 + t * (1 + t * (T(1) / 2 + t * (T(1) / 6 + t * (T(1) / 24)))));
  }
};

struct MapOperation {
  static Description describe() {
    return {"map", "sqrt|a| + 1 + t + t^2/2 + t^3/6 + t^4/24 with t = |a| / (1 + |a|), for each entry a", {"A"}};
  }

  static std::vector<Shape> input_shapes(const Extents& extents, Layout layout) {
    return equal_shapes(1, extents, layout);
  }
  static Shape result_shape(const Problem& problem) { return problem.shape(0); }
  static double flops(const Problem& problem) { return 12 * double(problem.shape(0).size()); }

  template <class T>
  static Check reference(const Problem& problem) {
    const Reader<T> a(problem.inputs[0]);
    return check_entries<T>(8 * epsilon<T>, [=](Index i) {
      const double t = std::abs(a[i]) / (1 + std::abs(a[i]));
      return relative_to_itself(std::sqrt(std::abs(a[i])) + 1 + t + t * t / 2 + t * t * t / 6 + t * t * t * t / 24);
    });
  }

  template <class On>
  static void call(On& on, const Problem&, const Operands& x, const Plan& plan) {
    map(on.context, on.matrix(x.inputs[0]), on.matrix(x.output), RootAndSeries{}, plan);
  }

  static std::vector<Peer> peers(const Problem&) { return {}; }
};

}  // namespace gridstride::program
