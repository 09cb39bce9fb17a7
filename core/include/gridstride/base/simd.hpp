// Simd<T, N>: N values that act as one number. A hardware vector on the CPU, N registers of one thread on a GPU.
#pragma once

#include <gridstride/base/math.hpp>
#include <gridstride/base/memory.hpp>

namespace gridstride {
namespace detail {

#if defined(GRIDSTRIDE_DEVICE_PASS)

template <class T, int Bytes>
struct Storage {
  struct alignas(Bytes) type {
    T lane[Bytes / sizeof(T)];
    GRIDSTRIDE_FUNCTION T& operator[](int i) { return lane[i]; }
    GRIDSTRIDE_FUNCTION T operator[](int i) const { return lane[i]; }
  };
};

// Evaluates `expression`, written with GRIDSTRIDE_AT(vector), for all lanes.
#define GRIDSTRIDE_AT(x) (x).lanes[i]
#define GRIDSTRIDE_ALL_LANES(Result, expression)              \
  Result result;                                              \
  GRIDSTRIDE_UNROLL                                           \
  for (int i = 0; i < N; ++i) result.lanes[i] = (expression); \
  return result

#else

// nvcc drops vector_size from a dependent type, hence the list.
template <class T, int Bytes>
struct Storage;
#define GRIDSTRIDE_STORAGE(T, BYTES)                    \
  template <>                                           \
  struct Storage<T, BYTES> {                            \
    using type __attribute__((vector_size(BYTES))) = T; \
  };
#define GRIDSTRIDE_STORAGES(T) GRIDSTRIDE_STORAGE(T, 16) GRIDSTRIDE_STORAGE(T, 32) GRIDSTRIDE_STORAGE(T, 64)
GRIDSTRIDE_STORAGES(float)
GRIDSTRIDE_STORAGES(double)
GRIDSTRIDE_STORAGES(std::int32_t)
GRIDSTRIDE_STORAGES(std::int64_t)
#undef GRIDSTRIDE_STORAGES
#undef GRIDSTRIDE_STORAGE

#define GRIDSTRIDE_AT(x) (x).lanes
#define GRIDSTRIDE_ALL_LANES(Result, expression) \
  Result result;                                 \
  result.lanes = (expression);                   \
  return result

#endif

}  // namespace detail

/// What comparing two Simd values gives; `select` takes it.
template <class T, int N>
struct Mask {
  using Integer = std::conditional_t<sizeof(T) == 4, std::int32_t, std::int64_t>;
  typename detail::Storage<Integer, sizeof(T) * N>::type lanes;

  GRIDSTRIDE_FUNCTION friend Mask operator&&(Mask a, Mask b) {
    GRIDSTRIDE_ALL_LANES(Mask, GRIDSTRIDE_AT(a) & GRIDSTRIDE_AT(b));
  }
  GRIDSTRIDE_FUNCTION friend Mask operator||(Mask a, Mask b) {
    GRIDSTRIDE_ALL_LANES(Mask, GRIDSTRIDE_AT(a) | GRIDSTRIDE_AT(b));
  }
  GRIDSTRIDE_FUNCTION friend Mask operator!(Mask a) { GRIDSTRIDE_ALL_LANES(Mask, GRIDSTRIDE_AT(a) == 0); }
};

template <class T, int N>
struct Simd {
  using Lanes = typename detail::Storage<T, sizeof(T) * N>::type;
  using Truth = Mask<T, N>;
  Lanes lanes;

  Simd() = default;

  /// The same number in every lane.
  template <Number S>
  GRIDSTRIDE_FUNCTION Simd(S scalar) {  // NOLINT(google-explicit-constructor): `2 * x` should read as for scalars.
#if defined(GRIDSTRIDE_DEVICE_PASS)
    GRIDSTRIDE_UNROLL
    for (int i = 0; i < N; ++i) lanes[i] = static_cast<T>(scalar);
#else
    lanes = static_cast<T>(scalar) - Lanes{};
#endif
  }

#define GRIDSTRIDE_ARITHMETIC(op)                                     \
  GRIDSTRIDE_FUNCTION friend Simd operator op(Simd a, Simd b) {       \
    GRIDSTRIDE_ALL_LANES(Simd, GRIDSTRIDE_AT(a) op GRIDSTRIDE_AT(b)); \
  }                                                                   \
  GRIDSTRIDE_FUNCTION Simd& operator op##=(Simd b) { return *this = *this op b; }
#define GRIDSTRIDE_COMPARISON(op)                                      \
  GRIDSTRIDE_FUNCTION friend Truth operator op(Simd a, Simd b) {       \
    GRIDSTRIDE_ALL_LANES(Truth, GRIDSTRIDE_AT(a) op GRIDSTRIDE_AT(b)); \
  }
  // clang-format off
  GRIDSTRIDE_ARITHMETIC(+) GRIDSTRIDE_ARITHMETIC(-) GRIDSTRIDE_ARITHMETIC(*) GRIDSTRIDE_ARITHMETIC(/)
  GRIDSTRIDE_COMPARISON(<) GRIDSTRIDE_COMPARISON(<=) GRIDSTRIDE_COMPARISON(==)
  GRIDSTRIDE_COMPARISON(>) GRIDSTRIDE_COMPARISON(>=) GRIDSTRIDE_COMPARISON(!=)
#undef GRIDSTRIDE_ARITHMETIC
#undef GRIDSTRIDE_COMPARISON

