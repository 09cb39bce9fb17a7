// What the rows engine is asked to do: out[r] = op over k of (a[r, k]) or of (a[r, k], b[r, k]).
#pragma once

#include <gridstride/base/strided.hpp>

#include <gridstride/ops/precompiled.hpp>
#include <gridstride/ops/reductions.hpp>

namespace gridstride::detail {

template <class Op, class T, int Operands>
struct RowsProblem {
  using Element = T;
  using State = typename Fold<Op, T>::State;
  using Result = typename Fold<Op, T>::Result;

  Fold<Op, T> fold;
  Matrix<const T> a;
  Matrix<const T> b;  // Row stride 0 for one vector; a again if there is one operand.
  Line<Result> out;

  /// Calls f(a) or f(a, b).
  template <class F>
  GRIDSTRIDE_FUNCTION decltype(auto) with_operands(F&& f) const {
    if constexpr (Operands == 1) {
      return f(a);
    } else {
      return f(a, b);
    }
  }
};

template <class Op, class T>
using RowPairsProblem = RowsProblem<Op, T, 2>;

#define GRIDSTRIDE_AXIS_PROBLEMS_OF(X, T) \
  X(RowsProblem<Sum, T, 1>)               \
  X(RowsProblem<Min, T, 1>)               \
  X(RowsProblem<Max, T, 1>)               \
  X(RowsProblem<Mean, T, 1>) X(RowsProblem<Variance, T, 1>) X(RowsProblem<MeanOffset, T, 2>)
#define GRIDSTRIDE_AXIS_PROBLEMS(X) GRIDSTRIDE_AXIS_PROBLEMS_OF(X, float) GRIDSTRIDE_AXIS_PROBLEMS_OF(X, double)

#define GRIDSTRIDE_ROW_DOT_PROBLEMS(X) \
  X(RowsProblem<LargestMagnitude, float, 1>) X(RowPairsProblem<Dot, float>) X(RowPairsProblem<Dot, double>)

GRIDSTRIDE_AXIS_PROBLEMS(GRIDSTRIDE_MARK_PRECOMPILED)
GRIDSTRIDE_ROW_DOT_PROBLEMS(GRIDSTRIDE_MARK_PRECOMPILED)

}  // namespace gridstride::detail
