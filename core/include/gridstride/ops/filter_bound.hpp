// The error bound of the neighbour filter. docs/neighbours.md derives it.
//
// The filter rounds the centred rows to a' and b' and scores a pair by |b'|^2 - 2 a'.b', which with |a'|^2 estimates
// their squared distance. From a score that k rows reach, this finds the largest that a true neighbour can have.
#pragma once

#include <gridstride/ops/pairs_problems.hpp>

namespace gridstride::detail {

/// At least 1 / (1 - x) for x up to a half, and far cheaper on a GPU.
GRIDSTRIDE_FUNCTION double over_one_less(double x) { return 1 + x * (1 + 2 * x); }

struct FilterBound {
  double rounding;  // |a' - a| <= rounding |a'| + underflow
  double underflow;
  double product;  // The estimate is within product (|a'|^2 + |b'|^2) of |a' - b'|^2.
  double direct;   // The relative error of the direct distances that decide the ranking.

  /// All distances under `tied` rank as equal.
  GRIDSTRIDE_FUNCTION double limit(double score, double query_norm, double tied) const {
    // By the triangle inequality |b'| <= |a'| + |a' - b'|, so every bound can be put in terms of the query alone.
    const double estimate_slack = 3 * product * query_norm;
    const double rounding_slack = 2 * (rounding * gridstride::sqrt(query_norm * (1 + product)) + underflow);
    const double rounded =
        gridstride::sqrt(gridstride::max(score + query_norm + estimate_slack, 0.0) * over_one_less(2 * product));
    const double reached = rounded * (1 + rounding) + rounding_slack;
    const double rival = gridstride::max(reached, tied) * (1 + direct) * over_one_less(direct);
    const double rival_rounded = (rival + rounding_slack) * over_one_less(rounding);
    return rival_rounded * rival_rounded * (1 + 2 * product) + estimate_slack - query_norm;
  }
};

/// Rounded rows beyond this, infinite and NaN ones too, are outside the bound's assumptions.
inline constexpr float largest_norm = 0x1p60F;

template <class T>
struct QueryLimits {
  FilterBound bound;
  T tied;  // Before scaling.
  const T* scale;
  const float* query_norms;
  const int* wild_base;

  /// The limit for a query that k rows score at most `reached` with, or NaN if it needs the direct search.
  GRIDSTRIDE_FUNCTION float operator()(Index query, float reached) const {
    if (*wild_base != 0 || !(query_norms[query] <= largest_norm)) return not_a_number<float>;
    const double exact = bound.limit(reached, query_norms[query], tied * *scale);
    // Rounded up; and finite, because padding scores infinity.
    return static_cast<float>(gridstride::min(exact + gridstride::abs(exact) * 0x1p-23, 0x1p100));
  }
};

/// Roundings along the longest chain of a tiled sum over `columns`, and a few for what comes before and after.
constexpr double chain_roundings(Index columns) {
  const Index roundings = (columns < run_length ? columns : run_length) + columns / run_length + 8;
  return static_cast<double>(roundings);
}

template <Real T>
FilterBound float_filter_bound(Index columns) {
  return {0x1p-22, 0x1p-30, chain_roundings(columns) * 0x1p-24,
          chain_roundings(columns) * std::numeric_limits<T>::epsilon() / 2};
}

/// A tensor-core step over 16 columns truncates 17 terms and their sum, losing at most 21 * 2^-25 of the magnitudes.
/// This allows three times that.
template <Real T>
FilterBound half_filter_bound(Index columns) {
  return {0x1.01p-11, 0x1.01p-25 * std::sqrt(static_cast<double>(columns)) + 0x1p-30,
          static_cast<double>(ceil_div(columns, 16) + 1) * 0x1p-19, float_filter_bound<T>(columns).direct};
}

}  // namespace gridstride::detail
