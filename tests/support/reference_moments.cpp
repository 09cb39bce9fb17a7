#include "support/reference_moments.hpp"

#include <cmath>

namespace suite {

Real promised_gram_error(Type type) { return type == Type::f32 ? 1e-5L : 1e-12L; }

namespace reference {
namespace {

// Moving to the first row is exact for nearby values, so the mean then loses nothing to their distance from 0.
Array centred(const Array& v) {
  if (v.size() == 0) return v;
  const Array moved = difference(v, rows_of(v, {0}));
  Array means{v.type, {v.shape[1]}, {}};
  for (const Bounded& mean : reduce_axis(moved, 0, Reduction::mean)) means.values.push_back(mean.value);
  return difference(moved, means);
}

}  // namespace

Expected gram(const Array& v, const Array& weights, const Array& m, Scaling scaling) {
  const Index width = v.shape[1];
  const Index length = scaling.alpha == 0 ? 0 : v.shape[0];
  Expected expected;
  for (Index i = 0; i < width; ++i) {
    for (Index j = 0; j < width; ++j) {
      Real sum = scaling.beta == 0 ? 0 : scaling.beta * m(i, j);
      Real size = std::abs(sum);
      for (Index k = 0; k < length; ++k) {
        const Real term = scaling.alpha * (weights.values.empty() ? 1 : weights.values[k]) * v(k, i) * v(k, j);
        sum += term;
        size += std::abs(term);
      }
      expected.push_back({sum, promised_gram_error(v.type) * size});
    }
  }
  return expected;
}

Expected statistic(const Array& v, Statistic statistic, int ddof) {
  if (statistic == Statistic::mean) return reduce_axis(v, 0, Reduction::mean);
  const Expected scatter = gram(centred(v));
  const Index width = v.shape[1];
  const Real freedom = v.shape[0] > ddof ? v.shape[0] - ddof : not_a_number;
  Expected expected;
  for (Index i = 0; i < width; ++i) {
    for (Index j = 0; j < width; ++j) {
      // An entry's error is measured against the spreads of its two columns.
      const Real spread = std::sqrt(scatter[i * (width + 1)].value * scatter[j * (width + 1)].value);
      Real divisor = 1;
      if (statistic == Statistic::covariance) divisor = freedom;
      if (statistic == Statistic::correlation) divisor = spread;
      expected.push_back({scatter[i * width + j].value / divisor, promised_gram_error(v.type) * spread / divisor});
    }
  }
  return expected;
}

}  // namespace reference
}  // namespace suite
