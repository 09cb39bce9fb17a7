// Products over a long inner dimension, out = beta out + alpha a' diag(weights) b, and the moments built on them.
#pragma once

#include <gridstride/ops/gate.hpp>
#include <gridstride/ops/rows_problems.hpp>

namespace gridstride::detail {

/// Rows are observations.
template <class T>
struct GramOperands {
  Matrix<const T> a;
  Matrix<const T> b;
  bool symmetric;                       // b is a, so one triangle is computed.
  Line<const T> weights = {};           // One for each row, or null.
  const PreciseMean* centre = nullptr;  // Subtracted from each row if symmetric, or null.
  Gate gate = {};
};

/// The portable kernel multiplies in the type of `out`.
template <class T, class Out>
struct GramProblem {
  GramOperands<T> operands;
  Matrix<Out> out;
  double alpha;
  double beta;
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

#define GRIDSTRIDE_GRAM_PROBLEMS(X) \
  X(GramProblem<float, float>) X(GramProblem<float, double>) X(GramProblem<double, double>)
#define GRIDSTRIDE_MOMENTS_PROBLEMS(X) \
  X(AddRowsProblem<float>)             \
  X(AddRowsProblem<double>) X(MergeMomentsProblem) X(ReadMomentsProblem<float>) X(ReadMomentsProblem<double>)

GRIDSTRIDE_GRAM_PROBLEMS(GRIDSTRIDE_MARK_PRECOMPILED)
GRIDSTRIDE_MOMENTS_PROBLEMS(GRIDSTRIDE_MARK_PRECOMPILED)

}  // namespace gridstride::detail
