// The built-in distances, with SciPy's names and values. `Dot` is the inner product.
#pragma once

#include <gridstride/base/exponentials.hpp>
#include <gridstride/ops/angles.hpp>
#include <gridstride/ops/reductions.hpp>
#include <gridstride/ops/usual_values.hpp>

namespace gridstride {

struct SqEuclidean : MergeBySum {
  template <class V>
  GRIDSTRIDE_FUNCTION V step(V sum, V a, V b) const {
    return gridstride::fma(a - b, a - b, sum);
  }
  GRIDSTRIDE_FUNCTION detail::ScaledSquares<false> careful() const { return {}; }

  /// Such values are equal, or their difference has a square that is not suspect.
  template <Real T>
  static constexpr detail::UsualValues<T> usual() {
    constexpr T most = sizeof(T) == 4 ? 0x1p45 : 0x1p480;
    return {-most, most, T(sizeof(T) == 4 ? 0x1p-27 : 0x1p-398)};
  }
  template <Real T>
  GRIDSTRIDE_FUNCTION bool suspect(T sum) const {
    return sum < T(sizeof(T) == 4 ? 0x1p-100 : 0x1p-900) || sum == highest<T>;
  }
  GRIDSTRIDE_FUNCTION double power() const { return 2; }
};

struct Euclidean : SqEuclidean {
  template <class V>
  GRIDSTRIDE_FUNCTION V finish(V sum) const {
    return gridstride::sqrt(sum);
  }
  GRIDSTRIDE_FUNCTION detail::ScaledSquares<true> careful() const { return {}; }
};

struct Cityblock : MergeBySum {
  template <class V>
  GRIDSTRIDE_FUNCTION V step(V sum, V a, V b) const {
    return sum + gridstride::abs(a - b);
  }
  GRIDSTRIDE_FUNCTION double power() const { return 1; }
};

struct Chebyshev : MergeByMax {
  template <class V>
  GRIDSTRIDE_FUNCTION V identity() const {
    return V(0);
  }
  template <class V>
  GRIDSTRIDE_FUNCTION V step(V most, V a, V b) const {
    return merge(most, gridstride::abs(a - b));
  }
  GRIDSTRIDE_FUNCTION double power() const { return highest<double>; }

  template <Real T>
  static constexpr detail::UsualValues<T> usual() {
    return {-detail::largest_finite<T>, detail::largest_finite<T>, 0};
  }
  struct Relaxed;
  GRIDSTRIDE_FUNCTION Relaxed relaxed() const;
};

struct Chebyshev::Relaxed : Chebyshev {
  template <class V>
  GRIDSTRIDE_FUNCTION V step(V most, V a, V b) const {
    return detail::relaxed_max(most, gridstride::abs(a - b));
  }
};
GRIDSTRIDE_FUNCTION Chebyshev::Relaxed Chebyshev::relaxed() const { return {}; }

namespace detail {

GRIDSTRIDE_FUNCTION bool is_small_whole(double p) { return p < 8 && p == static_cast<int>(p); }

/// By multiplying, which is many times faster than going through the logarithm.
template <class V>
GRIDSTRIDE_FUNCTION V small_whole_power(V x, double p) {
  const auto bits = static_cast<int>(p);
  const V square = x * x;
  return ((bits & 1) != 0 ? x : V(1)) * ((bits & 2) != 0 ? square : V(1)) * ((bits & 4) != 0 ? square * square : V(1));
}

/// Minkowski's step for a whole p that is known when it is compiled.
template <int P>
struct WholePowerStep {
  template <class V>
  GRIDSTRIDE_FUNCTION V step(V sum, V a, V b) const {
    const V size = gridstride::abs(a - b);
    return gridstride::fma(small_whole_power(size, P - 2), size * size, sum);
  }
};

/// The Minkowski distance as one of the differences times the norm of all over it, which stays in range. That one is
/// the largest, or not far from it.
struct ScaledPowers {
  struct Sum {
    double scale;
    double powers;
    double inverse;  // Of the scale, or infinite where steps cannot use it.
  };
  static constexpr bool costly = true;
  double p;

