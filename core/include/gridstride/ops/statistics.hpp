// Means, covariances and correlations as functions of the moments of some rows, whether kept or fresh.
#pragma once

#include <gridstride/ops/gram_problems.hpp>

namespace gridstride::detail {

/// The moments of rows whose products were summed about the high parts of their means.
template <class T>
struct FreshMoments {
  Index count;
  Index columns;
  ColumnMeans<T> mean;
  const double* products;
};

// Each product pairs i with j first, so that results stay exactly symmetric.

GRIDSTRIDE_FUNCTION double scatter_of(const MomentsData& moments, Index i, Index j) {
  return moments.scatter[i * moments.columns + j];
}

template <class T>
GRIDSTRIDE_FUNCTION double scatter_of(const FreshMoments<T>& moments, Index i, Index j) {
  return moments.products[i * moments.columns + j] -
         double(moments.count) * (moments.mean[i].low * moments.mean[j].low);
}

/// Rounding must not leave a sum of squares below zero.
GRIDSTRIDE_FUNCTION double without_negative_squares(double scatter, Index i, Index j) {
  return i == j && scatter < 0 ? 0 : scatter;
}

/// Nor a correlation outside [-1, 1]. NaN stays.
GRIDSTRIDE_FUNCTION double within_one(double x) { return x > 1 ? 1 : x < -1 ? -1 : x; }

struct NoStatistic {
  double filler;

  GRIDSTRIDE_FUNCTION double operator()(Index /*i*/, Index /*j*/) const { return filler; }
};

template <class Moments>
struct MeanOf {
  Moments moments;

  GRIDSTRIDE_FUNCTION double operator()(Index /*i*/, Index j) const { return moments.mean[j].high; }
};

template <class Moments>
struct ScatterOver {
  Moments moments;
  double divisor;

  GRIDSTRIDE_FUNCTION double operator()(Index i, Index j) const {
    return without_negative_squares(scatter_of(moments, i, j), i, j) / divisor;
  }
};

template <class Moments>
GRIDSTRIDE_FUNCTION double spread_of(const Moments& moments, Index i) {
  return gridstride::sqrt(without_negative_squares(scatter_of(moments, i, i), i, i));
}

template <class Moments>
struct FindSpreads {
  Moments moments;
  double* spreads;

  GRIDSTRIDE_FUNCTION void operator()(Index i) const { spreads[i] = spread_of(moments, i); }
};

template <class Moments>
struct CorrelationOf {
  Moments moments;
  const double* spreads;  // Or null, to find them for each entry.

  GRIDSTRIDE_FUNCTION double operator()(Index i, Index j) const {
    const double spread = spreads == nullptr ? spread_of(moments, i) * spread_of(moments, j) : spreads[i] * spreads[j];
    const double scatter = scatter_of(moments, i, j);
    return within_one((i == j ? spread : scatter) / spread);
  }
};

template <class Out, class Value>
struct WriteEntries {
  Matrix<Out> out;
  Value value;

  GRIDSTRIDE_FUNCTION void operator()(Index i, Index j) const { out(i, j) = static_cast<Out>(value(i, j)); }
};

template <class Out, class Value>
GRIDSTRIDE_FUNCTION WriteEntries<Out, Value> entries_of(const Matrix<Out>& out, const Value& value) {
  return {out, value};
}

}  // namespace gridstride::detail
