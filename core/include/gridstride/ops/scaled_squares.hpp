// A sum of squares of doubles that neither overflows nor underflows, in one pass (Blue's method):
// very large and very small terms are scaled by a power of two and summed apart from the rest.
#pragma once

#include <gridstride/base/exponentials.hpp>
#include <gridstride/ops/operation.hpp>

namespace gridstride::detail {

/// With `Root`, the result is the square root of the sum. A pair of elements contributes its difference.
template <bool Root>
struct ScaledSquares {
  struct Sums {
    double small;
    double medium;
    double large;
  };

  template <class V>
  GRIDSTRIDE_FUNCTION Sums identity() const {
    return {0, 0, 0};
  }

  GRIDSTRIDE_FUNCTION Sums step(Sums sums, double x) const {
    const bool is_small = gridstride::abs(x) < 0x1p-480;
    const bool is_large = gridstride::abs(x) > 0x1p480;
    // The scale comes from bits. Given a choice of products, vectors take all three, and are slow where they underflow.
    const std::int64_t exponent = 1023 + (-std::int64_t{is_small} & 600) - (-std::int64_t{is_large} & 600);
    const double scaled = x * bits_as<double>(exponent << 52);
    const double small = is_small ? scaled : 0;
    const double large = is_large ? scaled : 0;
    const double medium = (is_small | is_large) ? 0 : scaled;
    return {sums.small + small * small, sums.medium + medium * medium, sums.large + large * large};
  }
  GRIDSTRIDE_FUNCTION Sums step(Sums sums, double a, double b) const { return step(sums, a - b); }

  GRIDSTRIDE_FUNCTION Sums merge(Sums x, Sums y) const {
    return {x.small + y.small, x.medium + y.medium, x.large + y.large};
  }

  GRIDSTRIDE_FUNCTION double finish(Sums sums) const {
    double sum = sums.medium;
    double scale = 1;
    if (sums.large > 0) {
      sum = sums.large + sums.medium * 0x1p-600 * 0x1p-600;
      scale = 0x1p600;
    } else if (sums.small > 0 && sums.medium < 0x1p-700) {
      sum = sums.small + sums.medium * 0x1p600 * 0x1p600;
      scale = 0x1p-600;
    }
    return Root ? gridstride::sqrt(sum) * scale : sum * scale * scale;
  }
};

}  // namespace gridstride::detail
