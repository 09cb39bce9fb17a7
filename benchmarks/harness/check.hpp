// Building blocks for references. They use none of the library, and work in f64 or wider.
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <limits>
#include <memory>
#include <vector>

#include "harness/operation.hpp"

namespace gridstride::program {

// A right value, and the magnitude that its error is measured against.
struct Expected {
  double value = 0;
  double scale = 0;
};

inline Expected relative_to_itself(double value) { return {value, std::abs(value)}; }

template <std::floating_point T>
inline constexpr double epsilon = std::numeric_limits<T>::epsilon();

// What the library promises of sums and distances.
template <std::floating_point T>
inline constexpr double sum_tolerance = std::same_as<T, float> ? 2e-6 : 1e-12;

// For sums of as many terms as the first input has columns. Rounding errors of random terms mostly cancel. On other
// data they may all add up, as the classical bound has it.
template <std::floating_point T>
double rounding_tolerance(const Problem& problem) {
  const double classical = double(problem.shape(0).columns + 2) * epsilon<T>;
  return problem.is_generated() ? 16 * epsilon<T> : std::min(classical, std::sqrt(epsilon<T>));
}

// A result's element type.
template <class T>
concept ResultEntry = std::floating_point<T> || std::same_as<T, Index>;

// NaN and infinities must match exactly; a mismatch is an infinite error.
template <ResultEntry T>
double relative_error(double got, Expected expected) {
  using Rounded = std::conditional_t<std::same_as<T, float>, float, double>;
  constexpr double wrong = std::numeric_limits<double>::infinity();
  if (std::isnan(expected.value)) return std::isnan(got) ? 0 : wrong;
  if (!std::isfinite(got) || std::isinf(expected.value)) return got == Rounded(expected.value) ? 0 : wrong;
  return std::abs(got - expected.value) / std::max<double>(expected.scale, std::numeric_limits<Rounded>::min());
}

class Total {
 public:
  void add(long double term) {
    sum_ += term;
    magnitude_ += std::abs(term);
  }

  void merge(const Total& other) {
    sum_ += other.sum_;
    magnitude_ += other.magnitude_;
  }

  long double sum() const { return sum_; }

  // In f32, the terms' magnitudes would be so lax a scale for a long sum of mixed signs that terms could go missing
  // unseen. The size that such a sum typically has stands in for them.
  template <std::floating_point T>
  Expected expected(Index terms, double divisor = 1) const {
    const long double typical = magnitude_ / std::sqrt(double(std::max<Index>(terms, 1)));
    const long double scale = std::same_as<T, float> ? std::max(std::abs(sum_), typical) : magnitude_;
    return {double(sum_ / divisor), double(scale / divisor)};
  }

 private:
  long double sum_ = 0;
  long double magnitude_ = 0;
};

// The largest term, or NaN if there is one.
class Largest {
 public:
  void add(double term) { value_ = term > value_ || std::isnan(term) ? term : value_; }
  void merge(const Largest& other) { add(other.value_); }
  double value() const { return value_; }

 private:
  double value_ = -std::numeric_limits<double>::infinity();
};

// Adds term(0) to term(count - 1) to a State, in parallel if they are many.
template <class State, std::invocable<Index> Term>
State fold(Index count, const Term& term) {
  const auto fold_range = [&](Index begin, Index end) {
    State state;
    for (Index i = begin; i < end; ++i) state.add(term(i));
    return state;
  };
  constexpr Index chunk = 1 << 15;
  if (count <= chunk) return fold_range(0, count);

  const Index chunks = (count + chunk - 1) / chunk;
  std::vector<State> parts(chunks);
#pragma omp parallel for schedule(static)
  for (Index part = 0; part < chunks; ++part)
    parts[part] = fold_range(part * chunk, std::min(count, (part + 1) * chunk));
  State state;
  for (const State& part : parts) state.merge(part);
  return state;
}

// Reads an input in the order in which an array of shape `order` lies in memory.
template <std::floating_point T>
class InOrder {
 public:
  InOrder(const Array& array, const Shape& order)
      : reader_(order.layout == Layout::row ? array : array.transposed()),
        line_(order.layout == Layout::row ? order.columns : order.rows),
        same_order_(array.shape.layout == order.layout || order.is_line()) {}

  double operator[](Index position) const {
    return same_order_ ? reader_[position] : reader_(position / line_, position % line_);
  }

 private:
  Reader<T> reader_;
  Index line_;
  bool same_order_;
};

// Checks each entry against expected(its position in memory), which is so cheap that nothing is stored.
template <ResultEntry T, std::invocable<Index> Reference>
Check check_entries(double tolerance, Reference expected) {
  return {tolerance, [=](const Array& output) {
            const Reader<T> got(output);
            const auto error = [&](Index i) { return relative_error<T>(got[i], expected(i)); };
            return std::max(fold<Largest>(output.shape.size(), error).value(), 0.0);
          }};
}

// Checks `count` results that each fold `terms` terms, working each out only once.
template <std::floating_point T, std::invocable<Index> Reference>
Check check_folds(Index count, Index terms, double tolerance, const Reference& expected) {
  if (terms <= 16) return check_entries<T>(tolerance, expected);  // as quick to redo as to store and read back

  const auto stored = std::make_shared<std::vector<Expected>>(count);
  if (count < 128) {  // few folds, each parallel within
    for (Index i = 0; i < count; ++i) (*stored)[i] = expected(i);
  } else {
#pragma omp parallel for schedule(static)
    for (Index i = 0; i < count; ++i) (*stored)[i] = expected(i);
  }
  return check_entries<T>(tolerance, [stored](Index i) { return (*stored)[i]; });
}

// Checks C = A B: every entry of a small product; of a large one, sampled rows and columns and C x for a random x.
Check check_product(const Array& a, const Array& b, double tolerance);

enum class Moment { gram, covariance, correlation };

// Checks V' diag(weights) V or a statistic like it: every entry if that is cheap, else sampled rows and M x for a
// random x. The weights may have no memory.
Check check_moments(Moment moment, const Array& v, const Array& weights);

}  // namespace gridstride::program
