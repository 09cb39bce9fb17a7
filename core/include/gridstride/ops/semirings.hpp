// Semirings for gemm. On integers the type's extreme value is the infinity, and sums saturate.
#pragma once

#include <gridstride/ops/merges.hpp>
#include <gridstride/ops/usual_values.hpp>

namespace gridstride {
namespace detail {

/// a + b. For integers, `infinity` absorbs anything, and b is first brought to where the sum cannot overflow.
template <class V>
GRIDSTRIDE_FUNCTION V path_length(V a, V b, [[maybe_unused]] Scalar<V> infinity) {
  using T = Scalar<V>;
  if constexpr (std::integral<T>) {
    const V room_above = V(highest<T>) - gridstride::max(a, V(0));
    const V room_below = V(lowest<T>) - gridstride::min(a, V(0));
    const V sum = a + gridstride::min(gridstride::max(b, room_below), room_above);
    return gridstride::select(a == V(infinity) || b == V(infinity), V(infinity), sum);
  } else {
    return a + b;
  }
}

/// Min-plus or max-plus. Unless `Strict`, a NaN, as from adding the two infinities, is passed over.
template <bool Minimum, bool Strict>
struct Tropical : std::conditional_t<Minimum, MergeByMin, MergeByMax> {
  static constexpr bool commutes = true;
  static constexpr bool seeks_minimum = Minimum;

  template <class V>
  GRIDSTRIDE_FUNCTION V step(V best, V a, V b) const {
    const V length = path_length(a, b, this->template identity<Scalar<V>>());
    if constexpr (Strict) {
      return this->merge(length, best);  // Of equal zeros it keeps the same one as the relaxed step.
    } else {
      return Minimum ? relaxed_min(best, length) : relaxed_max(best, length);
    }
  }

  template <Real T>
  static constexpr UsualValues<T> usual() {
    return Minimum ? UsualValues<T>{-largest_finite<T>, highest<T>, 0}
                   : UsualValues<T>{lowest<T>, largest_finite<T>, 0};
  }
  GRIDSTRIDE_FUNCTION Tropical<Minimum, false> relaxed() const requires Strict { return {}; }
};

/// For shortest paths, where no edge followed by a path of length -inf is still no path.
using PathSum = Tropical<true, false>;

template <bool Strict>
struct Bottleneck : MergeByMax {
  static constexpr bool commutes = true;

  template <class V>
  GRIDSTRIDE_FUNCTION V step(V widest, V a, V b) const {
    return Strict ? merge(gridstride::min(b, a), widest) : relaxed_max(widest, relaxed_min(a, b));
  }

  template <Real T>
  static constexpr UsualValues<T> usual() {
    return {lowest<T>, highest<T>, 0};
  }
  GRIDSTRIDE_FUNCTION Bottleneck<false> relaxed() const requires Strict { return {}; }
};

}  // namespace detail

/// min over k of a(i, k) + b(k, j)
using MinPlus = detail::Tropical<true, true>;
/// max over k of a(i, k) + b(k, j)
using MaxPlus = detail::Tropical<false, true>;
/// max over k of min(a(i, k), b(k, j))
using MaxMin = detail::Bottleneck<true>;

}  // namespace gridstride
