// How an operation tells the pairs engine where its fast `step` can be trusted. All of these are optional:
//   static UsualValues<T> usual<T>()   the inputs on which nothing can go wrong; packing watches for others
//   relaxed()                          a cheaper operation that agrees with this one on usual inputs
//   bool suspect(T state)              a state that may be wrong, unless all inputs were usual; its entry is
//                                      then computed again, in double, with careful()
#pragma once

#include <gridstride/base/simd.hpp>

namespace gridstride::detail {

template <class T>
struct UsualValues {
  T least;
  T most;
  T tiny;  // Smaller magnitudes are unusual, except zero.

  GRIDSTRIDE_FUNCTION bool contains(T x) const {
    return (x >= least) & (x <= most) & ((x == 0) | (gridstride::abs(x) >= tiny));
  }
};

template <class Op, class T>
concept HasUsual = requires {
  Op::template usual<T>();
};

template <class Member, class Owner>
Owner* owner_of(Member Owner::*member);

/// An inherited one does not count, since a derived type may have a step of its own.
template <class Op>
concept HasRelaxed = std::same_as<decltype(owner_of(&Op::relaxed)), Op*>;

template <class Op, class T>
concept Suspects = requires(const Op& op, T state) {
  op.suspect(state);
};

/// With no usual values to vouch for them, all its totals are checked.
template <class Op, class T>
concept AlwaysSuspects = Suspects<Op, T> && !HasUsual<Op, T>;

template <class T>
inline constexpr T largest_finite = std::numeric_limits<T>::max();

/// One instruction on a CPU, where the NaN rule takes three. A NaN in `x` is passed over. A GPU has an instruction for
/// floats alone: its `fmin` of doubles takes twice as many as comparing does.
template <class V>
GRIDSTRIDE_FUNCTION V relaxed_min(V state, V x) {
#if defined(__CUDA_ARCH__)
  if constexpr (std::same_as<Scalar<V>, float>) return lanewise([](float p, float q) { return fminf(p, q); }, state, x);
#endif
  return gridstride::select(x < state, x, state);
}
template <class V>
GRIDSTRIDE_FUNCTION V relaxed_max(V state, V x) {
#if defined(__CUDA_ARCH__)
  if constexpr (std::same_as<Scalar<V>, float>) return lanewise([](float p, float q) { return fmaxf(p, q); }, state, x);
#endif
  return gridstride::select(x > state, x, state);
}

}  // namespace gridstride::detail
