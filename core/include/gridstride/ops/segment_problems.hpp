// Ragged reductions: out[s, c] = op over the rows r of segment or group s of values[r, c].
#pragma once

#include <gridstride/base/strided.hpp>
#include <gridstride/ops/precompiled.hpp>
#include <gridstride/ops/reductions.hpp>

namespace gridstride::detail {

/// Offsets or labels of 32 or 64 bits. The width is a run-time value, so it does not multiply kernels.
struct Integers {
  enum class Kind { int32, uint32, int64 };
  const void* data;
  Index size;
  Index stride;
  Kind kind;

  /// Calls f with the line of the right type.
  template <class F>
  GRIDSTRIDE_FUNCTION auto visit(const F& f) const {
    if (kind == Kind::int32) return f(Line<const std::int32_t>{static_cast<const std::int32_t*>(data), stride});
    if (kind == Kind::uint32) return f(Line<const std::uint32_t>{static_cast<const std::uint32_t*>(data), stride});
    return f(Line<const Index>{static_cast<const Index*>(data), stride});
  }

  GRIDSTRIDE_FUNCTION Index operator[](Index at) const {
    return visit([at](const auto& line) { return Index{line[at]}; });
  }
};

template <class Op, class T>
struct SegmentsProblem {
  using Element = T;
  using State = typename Fold<Op, T>::State;
  using Result = typename Fold<Op, T>::Result;

  Fold<Op, T> fold;
  Matrix<const T> values;
  Integers offsets;
  Matrix<Result> out;
  const Index* order = nullptr;  // If set, offsets count in this order of the rows.

  GRIDSTRIDE_FUNCTION Index row_at(Index place) const { return order == nullptr ? place : order[place]; }

  /// Whatever the offsets hold, this lies within the values.
  GRIDSTRIDE_FUNCTION Index offset(Index segment) const {
    return gridstride::min(gridstride::max(offsets[segment], Index{0}), values.rows);
  }
};

template <class Op, class T>
struct GroupsProblem {
  using Element = T;
  using State = typename Fold<Op, T>::State;

  Fold<Op, T> fold;
  Matrix<const T> values;
  Integers labels;
  Matrix<typename Fold<Op, T>::Result> out;
  Line<Index> counts;  // Null if they are not wanted.
};

/// Rows in a stable order of their labels, and where each group starts in it. Rows of no group come last.
struct SortLabelsProblem {
  Integers labels;
  Index groups;
  Index* order;
  Index* offsets;
};

/// counts[g] = offsets[g + 1] - offsets[g]
struct CountGroupsProblem {
  const Index* offsets;
  Index groups;
  Line<Index> counts;
};

/// Throws Error unless all lie in [0, most], and, if `ascending`, never decrease.
struct CheckIntegersProblem {
  const char* name;
  Integers integers;
  Index most;
  bool ascending;
};

#define GRIDSTRIDE_RAGGED_PROBLEMS_OF(X, Problem, T) \
  X(Problem<Sum, T>) X(Problem<Min, T>) X(Problem<Max, T>) X(Problem<Mean, T>) X(Problem<Variance, T>)
#define GRIDSTRIDE_RAGGED_PROBLEMS(X, Problem) \
  GRIDSTRIDE_RAGGED_PROBLEMS_OF(X, Problem, float) GRIDSTRIDE_RAGGED_PROBLEMS_OF(X, Problem, double)
#define GRIDSTRIDE_SEGMENT_PROBLEMS(X) GRIDSTRIDE_RAGGED_PROBLEMS(X, SegmentsProblem)
#define GRIDSTRIDE_GROUP_PROBLEMS(X) GRIDSTRIDE_RAGGED_PROBLEMS(X, GroupsProblem)
#define GRIDSTRIDE_LABEL_PROBLEMS(X) X(SortLabelsProblem) X(CountGroupsProblem) X(CheckIntegersProblem)

GRIDSTRIDE_SEGMENT_PROBLEMS(GRIDSTRIDE_MARK_PRECOMPILED)
GRIDSTRIDE_GROUP_PROBLEMS(GRIDSTRIDE_MARK_PRECOMPILED)
GRIDSTRIDE_LABEL_PROBLEMS(GRIDSTRIDE_MARK_PRECOMPILED)

}  // namespace gridstride::detail
