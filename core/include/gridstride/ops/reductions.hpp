// The built-in reductions.
#pragma once

#include <gridstride/base/exponentials.hpp>
#include <gridstride/ops/merges.hpp>
#include <gridstride/ops/scaled_squares.hpp>

namespace gridstride {

/// Integers are summed, and returned, in 64 bits.
struct Sum : MergeBySum {
  template <class T>
  using Work =
      std::conditional_t<std::integral<T>,
                         std::conditional_t<std::is_unsigned_v<T> && sizeof(T) == 8, std::uint64_t, std::int64_t>,
                         detail::Widened<T>>;

  template <class V>
  GRIDSTRIDE_FUNCTION V step(V sum, V x) const {
    return sum + x;
  }
};

/// The inner product.
struct Dot : MergeBySum {
  template <class T>
  using Work = Sum::Work<T>;
  static constexpr bool commutes = true;

  template <class V>
  GRIDSTRIDE_FUNCTION V step(V sum, V a, V b) const {
    return gridstride::fma(a, b, sum);
  }
};

struct Min : MergeByMin {
  template <class V>
  GRIDSTRIDE_FUNCTION V step(V least, V x) const {
    return merge(least, x);
  }
};

struct Max : MergeByMax {
  template <class V>
  GRIDSTRIDE_FUNCTION V step(V most, V x) const {
    return merge(most, x);
  }
};

struct Mean : Sum {
  template <class T>
  using Work = double;

  GRIDSTRIDE_FUNCTION double finish(double sum, Index count) const { return sum / static_cast<double>(count); }
};

/// The Euclidean norm.
struct Norm : MergeBySum {
  template <class T>
  using Work = double;

  GRIDSTRIDE_FUNCTION double step(double sum, double x) const { return sum + x * x; }
  GRIDSTRIDE_FUNCTION double finish(double sum) const { return gridstride::sqrt(sum); }
  GRIDSTRIDE_FUNCTION detail::ScaledSquares<true> careful() const { return {}; }
};

namespace detail {

/// A run's first element may be an outlier, so its origin moves to its mean whenever its length has doubled.
GRIDSTRIDE_FUNCTION bool time_to_recentre(double count) {
  return bits_as<std::uint64_t>(count) << 12 == 0 && count >= 16;
}

/// Sums of deviations from a nearby origin, so that an offset in the data cancels nothing.
struct Deviations {
  double count;
  double origin;
  double sum;
  double squares;

  GRIDSTRIDE_FUNCTION Deviations about(double new_origin) const {
    const double shift = origin - new_origin;
    return {count, new_origin, sum + count * shift, squares + shift * (2 * sum + count * shift)};
  }
};

}  // namespace detail

/// The sum of squared deviations from the mean, over count - ddof; NaN where that is not positive.
struct Variance {
  int ddof = 0;

  using Run = detail::Deviations;
  template <class T>
  using Work = double;

  template <class V>
  GRIDSTRIDE_FUNCTION Run identity() const {
    return {0, 0, 0, 0};
  }

  // A run's first element is its origin: no division for each element, as Welford's update needs.
  GRIDSTRIDE_FUNCTION Run step(Run run, double x) const {
    if (detail::time_to_recentre(run.count)) run = run.about(run.origin + run.sum / run.count);
    const double origin = run.count == 0 ? x : run.origin;
    const double deviation = x - origin;
    return {run.count + 1, origin, run.sum + deviation, run.squares + deviation * deviation};
  }

  // Runs meet at their common mean.
  GRIDSTRIDE_FUNCTION Run merge(Run x, Run y) const {
    if (x.count == 0 || y.count == 0) return x.count == 0 ? y : x;
    const double count = x.count + y.count;
    const double mean = x.origin + (x.sum + y.about(x.origin).sum) / count;
    x = x.about(mean);
    y = y.about(mean);
    return {count, mean, x.sum + y.sum, x.squares + y.squares};
  }

  GRIDSTRIDE_FUNCTION double finish(Run run) const {
    if (run.count <= ddof) return not_a_number<double>;
    return gridstride::max(run.squares - run.sum * (run.sum / run.count), 0.0) / (run.count - ddof);
  }
};

namespace detail {

struct LargestMagnitude : MergeByMax {
  template <class V>
  GRIDSTRIDE_FUNCTION V step(V most, V x) const {
    return merge(most, gridstride::abs(x));
  }
};

/// A mean to twice the precision of a double, so that the difference of two means cancels nothing.
struct PreciseMean {
  double high;
  double low;
};

GRIDSTRIDE_FUNCTION PreciseMean precise_sum(double origin, double offset) {
  const double high = origin + offset;
  return {high, (origin - high) + offset};
}

/// The mean of a row's differences from an origin. It stays a double, whatever the elements are.
struct MeanOffset : MergeBySum {
  struct Result {
    double offset;
  };

  GRIDSTRIDE_FUNCTION double step(double sum, double x, double origin) const { return sum + (x - origin); }
  GRIDSTRIDE_FUNCTION Result finish(double sum, Index count) const { return {sum / static_cast<double>(count)}; }
};

}  // namespace detail

/// An element and where it is; the index is -1 if there was none.
template <class T>
struct Located {
  T value;
  Index index;
};

/// The first smallest or largest element. NaN ranks last.
template <bool Smallest>
struct ArgBest {
  template <class T>
  using Work = T;

  template <class V>
  GRIDSTRIDE_FUNCTION Located<V> identity() const {
    return {Smallest ? highest<V> : lowest<V>, -1};
  }

  template <class V>
  GRIDSTRIDE_FUNCTION Located<V> step(Located<V> best, V x, Index position) const {
    // Nearly every element loses outright.
    if (Smallest ? x > best.value : x < best.value) return best;
    return merge(best, Located<V>{x, position});
  }

  template <class V>
  GRIDSTRIDE_FUNCTION Located<V> merge(Located<V> x, Located<V> y) const {
    if (x.index < 0 || y.index < 0) return x.index < 0 ? y : x;
    if (is_nan(x.value) != is_nan(y.value)) return is_nan(x.value) ? y : x;
    if (x.value < y.value) return Smallest ? x : y;
    if (y.value < x.value) return Smallest ? y : x;
    return x.index < y.index ? x : y;
  }

  template <class V>
  GRIDSTRIDE_FUNCTION Located<V> finish(Located<V> best) const {
    return best;
  }
};

using ArgMin = ArgBest<true>;
using ArgMax = ArgBest<false>;

}  // namespace gridstride