  template <class V>
  GRIDSTRIDE_FUNCTION Sum identity() const {
    return {0, 0, highest<double>};
  }
  GRIDSTRIDE_FUNCTION Sum step(Sum sum, double a, double b) const {
    const double size = gridstride::abs(a - b);
    // Merging takes a division, which a small power can do without until the scale is left far behind.
    const double ratio = size * sum.inverse;
    if (ratio <= 0x1p64) return {sum.scale, sum.powers + small_whole_power(ratio, p), sum.inverse};
    return merge(sum, {size, 1, is_small_whole(p) ? 1 / size : highest<double>});
  }
  GRIDSTRIDE_FUNCTION Sum merge(Sum x, Sum y) const {
    const Sum high = x.scale < y.scale ? y : x;
    const Sum low = x.scale < y.scale ? x : y;
    // A ratio too small for a double still counts when p is small, so it is taken from the logarithms.
    const double share = is_small_whole(p)
                             ? small_whole_power(low.scale / high.scale, p)
                             : gridstride::exp2(p * (gridstride::log2(low.scale) - gridstride::log2(high.scale)));
    const double scale = gridstride::max(x.scale, y.scale);
    return {scale, high.powers + low.powers * (low.scale == high.scale ? 1 : share), high.inverse};
  }
  GRIDSTRIDE_FUNCTION double finish(Sum sum) const {
    if (sum.scale == 0) return 0;
    const double root = gridstride::pow(sum.powers, 0.5 / p);
    return sum.scale * root * root;
  }
};

}  // namespace detail

/// The p-th root of the sum of the differences' p-th powers, for any p > 0, infinity included.
struct Minkowski {
  double p = 2;

  static constexpr bool costly = true;
  static constexpr bool always_careful = true;

  template <class V>
  GRIDSTRIDE_FUNCTION V identity() const {
    return V(0);
  }
  template <class V>
  GRIDSTRIDE_FUNCTION V step(V sum, V a, V b) const {
    const V size = gridstride::abs(a - b);
    return sum + (detail::is_small_whole(p) ? detail::small_whole_power(size, p) : gridstride::pow(size, V(p)));
  }
  template <class V>
  GRIDSTRIDE_FUNCTION V merge(V x, V y) const {
    return x + y;
  }
  template <class V>
  GRIDSTRIDE_FUNCTION V finish(V sum) const {
    return detail::root(sum, p);
  }

  GRIDSTRIDE_FUNCTION detail::ScaledPowers careful() const { return {p}; }
  /// A power's error grows with its exponent, and for p < 1 the root magnifies it past what a float can afford.
  template <Real T>
  GRIDSTRIDE_FUNCTION bool suspect(T sum) const {
    const T limit = sizeof(T) == 8 ? 900 : p < 1 ? -1 : p < 2 ? 50 : 100;
    return !is_nan(sum) && !(detail::exponent_within(sum, limit) && T(p) < highest<T>);
  }
  GRIDSTRIDE_FUNCTION double power() const { return p; }
};

namespace detail {

/// Calls loop(stepper) with the cheapest thing that has the operation's `step`, so that the usual powers are told apart
/// once. A type derived from Minkowski may have a step of its own.
template <class Op, class Loop>
GRIDSTRIDE_FUNCTION void with_stepper(const Op& op, const Loop& loop) {
  if constexpr (std::same_as<Op, Minkowski>) {
    if (op.p == 3) return loop(WholePowerStep<3>{});
    if (op.p == 4) return loop(WholePowerStep<4>{});
  }
  loop(op);
}

}  // namespace detail

/// The sum of |a - b| / (|a| + |b|), where 0 / 0 counts as 0.
struct Canberra : MergeBySum {
  static constexpr bool costly = true;

  template <class V>
  GRIDSTRIDE_FUNCTION V step(V sum, V a, V b) const {
    // Scaling brings the denominator to the middle of the range, where adding `negligible` changes only a zero.
    constexpr bool single = sizeof(Scalar<V>) == sizeof(float);
    constexpr double up = single ? 0x1p64 : 0x1p512;
    const V negligible(single ? 0x1p-120 : 0x1p-700);
    const V scale = gridstride::select(gridstride::abs(a) + gridstride::abs(b) < V(1), V(up), V(1 / up));
    const V size = gridstride::fma(gridstride::abs(b), scale, gridstride::abs(a * scale)) + negligible;
    return sum + detail::divide_by_normal(gridstride::abs(gridstride::fma(-b, scale, a * scale)), size);
  }
};

/// The share of the columns that differ.
struct Hamming : MergeBySum {
  template <class V>
  GRIDSTRIDE_FUNCTION V step(V count, V a, V b) const {
    return gridstride::select(a != b, count + V(1), count);
  }
  template <class V>
  GRIDSTRIDE_FUNCTION V finish(V count, Index columns) const {
    return count / V(columns);
  }
};

/// A metric of the Minkowski family, whose `power` is p.
template <class Op>
concept Weighable = requires(const Op& op) {
  op.power();
};

namespace detail {

/// The weighted Minkowski distance from the logarithms of its terms, since a weight's p-th root can be out of range
/// itself.
struct WeightedPowers {
  struct Sum {
    double peak;  // The base-2 logarithm of the largest scaled difference.
    double powers;
  };
  static constexpr bool costly = true;
  double p;
  const double* log_scales;

