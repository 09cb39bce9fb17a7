// The rows engine's problems for the built-in metrics, and the weights of a weighted one.
#pragma once

#include <gridstride/ops/metrics.hpp>
#include <gridstride/ops/row_frame.hpp>
#include <gridstride/ops/rows_problems.hpp>

namespace gridstride::detail {

/// scales[k] = weights[k] ^ (1 / power), and scales[columns + k] is its base-2 logarithm.
template <class T>
struct ColumnScalesProblem {
  Line<const T> weights;
  Index columns;
  double power;
  double* scales;
};

#define GRIDSTRIDE_ROW_METRICS_OF(X, T) \
  X(RowPairsProblem<SqEuclidean, T>)    \
  X(RowPairsProblem<Euclidean, T>)      \
  X(RowPairsProblem<Cityblock, T>)      \
  X(RowPairsProblem<Chebyshev, T>)      \
  X(RowPairsProblem<Minkowski, T>) X(RowPairsProblem<Canberra, T>) X(RowPairsProblem<Hamming, T>)
#define GRIDSTRIDE_ROW_DISTANCE_PROBLEMS(X) GRIDSTRIDE_ROW_METRICS_OF(X, float) GRIDSTRIDE_ROW_METRICS_OF(X, double)

#define GRIDSTRIDE_ROW_ANGLES_OF(X, T) \
  X(RowPairsProblem<Cosine, T>) X(RowPairsProblem<Correlation, T>) X(RowsProblem<FindRowFrame, T, 1>)
#define GRIDSTRIDE_ROW_ANGLE_PROBLEMS(X) GRIDSTRIDE_ROW_ANGLES_OF(X, float) GRIDSTRIDE_ROW_ANGLES_OF(X, double)

#define GRIDSTRIDE_WEIGHTED_METRICS_OF(X, Problem, T) \
  X(Problem<ScaledColumns<SqEuclidean>, T>)           \
  X(Problem<ScaledColumns<Euclidean>, T>)             \
  X(Problem<ScaledColumns<Cityblock>, T>)             \
  X(Problem<ScaledColumns<Chebyshev>, T>) X(Problem<ScaledColumns<Minkowski>, T>)
#define GRIDSTRIDE_WEIGHTED_ROW_PROBLEMS(X) \
  GRIDSTRIDE_WEIGHTED_METRICS_OF(X, RowPairsProblem, float) GRIDSTRIDE_WEIGHTED_METRICS_OF(X, RowPairsProblem, double)
#define GRIDSTRIDE_COLUMN_SCALES_PROBLEMS(X) X(ColumnScalesProblem<float>) X(ColumnScalesProblem<double>)

GRIDSTRIDE_ROW_DISTANCE_PROBLEMS(GRIDSTRIDE_MARK_PRECOMPILED)
GRIDSTRIDE_ROW_ANGLE_PROBLEMS(GRIDSTRIDE_MARK_PRECOMPILED)
GRIDSTRIDE_WEIGHTED_ROW_PROBLEMS(GRIDSTRIDE_MARK_PRECOMPILED)
GRIDSTRIDE_COLUMN_SCALES_PROBLEMS(GRIDSTRIDE_MARK_PRECOMPILED)

}  // namespace gridstride::detail
