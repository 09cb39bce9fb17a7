// Scalar functions for operations. simd.hpp overloads each for vectors, with the same results.
#pragma once

#include <gridstride/base/config.hpp>

#include <cmath>
#include <concepts>
#include <limits>
#include <type_traits>

namespace gridstride {

template <class T>
concept Number = std::is_arithmetic_v<T>;

template <class T>
concept Real = std::same_as<T, float> || std::same_as<T, double>;

/// The top and bottom of a type's order: its infinities if it has them.
template <Number T>
inline constexpr T highest = std::numeric_limits<T>::has_infinity ? std::numeric_limits<T>::infinity()
                                                                  : std::numeric_limits<T>::max();
template <Number T>
inline constexpr T lowest = std::numeric_limits<T>::has_infinity ? T(-highest<T>) : std::numeric_limits<T>::min();
template <Real T>
inline constexpr T not_a_number = std::numeric_limits<T>::quiet_NaN();

template <Number T>
GRIDSTRIDE_FUNCTION T select(bool condition, T if_true, T if_false) {
  return condition ? if_true : if_false;
}

template <Number T>
GRIDSTRIDE_FUNCTION bool is_nan(T x) {
  return x != x;  // NOLINT(misc-redundant-expression)
}

template <Number T>
GRIDSTRIDE_FUNCTION T abs(T x) {
  if constexpr (std::floating_point<T>) {
    return std::fabs(x);
  } else if constexpr (std::is_signed_v<T>) {
    return x < 0 ? T(-x) : x;
  } else {
    return x;
  }
}

/// NaN if either argument is.
template <Number T>
GRIDSTRIDE_FUNCTION T min(T a, T b) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  if constexpr (std::same_as<T, float>) {
    asm("min.NaN.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
    return a;
  }
#endif
  return ((a < b) | is_nan(a)) ? a : b;
}

/// NaN if either argument is.
template <Number T>
GRIDSTRIDE_FUNCTION T max(T a, T b) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  if constexpr (std::same_as<T, float>) {
    asm("max.NaN.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
    return a;
  }
#endif
  return ((a > b) | is_nan(a)) ? a : b;
}

/// a * b + c, rounded once where the hardware can.
template <Number T>
GRIDSTRIDE_FUNCTION T fma(T a, T b, T c) {
  // Spelled out, or GCC leaves some chains unfused, and two kernels could round the same sum differently.
#if defined(GRIDSTRIDE_DEVICE_PASS) || defined(__FMA__) || defined(__ARM_FEATURE_FMA)
  if constexpr (Real<T>) return std::fma(a, b, c);
#endif
  return a * b + c;
}

template <Real T>
GRIDSTRIDE_FUNCTION T sqrt(T x) {
  return std::sqrt(x);
}

/// The same for zero, NaN and normal, finite x. A GPU then needs no branch: one Newton step on its reciprocal root.
template <Real T>
GRIDSTRIDE_FUNCTION T sqrt_of_normal(T x) {
#if defined(__CUDA_ARCH__)
  if constexpr (std::same_as<T, float>) {
    float inverse = fmaxf(x, 0x1p-126F);
    asm("rsqrt.approx.ftz.f32 %0, %0;" : "+f"(inverse));
    const float root = __fmul_rn(x, inverse);
    return __fmaf_rn(__fmaf_rn(-root, root, x), 0.5F * inverse, root);
  }
#endif
  return std::sqrt(x);
}

/// The nearest whole number, ties to even.
template <Real T>
GRIDSTRIDE_FUNCTION T rint(T x) {
  return std::rint(x);
}

}  // namespace gridstride
