// Products over the built-in semirings, and the shortest paths that rest on them.
#pragma once

#include <gridstride/ops/pairs_problems.hpp>
#include <gridstride/ops/semirings.hpp>

namespace gridstride::detail {

template <class T>
struct ShortestPathsProblem {
  Matrix<const T> weights;
  Matrix<T> distances;
  Matrix<Index> predecessors;  // Null if they are not wanted.
};

/// Throws Error if the distances show a negative cycle or a NaN weight.
template <class T>
struct CheckPathsProblem {
  Matrix<const T> distances;
};

#define GRIDSTRIDE_SEMIRINGS_OF(X, Problem, T) X(Problem<MinPlus, T>) X(Problem<MaxPlus, T>) X(Problem<MaxMin, T>)
#define GRIDSTRIDE_SEMIRINGS(X, Problem)     \
  GRIDSTRIDE_SEMIRINGS_OF(X, Problem, float) \
  GRIDSTRIDE_SEMIRINGS_OF(X, Problem, double) GRIDSTRIDE_SEMIRINGS_OF(X, Problem, std::int32_t)
#define GRIDSTRIDE_SEMIRING_PROBLEMS(X) GRIDSTRIDE_SEMIRINGS(X, ProductProblem)
#define GRIDSTRIDE_SEMIRING_BLENDS(X) GRIDSTRIDE_SEMIRINGS(X, BlendProblem)
#define GRIDSTRIDE_SEMIRING_ROWS(X) GRIDSTRIDE_SEMIRINGS(X, RowPairsProblem)
#define GRIDSTRIDE_PATH_PRODUCTS(X) X(ProductProblem<PathSum, float>) X(ProductProblem<PathSum, double>)
#define GRIDSTRIDE_PATH_PROBLEMS(X) \
  X(ShortestPathsProblem<float>)    \
  X(ShortestPathsProblem<double>) X(CheckPathsProblem<float>) X(CheckPathsProblem<double>)

GRIDSTRIDE_SEMIRING_PROBLEMS(GRIDSTRIDE_MARK_PRECOMPILED)
GRIDSTRIDE_SEMIRING_BLENDS(GRIDSTRIDE_MARK_PRECOMPILED)
GRIDSTRIDE_SEMIRING_ROWS(GRIDSTRIDE_MARK_PRECOMPILED)
GRIDSTRIDE_PATH_PRODUCTS(GRIDSTRIDE_MARK_PRECOMPILED)
GRIDSTRIDE_PATH_PROBLEMS(GRIDSTRIDE_MARK_PRECOMPILED)

}  // namespace gridstride::detail
