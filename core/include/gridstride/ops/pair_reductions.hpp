// The built-in reductions over a row's distances. Terms have the element type; sums are in double.
#pragma once

#include <gridstride/base/exponentials.hpp>
#include <gridstride/ops/operation.hpp>

namespace gridstride {

/// How many distances are at most `radius`.
struct CountWithin {
  double radius;

  template <class V>
  GRIDSTRIDE_FUNCTION Index identity() const {
    return 0;
  }
  GRIDSTRIDE_FUNCTION Index step(Index count, double distance) const { return count + Index{distance <= radius}; }
  GRIDSTRIDE_FUNCTION Index merge(Index x, Index y) const { return x + y; }
  GRIDSTRIDE_FUNCTION Index finish(Index count) const { return count; }
};

/// The sum of exp(-distance^2 / (2 bandwidth^2)).
struct GaussianSum {
  template <class T>
  using Work = T;

  GRIDSTRIDE_FUNCTION GaussianSum(double h = 1)
      : bandwidth(h), inverse(0.8493218002880191 / h) {}  // NOLINT(google-explicit-constructor)

  template <class V>
  GRIDSTRIDE_FUNCTION double identity() const {
    return 0;
  }
  template <Real T>
  GRIDSTRIDE_FUNCTION double step(double sum, T distance) const {
    const T scaled = distance * T(inverse);
    return sum + gridstride::exp2(-(scaled * scaled));
  }
  GRIDSTRIDE_FUNCTION double merge(double x, double y) const { return x + y; }
  GRIDSTRIDE_FUNCTION double finish(double sum) const { return sum; }

  double bandwidth;
  double inverse;  ///< 1 / (bandwidth sqrt(2 ln 2)), which makes the exponential one of base 2.
};

/// The logarithm of the sum of exp(scale distance), which is right however large the exponents are.
struct LogSumExp {
  double scale = -1;

  template <class T>
  using Work = T;

  /// Stands for sum * exp(peak).
  template <class T>
  struct Terms {
    double sum;
    T peak;
  };

  template <class T>
  GRIDSTRIDE_FUNCTION Terms<T> identity() const {
    return {0, lowest<T>};
  }
  template <Real T>
  GRIDSTRIDE_FUNCTION Terms<T> step(Terms<T> terms, T distance) const {
    return merge(terms, Terms<T>{1, distance * T(scale)});
  }
  /// The lesser of exp(x) and exp(y) over the greater.
  template <Real T>
  GRIDSTRIDE_FUNCTION static double ratio(T x, T y) {
    return gridstride::exp2(x == y ? T(0) : gridstride::abs(x - y) * T(-1 / detail::ln_2));
  }
  template <Real T>
  GRIDSTRIDE_FUNCTION Terms<T> merge(Terms<T> x, Terms<T> y) const {
    const double share = ratio(x.peak, y.peak);
    return {x.peak < y.peak ? x.sum * share + y.sum : y.sum * share + x.sum, gridstride::max(x.peak, y.peak)};
  }
  template <Real T>
  GRIDSTRIDE_FUNCTION double finish(Terms<T> terms) const {
    return terms.peak + gridstride::log2(terms.sum) * detail::ln_2;
  }
};

}  // namespace gridstride
