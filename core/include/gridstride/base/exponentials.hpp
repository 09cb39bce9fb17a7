// exp2, log2 and pow for scalars and Simd. A GPU has instructions for them; the C library's are calls that no loop can
// vectorise, so a CPU gets branch-free series, good to a few units in the last place.
#pragma once

#include <gridstride/base/simd.hpp>

#include <cstring>

namespace gridstride {
namespace detail {

template <class To, class From>
GRIDSTRIDE_FUNCTION To bits_as(From from) {
  To to;
  memcpy(&to, &from, sizeof to);
  return to;
}

template <Real T>
struct Format {
  using Bits = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
  static constexpr int fraction = std::numeric_limits<T>::digits - 1;
  static constexpr int bias = std::numeric_limits<T>::max_exponent - 1;
  /// Adding this rounds to a whole number, which then stands in the low bits.
  static constexpr T rounder = T(1.5) * T(Bits{1} << fraction);
  static constexpr T least_normal = std::numeric_limits<T>::min();

  /// 2 to a whole power within the normal range.
  GRIDSTRIDE_FUNCTION static T two_to(T whole) {
    return bits_as<T>((bits_as<Bits>(whole + rounder) + bias) << fraction);
  }
};

inline constexpr double ln_2 = 0.6931471805599453;

}  // namespace detail

template <Real T>
GRIDSTRIDE_FUNCTION T exp2(T x) {
#if defined(GRIDSTRIDE_DEVICE_PASS)
  return std::exp2(x);
#else
  using Format = detail::Format<T>;
  constexpr T limit = 2 * (Format::bias - 2);
  const T bounded = x < -limit ? -limit : x > limit ? limit : x;
  const T whole = gridstride::rint(bounded);
  const T rest = (bounded - whole) * T(detail::ln_2);
  T series = 1;
  GRIDSTRIDE_UNROLL
  for (int n = sizeof(T) == 4 ? 7 : 13; n > 0; --n) series = 1 + series * (rest * (T(1) / T(n)));
  // In two factors, so that results near the ends of the range round as they should.
  const T half = gridstride::rint(whole / 2);
  // Underflowing to zero by multiplying is very slow on Xeons.
  const bool vanishes = x < -T(Format::bias + Format::fraction + 1);
  return series * Format::two_to(half) * (vanishes ? T(0) : Format::two_to(whole - half));
#endif
}

template <Real T>
GRIDSTRIDE_FUNCTION T log2(T x) {
#if defined(__CUDA_ARCH__)
  if constexpr (std::same_as<T, float>) return __log2f(x);
#endif
#if defined(GRIDSTRIDE_DEVICE_PASS)
  return std::log2(x);
#else
  using Format = detail::Format<T>;
  using Bits = typename Format::Bits;
  const bool subnormal = x < Format::least_normal;
  const T normal = x * (subnormal ? T(0x1p60) : T(1));
  // The mantissa is taken between the roots of a half and of two, where the series is short.
  const Bits exponent =
      (detail::bits_as<Bits>(normal) + detail::bits_as<Bits>(T(1)) - detail::bits_as<Bits>(T(0.7071067811865476))) >>
      Format::fraction;
  const T mantissa =
      detail::bits_as<T>(detail::bits_as<Bits>(normal) - ((exponent - Format::bias) << Format::fraction));
  const T whole =
      detail::bits_as<T>(detail::bits_as<Bits>(Format::rounder) + exponent) - (Format::rounder + Format::bias);
  const T ratio = (mantissa - 1) / (mantissa + 1);
  T series = 0;
  GRIDSTRIDE_UNROLL
  for (int n = sizeof(T) == 4 ? 9 : 21; n > 0; n -= 2) series = series * (ratio * ratio) + T(2 / detail::ln_2 / n);
  const T result = series * ratio + (whole - (subnormal ? T(60) : T(0)));
  const T special = x == 0 ? -highest<T> : x > 0 ? highest<T> : not_a_number<T>;
  return ((x > 0) & (x < highest<T>)) ? result : special;
#endif
}

/// For x >= 0 and p > 0. The relative error grows with the result's exponent: about that many roundings.
template <Real T>
GRIDSTRIDE_FUNCTION T pow(T x, T p) {
  return gridstride::exp2(p * gridstride::log2(x));
}

namespace detail {
/// Whether |log2(x)| <= limit, a whole number.
template <Real T>
GRIDSTRIDE_FUNCTION bool exponent_within(T x, T limit) {
  const T least = Format<T>::two_to(-limit);
  const T most = Format<T>::two_to(limit);
  return (x >= least) & (x <= most);
}

/// The p-th root. A GPU has no instructions for the logarithms of doubles, and finds these two roots sooner.
template <class V>
GRIDSTRIDE_FUNCTION V root(V x, double p) {
#if defined(GRIDSTRIDE_DEVICE_PASS)
  if constexpr (std::same_as<V, double>) {
    if (p == 3) return std::cbrt(x);
    if (p == 4) return std::sqrt(std::sqrt(x));
  }
#endif
  return pow(x, V(1 / p));
}
}  // namespace detail

template <class T, int N>
GRIDSTRIDE_FUNCTION Simd<T, N> exp2(Simd<T, N> x) {
  return lanewise([](T lane) { return gridstride::exp2(lane); }, x);
}

template <class T, int N>
GRIDSTRIDE_FUNCTION Simd<T, N> log2(Simd<T, N> x) {
  return lanewise([](T lane) { return gridstride::log2(lane); }, x);
}

namespace detail {
template <class V>
GRIDSTRIDE_COLD_FUNCTION V pow_out_of_line(V x, V p) {
  return gridstride::exp2(p * gridstride::log2(x));
}
}  // namespace detail

template <class T, int N>
GRIDSTRIDE_FUNCTION Simd<T, N> pow(Simd<T, N> x, Simd<T, N> p) {
#if defined(GRIDSTRIDE_DEVICE_PASS)
  return gridstride::exp2(p * gridstride::log2(x));
#else
  return detail::pow_out_of_line(x, p);  // Once, not for each vector of a micro-tile.
#endif
}

}  // namespace gridstride
