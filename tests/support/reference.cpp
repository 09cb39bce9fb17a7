#include "support/reference.hpp"

#include <algorithm>
#include <cmath>

namespace suite {
namespace {

bool agrees(Type type, Real actual, Bounded expected) {
  if (std::isnan(expected.value)) return std::isnan(actual);
  if (actual == expected.value) return true;
  if (std::isfinite(expected.value) && std::abs(actual - expected.value) <= expected.allowed) return true;
  return !is_integer(type) && actual == rounded(type, expected.value);
}

// A sum's error is measured against the sum of its terms' sizes, since the terms may cancel.
template <class F>
Bounded sum_of(Index count, Real relative_error, const F& term_at) {
  Real sum = 0;
  Real size = 0;
  for (Index i = 0; i < count; ++i) {
    const Real term = term_at(i);
    sum += term;
    size += std::abs(term);
  }
  return {sum, relative_error * size};
}

Bounded divided(Bounded sum, Index count) {
  if (count <= 0) return {not_a_number};
  return {sum.value / count, sum.allowed / count};
}

Bounded sum(const Array& a) {
  return sum_of(a.size(), promised_error(a.type), [&](Index i) { return a.values[i]; });
}

Bounded variance(const Array& a, Index ddof) {
  // Moving to the first element is exact for nearby values, so the mean loses nothing to their distance from 0.
  const auto moved = [&](Index i) { return a.values[i] - a.values[0]; };
  const Real mean = divided(sum_of(a.size(), 0, moved), a.size()).value;
  const auto square = [&](Index i) { return (moved(i) - mean) * (moved(i) - mean); };
  return divided(sum_of(a.size(), promised_error(a.type), square), a.size() - ddof);
}

Bounded norm(const Array& a) {
  const Real value = std::sqrt(reference::dot(a, a).value);
  return {value, promised_error(a.type) * value};
}

// The first position of the best value that is not NaN, or else of a NaN.
Index best_position(const Array& a, bool greatest) {
  const auto ranks_before = [&](Real x, Real y) {
    return !std::isnan(x) && (std::isnan(y) || (greatest ? x > y : x < y));
  };
  return a.values.empty() ? -1 : std::min_element(a.values.begin(), a.values.end(), ranks_before) - a.values.begin();
}

Real best_value(const Array& a, bool greatest) {
  if (!a.values.empty()) return a.values[best_position(a, greatest)];
  if (is_integer(a.type)) return greatest ? lowest(a.type) : highest(a.type);
  return greatest ? -infinity : infinity;
}

bool has_nan(const Array& a) {
  return std::any_of(a.values.begin(), a.values.end(), [](Real x) { return std::isnan(x); });
}

}  // namespace

Expected exactly(const std::vector<Real>& values) {
  Expected expected(values.size());
  std::transform(values.begin(), values.end(), expected.begin(), [](Real value) { return Bounded{value}; });
  return expected;
}

testing::AssertionResult matches(const Array& actual, const Expected& expected) {
  if (actual.values.size() != expected.size()) {
    return testing::AssertionFailure() << actual.size() << " values, not " << expected.size();
  }
  Index wrong = 0;
  Index first = 0;
  for (Index i = 0; i < actual.size(); ++i) {
    if (!agrees(actual.type, actual.values[i], expected[i]) && wrong++ == 0) first = i;
  }
  if (wrong == 0) return testing::AssertionSuccess();
  return testing::AssertionFailure() << wrong << " wrong in " << name_of(actual.shape) << "; position " << first
                                     << " is " << actual.values[first] << ", not " << expected[first].value
                                     << " within " << expected[first].allowed;
}

testing::AssertionResult matches(Type type, Real actual, Bounded expected) {
  return matches(Array{type, {}, {actual}}, Expected{expected});
}

testing::AssertionResult is_symmetric(const Array& matrix) {
  return matches(matrix, exactly(transposed(matrix).values));
}

Real promised_error(Type type) {
  if (is_integer(type)) return 0;
  return type == Type::f32 ? 2e-6L : 1e-12L;
}

namespace reference {

Bounded reduce(const Array& a, Reduction reduction) {
  switch (reduction) {
    case Reduction::sum:
      return sum(a);
    case Reduction::min:
    case Reduction::max:
      return {has_nan(a) ? not_a_number : best_value(a, reduction == Reduction::max)};
    case Reduction::argmin:
    case Reduction::argmax:
      return {best_value(a, reduction == Reduction::argmax)};
    case Reduction::mean:
      return divided(sum(a), a.size());
    case Reduction::variance:
      return variance(a, 0);
    case Reduction::sample_variance:
      return variance(a, 1);
    case Reduction::norm:
      break;
  }
  return norm(a);
}

Index locate(const Array& a, Reduction reduction) {
  return locates(reduction) ? best_position(a, reduction == Reduction::argmax) : -1;
}

Bounded dot(const Array& a, const Array& b) {
  return sum_of(a.size(), promised_error(a.type), [&](Index i) { return a.values[i] * b.values[i]; });
}

Expected per_row(const Array& matrix, const std::function<Bounded(const Array&)>& reduce_row) {
  const Index columns = matrix.shape[1];
  Array row{matrix.type, {columns}, std::vector<Real>(columns)};
  Expected expected(matrix.shape[0]);
  for (Index i = 0; i < matrix.shape[0]; ++i) {
    std::copy_n(matrix.values.begin() + i * columns, columns, row.values.begin());
    expected[i] = reduce_row(row);
  }
  return expected;
}

Expected reduce_axis(const Array& matrix, int axis, Reduction reduction) {
  return per_row(axis == 0 ? transposed(matrix) : matrix, [&](const Array& row) { return reduce(row, reduction); });
}

Array difference(const Array& a, const Array& b) {
  Array result = a;
  for (Index i = 0; i < a.size(); ++i) result.values[i] -= b.values[i % b.size()];
  return result;
}

Expected row_distance(const Array& a, const Array& b, Metric metric) {
  return per_row(difference(a, b),
                 [&](const Array& row) { return metric == Metric::euclidean ? norm(row) : dot(row, row); });
}

Expected gemm(const Array& a, const Array& b, const Array& c, Scaling scaling) {
  // Ample for plain arithmetic on terms of mixed sign, and far below the error of a reduced-precision product.
  const Real relative_error = 8 * std::ldexp(1.0L, a.type == Type::f32 ? -23 : -52);
  const Index inner = scaling.alpha == 0 ? 0 : a.shape[1];
  const Array b_columns = transposed(b);
  Expected expected;
  expected.reserve(a.shape[0] * b.shape[1]);
  for (Index i = 0; i < a.shape[0]; ++i) {
    for (Index j = 0; j < b.shape[1]; ++j) {
      const Bounded product = sum_of(inner, relative_error, [&](Index k) { return a(i, k) * b_columns(j, k); });
      const Real kept = scaling.beta == 0 ? 0 : scaling.beta * c(i, j);
      expected.push_back({scaling.alpha * product.value + kept,
                          std::abs(scaling.alpha) * product.allowed + relative_error * std::abs(kept)});
    }
  }
  return expected;
}

}  // namespace reference
}  // namespace suite
