#include "support/reference_pairs.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace suite {

Real top(Type type) { return is_integer(type) ? highest(type) : infinity; }
Real bottom(Type type) { return is_integer(type) ? lowest(type) : -infinity; }

testing::AssertionResult chains_add_up(const Array& predecessors, const Array& weights, const Expected& distances) {
  const Index n = weights.shape[0];
  const std::vector<Index> before(predecessors.values.begin(), predecessors.values.end());
  for (Index source = 0; source < n; ++source) {
    for (Index target = 0; target < n; ++target) {
      const auto failure = [&] { return testing::AssertionFailure() << "from " << source << " to " << target << ": "; };
      const Bounded distance = distances[source * n + target];
      if (source == target || !std::isfinite(distance.value)) {
        if (before[source * n + target] != -1) return failure() << "there is a predecessor";
        continue;
      }
      Real length = 0;
      for (Index at = target, steps = 0; at != source; ++steps) {
        const Index previous = before[source * n + at];
        if (previous < 0 || previous >= n || steps == n) return failure() << "the chain does not reach the source";
        length += weights(previous, at);
        at = previous;
      }
      if (!(std::abs(length - distance.value) <= distance.allowed))
        return failure() << length << " is not " << distance.value;
    }
  }
  return testing::AssertionSuccess();
}