  template <class V>
  GRIDSTRIDE_FUNCTION Sum identity() const {
    return {lowest<double>, 0};
  }
  GRIDSTRIDE_FUNCTION Sum step(Sum sum, double a, double b, Index column) const {
    const bool overflows = gridstride::abs(a - b) == highest<double>;
    const double size = gridstride::log2(gridstride::abs(overflows ? a / 2 - b / 2 : a - b)) + (overflows ? 1 : 0);
    return merge(sum, {size + log_scales[column], 1});
  }
  GRIDSTRIDE_FUNCTION Sum merge(Sum x, Sum y) const {
    const double share = gridstride::exp2(x.peak == y.peak ? 0 : -p * gridstride::abs(x.peak - y.peak));
    return {gridstride::max(x.peak, y.peak),
            x.peak < y.peak ? x.powers * share + y.powers : y.powers * share + x.powers};
  }
  GRIDSTRIDE_FUNCTION double finish(Sum sum) const {
    return gridstride::exp2(sum.peak + gridstride::log2(sum.powers) / p);
  }
};

/// Weighs column k by scaling its difference by scales[k], the p-th root of the weight.
template <class Op, bool Careful = false>
struct ScaledColumns {
  template <class T>
  using Work = Widened<T>;
  static constexpr bool always_careful = std::same_as<Op, Minkowski>;
  static constexpr bool costly = Costly<Op>;
  Op op;
  const double* scales;
  const double* log_scales = nullptr;

  template <class V>
  GRIDSTRIDE_FUNCTION auto identity() const {
    return op.template identity<V>();
  }
  template <class State, class V>
  GRIDSTRIDE_FUNCTION State step(State state, V a, V b, Index column) const {
    const V scale(scales[column]);
    if constexpr (Careful) {
      if (gridstride::abs(a - b) == highest<V>) return op.step(state, (a * V(0.5) - b * V(0.5)) * scale * V(2), V(0));
    }
    return op.step(state, (a - b) * scale, V(0));
  }
  template <class State>
  GRIDSTRIDE_FUNCTION State merge(State x, State y) const {
    return op.merge(x, y);
  }
  template <class State>
  GRIDSTRIDE_FUNCTION auto finish(State state) const {
    return op.finish(state);
  }

  GRIDSTRIDE_FUNCTION auto careful() const {
    if constexpr (std::same_as<Op, Minkowski>) {
      return WeightedPowers{op.p, log_scales};
    } else {
      return ScaledColumns<decltype(safe_form<double>(op)), true>{safe_form<double>(op), scales};
    }
  }
  /// A difference can overflow although its weighted form would not, and a scale need not fit a float.
  template <Real T>
  GRIDSTRIDE_FUNCTION bool suspect(T state) const {
    if constexpr (Suspects<Op, T>) {
      if (op.suspect(state)) return true;
    }
    return op.power() < 1 || !(state < highest<T>);
  }
};

template <class T>
inline constexpr T chord_noise = sizeof(T) == 4 ? 0x1p-22 : 0x1p-43;

/// The cosine distance of rows of unit length.
struct HalfChord : MergeBySum {
  template <class V>
  GRIDSTRIDE_FUNCTION V step(V sum, V a, V b) const {
    return SqEuclidean{}.step(sum, a, b);
  }
  template <class V>
  GRIDSTRIDE_FUNCTION V finish(V sum, Index columns) const {
    // Equal rows of two sets can get lengths that differ in the last bits, since layout decides the order of a sum.
    const V noise(chord_noise<Scalar<V>> * chord_noise<Scalar<V>>);
    return columns == 0 ? V(not_a_number<Scalar<V>>)
                        : gridstride::select(sum < noise, V(0), gridstride::min(sum * V(0.5), V(2)));
  }
};

}  // namespace detail
}  // namespace gridstride
