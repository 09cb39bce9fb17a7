// Floating-point numbers as unsigned ones, which can be bisected.
#pragma once

#include <gridstride/base/exponentials.hpp>

namespace gridstride::detail {

/// Numbers the values of T that are not NaN in their order. The two zeros get the same number.
template <Real T>
struct Ordinal {
  using Bits = typename Format<T>::Bits;
  static constexpr Bits sign = Bits{1} << (8 * sizeof(T) - 1);

  GRIDSTRIDE_FUNCTION static Bits of(T x) { return x < 0 ? ~bits_as<Bits>(x) : bits_as<Bits>(x) | sign; }
  GRIDSTRIDE_FUNCTION static T value(Bits ordinal) { return bits_as<T>(ordinal < sign ? ~ordinal : ordinal ^ sign); }
};

/// The high 32 bits of a distance, as a number that never falls as the distance grows. NaN is greatest.
template <Real T>
GRIDSTRIDE_FUNCTION std::uint32_t coarse_key(T distance) {
  return is_nan(distance) ? ~0U : static_cast<std::uint32_t>(Ordinal<T>::of(distance) >> (8 * sizeof(T) - 32));
}

}  // namespace gridstride::detail