  GRIDSTRIDE_FUNCTION friend Simd operator-(Simd a) { GRIDSTRIDE_ALL_LANES(Simd, -GRIDSTRIDE_AT(a)); }
  // clang-format on
};

namespace detail {
template <class V>
struct ScalarOf {
  using type = V;
};
template <class T, int N>
struct ScalarOf<Simd<T, N>> {
  using type = T;
};
}  // namespace detail

/// The type of one lane of V, which may itself be a scalar.
template <class V>
using Scalar = typename detail::ScalarOf<V>::type;

/// Applies a scalar function to each lane: the way out for what the functions below cannot express.
template <class F, Number T, std::same_as<T>... More>
GRIDSTRIDE_FUNCTION T lanewise(F f, T x, More... more) {
  return f(x, more...);
}

template <class F, class T, int N, std::same_as<Simd<T, N>>... More>
GRIDSTRIDE_FUNCTION Simd<T, N> lanewise(F f, Simd<T, N> x, More... more) {
#if defined(GRIDSTRIDE_DEVICE_PASS)
  for (int i = 0; i < N; ++i) x.lanes[i] = f(T(x.lanes[i]), T(more.lanes[i])...);
  return x;
#else
  // GCC vectorises a loop over arrays, but not always one over a vector's elements.
  using Array = detail::Pack<T, N>;
  Array result;
  [&](const auto&... arrays) __attribute__((always_inline)) {
    GRIDSTRIDE_VECTOR_LOOP
    for (int i = 0; i < N; ++i) result[i] = f(arrays[i]...);
  }
  (detail::load<Array>(&x), detail::load<Array>(&more)...);
  return detail::load<Simd<T, N>>(&result);
#endif
}

template <class T, int N>
GRIDSTRIDE_FUNCTION Simd<T, N> select(Mask<T, N> condition, Simd<T, N> if_true, Simd<T, N> if_false) {
  using V = Simd<T, N>;
  GRIDSTRIDE_ALL_LANES(V, GRIDSTRIDE_AT(condition) ? GRIDSTRIDE_AT(if_true) : GRIDSTRIDE_AT(if_false));
}

template <class T, int N>
GRIDSTRIDE_FUNCTION Mask<T, N> is_nan(Simd<T, N> x) {
  return x != x;  // NOLINT(misc-redundant-expression)
}

template <class T, int N>
GRIDSTRIDE_FUNCTION Simd<T, N> fma(Simd<T, N> a, Simd<T, N> b, Simd<T, N> c) {
  using V = Simd<T, N>;
  GRIDSTRIDE_ALL_LANES(V, GRIDSTRIDE_AT(a) * GRIDSTRIDE_AT(b) + GRIDSTRIDE_AT(c));
}

template <class T, int N>
GRIDSTRIDE_FUNCTION Simd<T, N> sqrt(Simd<T, N> x) {
  return lanewise([](T lane) { return gridstride::sqrt(lane); }, x);
}

template <class T, int N>
GRIDSTRIDE_FUNCTION Simd<T, N> rint(Simd<T, N> x) {
  return lanewise([](T lane) { return gridstride::rint(lane); }, x);
}

template <class T, int N>
GRIDSTRIDE_FUNCTION Simd<T, N> abs(Simd<T, N> x) {
#if defined(GRIDSTRIDE_DEVICE_PASS)
  return lanewise([](T lane) { return gridstride::abs(lane); }, x);
#else
  if constexpr (Real<T>) {
    using Bits = decltype(Mask<T, N>::lanes);
    constexpr auto all_but_sign = highest<typename Mask<T, N>::Integer>;
    x.lanes = (typename Simd<T, N>::Lanes)((Bits)x.lanes & all_but_sign);
    return x;
  } else {
    return select(x < 0, -x, x);
  }
#endif
}

template <class T, int N>
GRIDSTRIDE_FUNCTION Simd<T, N> min(Simd<T, N> a, Simd<T, N> b) {
#if defined(GRIDSTRIDE_DEVICE_PASS)
  return lanewise([](T x, T y) { return gridstride::min(x, y); }, a, b);
#else
  return select(is_nan(a), a, select(a < b, a, b));
#endif
}

template <class T, int N>
GRIDSTRIDE_FUNCTION Simd<T, N> max(Simd<T, N> a, Simd<T, N> b) {
#if defined(GRIDSTRIDE_DEVICE_PASS)
  return lanewise([](T x, T y) { return gridstride::max(x, y); }, a, b);
#else
  return select(is_nan(a), a, select(a > b, a, b));
#endif
}

namespace detail {

/// a / b, where b and its reciprocal are normal, or a is not finite either. A GPU then needs no branch: it corrects the
/// product with the reciprocal by its remainder, so a quotient that the type can hold is exact.
template <class V>
GRIDSTRIDE_FUNCTION V divide_by_normal(V a, V b) {
#if defined(__CUDA_ARCH__)
  const auto estimate = [](Scalar<V> x) {
    if constexpr (std::same_as<Scalar<V>, float>) {
      asm("rcp.approx.ftz.f32 %0, %0;" : "+f"(x));
    } else {
      asm("rcp.approx.ftz.f64 %0, %0;" : "+d"(x));
    }
    return x;
  };
  V inverse = lanewise(estimate, b);
  if constexpr (std::same_as<Scalar<V>, double>)
    inverse = gridstride::fma(gridstride::fma(-b, inverse, V(1)), inverse, inverse);
  const V quotient = a * inverse;
  return gridstride::fma(gridstride::fma(-quotient, b, a), inverse, quotient);
#else
  return a / b;
#endif
}

}  // namespace detail

#undef GRIDSTRIDE_AT
#undef GRIDSTRIDE_ALL_LANES

}  // namespace gridstride
