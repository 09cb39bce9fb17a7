// The built-in distances, with SciPy's names and values.
#pragma once

#include <gridstride/ops/merges.hpp>
#include <gridstride/ops/scaled_squares.hpp>

namespace gridstride {

struct SqEuclidean : MergeBySum {
  template <class V>
  GRIDSTRIDE_FUNCTION V step(V sum, V a, V b) const {
    return gridstride::fma(a - b, a - b, sum);
  }
  GRIDSTRIDE_FUNCTION detail::ScaledSquares<false> careful() const { return {}; }
};

struct Euclidean : SqEuclidean {
  template <class V>
  GRIDSTRIDE_FUNCTION V finish(V sum) const {
    return gridstride::sqrt(sum);
  }
  GRIDSTRIDE_FUNCTION detail::ScaledSquares<true> careful() const { return {}; }
};

}  // namespace gridstride
