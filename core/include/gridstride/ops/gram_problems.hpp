// Products over a long inner dimension, out = beta out + alpha a' diag(weights) b, and the moments built on them.
#pragma once

#include <gridstride/ops/gate.hpp>
#include <gridstride/ops/rows_problems.hpp>

namespace gridstride::detail {

/// The means of a matrix's columns, measured from its first row, so that a constant column's is exact.
template <class T>
struct ColumnMeans {
  Line<const T> origins = {};
  const MeanOffset::Result* offsets = nullptr;

  GRIDSTRIDE_FUNCTION bool known() const { return offsets != nullptr; }
  GRIDSTRIDE_FUNCTION PreciseMean operator[](Index column) const {
    return precise_sum(origins[column], offsets[column].offset);
  }
};

/// Rows are observations.
template <class T>
struct GramOperands {
  Matrix<const T> a;
  Matrix<const T> b;
  bool symmetric;              // b is a, so one triangle is computed.
  Line<const T> weights = {};  // One for each row, or null.
  ColumnMeans<T> centre = {};  // If known, and symmetric, its high part is subtracted from each row.
  Gate gate = {};
};

template <class Out>
struct GramResult {
  Matrix<Out> out;
  double alpha;
  double beta;
};

/// The kernels can sum the centred columns of so many floats on the way to a result in double.
inline constexpr Index most_summed_columns = 64;
template <class T, class Out>
inline constexpr bool sums_columns = std::same_as<T, float>&& std::same_as<Out, double>;

/// What a kernel that finishes its own tiles in double makes of centred products, ahead of `alpha`.
struct TileStatistic {
  const double* lows = nullptr;    // Of the means, times the root of the count. If there, the products become scatter.
  const double* scales = nullptr;  // One over each spread. If there too, they become correlations.
  Matrix<float> singles = {};      // If there, it stands in for the result's data.
};

/// The portable kernel multiplies in the type of `out`.
template <class T, class Out>
struct GramProblem {
  GramOperands<T> operands;
  Matrix<Out> out;
  double alpha;
  double beta;
  double* centred_sums = nullptr;  // One for each column, if they are wanted.
  TileStatistic statistic = {};

  GRIDSTRIDE_FUNCTION GramResult<Out> result() const { return {out, alpha, beta}; }
};

/// The count, the column means and the scatter matrix (the sum of the centred rows' outer products) of some rows.
struct MomentsData {
  Index count;
  Index columns;
  PreciseMean* mean;
  double* scatter;
};

/// Adds rows to `state`, whose count the caller then raises.
template <class T>
struct AddRowsProblem {
  MomentsData state;
  Matrix<const T> rows;
};

struct MergeMomentsProblem {
  MomentsData state;
  MomentsData other;
};

enum class Statistic { mean, scatter, covariance, correlation };

/// A mean is a matrix of one row.
template <class Out>
struct ReadMomentsProblem {
  MomentsData state;
  Statistic statistic;
  int ddof;
  Matrix<Out> out;
};

/// The same of rows that are seen at once, which needs no state.
template <class T, class Out>
struct StatisticProblem {
  Matrix<const T> rows;
  Statistic statistic;
  int ddof;
  Matrix<Out> out;
};

#define GRIDSTRIDE_GRAM_PROBLEMS(X) \
  X(GramProblem<float, float>) X(GramProblem<float, double>) X(GramProblem<double, double>)
#define GRIDSTRIDE_MOMENTS_PROBLEMS_OF(X, T) X(AddRowsProblem<T>) X(ReadMomentsProblem<T>) X(StatisticProblem<float, T>)
#define GRIDSTRIDE_MOMENTS_PROBLEMS(X) \
  X(MergeMomentsProblem)               \
  X(StatisticProblem<double, double>) GRIDSTRIDE_MOMENTS_PROBLEMS_OF(X, float) GRIDSTRIDE_MOMENTS_PROBLEMS_OF(X, double)

GRIDSTRIDE_GRAM_PROBLEMS(GRIDSTRIDE_MARK_PRECOMPILED)
GRIDSTRIDE_MOMENTS_PROBLEMS(GRIDSTRIDE_MARK_PRECOMPILED)

}  // namespace gridstride::detail