namespace reference {
namespace {

Real greater(Real x, Real y) { return std::isnan(x) || x > y ? x : y; }
Real lesser(Real x, Real y) { return std::isnan(x) || x < y ? x : y; }

template <class F>
Real sum_over(std::size_t count, const F& term_at) {
  Real sum = 0;
  for (std::size_t k = 0; k < count; ++k) sum += term_at(k);
  return sum;
}

Real inner(Row a, Row b) { return std::inner_product(a.begin(), a.end(), b.begin(), Real{0}); }

Real cosine(Row a, Row b) { return 1 - inner(a, b) / std::sqrt(inner(a, a) * inner(b, b)); }

// Moving to the first element leaves a constant row exactly 0.
std::vector<Real> centred(Row row) {
  const Real mean = sum_over(row.size(), [&](std::size_t k) { return row[k] - row[0]; }) / row.size();
  std::vector<Real> result;
  for (const Real x : row) result.push_back(x - row[0] - mean);
  return result;
}

Real minkowski(Row a, Row b, Row weights, Real p) {
  const auto weight = [&](std::size_t k) { return weights.empty() ? 1 : weights[k]; };
  const auto gap = [&](std::size_t k) { return weight(k) == 0 ? 0 : std::abs(a[k] - b[k]); };
  if (p == 1) return sum_over(a.size(), [&](std::size_t k) { return weight(k) * gap(k); });
  if (p == 2) return std::sqrt(sum_over(a.size(), [&](std::size_t k) { return weight(k) * gap(k) * gap(k); }));
  Real most = 0;
  for (std::size_t k = 0; k < a.size(); ++k) most = greater(most, gap(k));
  if (std::isinf(p) || most == 0 || !std::isfinite(most)) return most;
  // Powers in long double are slow, so they serve only where double's range is too small.
  const auto power = [&](Real x) -> Real {
    return x > 1e-300L ? std::pow(static_cast<double>(x), static_cast<double>(p)) : x == 0 ? 0 : std::pow(x, p);
  };
  return most * std::pow(sum_over(a.size(), [&](std::size_t k) { return weight(k) * power(gap(k) / most); }), 1 / p);
}

Real true_distance(Row a, Row b, const Measure& measure) {
  const auto norm = [&](Real p) { return minkowski(a, b, measure.weight_values, p); };
  const auto sum = [&](const auto& term) {
    return sum_over(a.size(), [&](std::size_t k) { return term(a[k], b[k]); });
  };
  switch (measure.metric) {
    case Metric::sqeuclidean:
      return std::pow(norm(2), 2);
    case Metric::euclidean:
      return norm(2);
    case Metric::cityblock:
      return norm(1);
    case Metric::chebyshev:
      return norm(infinity);
    case Metric::minkowski:
      return norm(measure.parameter);
    case Metric::cosine:
      return cosine(a, b);
    case Metric::correlation:
      return cosine(centred(a), centred(b));
    case Metric::canberra:
      return sum([](Real x, Real y) { return x == 0 && y == 0 ? 0 : std::abs(x - y) / (std::abs(x) + std::abs(y)); });
    case Metric::hamming:
      return sum([](Real x, Real y) { return x == y ? 0 : 1; }) / a.size();
    case Metric::dot:
      return inner(a, b);
    case Metric::periodic:
      break;
  }
  return std::sqrt(sum([&](Real x, Real y) { return std::pow(std::remainder(x - y, Real{measure.parameter}), 2); }));
}

Real reduced(const Expected& distances, Reducer reducer, int shift) {
  const auto at = [&](std::size_t j) { return distances[j].value + shift * distances[j].allowed; };
  const Real parameter = reducer.parameter;
  const std::size_t count = distances.size();
  if (reducer.kind == Reducer::Kind::count_within)
    return sum_over(count, [&](std::size_t j) { return at(j) <= parameter ? 1 : 0; });
  if (reducer.kind == Reducer::Kind::gaussian_sum) {
    return sum_over(count, [&](std::size_t j) {
      // A term peaks at 0, and a dot product may lie on either side of that.
      const Real away = greater(std::abs(distances[j].value) + shift * distances[j].allowed, 0);
      return std::exp(static_cast<double>(-away * away / (2 * parameter * parameter)));
    });
  }
  Real peak = -infinity;
  for (std::size_t j = 0; j < count; ++j) peak = greater(peak, parameter * at(j));
  if (!std::isfinite(peak)) return peak;
  return peak + std::log(sum_over(
                    count, [&](std::size_t j) { return std::exp(static_cast<double>(parameter * at(j) - peak)); }));
}

Real times(Type type, Semiring semiring, Real a, Real b) {
  if (semiring == Semiring::max_min) return lesser(a, b);
  if (semiring == Semiring::max_minus) return a - b;
  if (!is_integer(type)) return a + b;
  const Real absorbing = semiring == Semiring::min_plus ? top(type) : bottom(type);
  return a == absorbing || b == absorbing ? absorbing : std::clamp(a + b, bottom(type), top(type));
}

}  // namespace

Bounded distance(Type type, Row a, Row b, const Measure& measure) {
  const Real value = true_distance(a, b, measure);
  if (!std::isfinite(value)) return {value};
  const Real error = type == Type::f32 ? 2e-5L : 1e-12L;
  if (measure.metric == Metric::dot)
    return {value, error * sum_over(a.size(), [&](std::size_t k) { return std::abs(a[k] * b[k]); })};
  if (std::ranges::equal(a, b)) return {0};
  if (measure.metric == Metric::cosine || measure.metric == Metric::correlation) return {value, error};
  const Real least_step = type == Type::f32 ? 0x1p-149L : 0x1p-1074L;
  return {value, error * value + least_step};
}

Expected distances(const Array& points, const Measure& measure) {
  const Index n = points.shape[0];
  const auto row = [&](Index i) { return Row(points.values).subspan(i * points.shape[1], points.shape[1]); };
  Expected expected(n * n);
  for (Index i = 0; i < n; ++i) {
    for (Index j = i; j < n; ++j)
      expected[i * n + j] = expected[j * n + i] = distance(points.type, row(i), row(j), measure);
  }
  return expected;
}

Bounded reduce_distances(Type type, const Expected& distances, Reducer reducer) {
  const Real nearer = reduced(distances, reducer, -1);
  const Real farther = reduced(distances, reducer, 1);
  if (!std::isfinite(nearer)) return {nearer};
  const Real middle = (nearer + farther) / 2;
  const Real least_normal = type == Type::f32 ? 0x1p-126L : 0x1p-1022L;
  Real own_error = 0;
  if (reducer.kind == Reducer::Kind::gaussian_sum)
    own_error = promised_error(type) * middle + least_normal * distances.size();
  if (reducer.kind == Reducer::Kind::log_sum_exp) own_error = promised_error(type) * (1 + std::abs(middle));
  return {middle, std::abs(nearer - farther) / 2 + own_error};
}

Expected semiring_gemm(const Array& a, const Array& b, const Array& c, Semiring semiring) {
  const bool least = semiring == Semiring::min_plus;
  const Real identity = least ? top(a.type) : bottom(a.type);
  Expected expected;
  for (Index i = 0; i < a.shape[0]; ++i) {
    for (Index j = 0; j < b.shape[1]; ++j) {
      Real best = c.values.empty() ? identity : c(i, j);
      for (Index k = 0; k < a.shape[1] && !std::isnan(best); ++k) {
        const Real term = times(a.type, semiring, a(i, k), b(k, j));
        best = least ? lesser(best, term) : greater(best, term);
      }
      expected.push_back({best});
    }
  }
  return expected;
}

Array shortest_paths(const Array& weights) {
  struct Edge {
    Index from, to;
    double weight;
  };
  constexpr double far = std::numeric_limits<double>::infinity();
  const Index n = weights.shape[0];
  std::vector<Edge> edges;
  for (Index i = 0; i < weights.size(); ++i) {
    if (static_cast<double>(weights.values[i]) < far)
      edges.push_back({i / n, i % n, static_cast<double>(weights.values[i])});
  }
  Array result{Type::f64, weights.shape, {}};
  for (Index source = 0; source < n; ++source) {
    std::vector<double> length(n, far);
    length[source] = 0;
    bool changed = true;
    for (Index round = 0; changed; ++round) {
      changed = false;
      for (const Edge& edge : edges) {
        const double offered = length[edge.from] + edge.weight;
        if (!(offered < length[edge.to])) continue;
        // What still improves after n rounds lies beyond a negative cycle.
        length[edge.to] = round < n ? offered : -far;
        changed = true;
      }
    }
    result.values.insert(result.values.end(), length.begin(), length.end());
  }
  return result;
}

}  // namespace reference
}  // namespace suite
