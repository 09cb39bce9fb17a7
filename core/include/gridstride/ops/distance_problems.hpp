// All-pairs distances: the sinks that store or reduce them, and the problems that the calls pose.
#pragma once

#include <gridstride/ops/neighbour_lists.hpp>
#include <gridstride/ops/pair_reductions.hpp>
#include <gridstride/ops/pairs_problems.hpp>
#include <gridstride/ops/row_metric_problems.hpp>

namespace gridstride::detail {

/// The distance for a total that is not suspect.
template <class Op, class T>
GRIDSTRIDE_FUNCTION T finish_total(const Op& op, T total, Index columns) {
  if constexpr (std::same_as<Op, Euclidean>) {
    return sqrt_of_normal(total);
  } else {
    return static_cast<T>(finish(op, total, columns));
  }
}

/// One distance by the operation's careful form, in double.
template <class Op, class T>
GRIDSTRIDE_FUNCTION T careful_distance(const Op& op, const Line<const T>& a, const Line<const T>& b, Index columns) {
  const Fold<Op, double> careful(op);
  auto state = careful.identity();
  GRIDSTRIDE_ROLLED
  for (Index k = 0; k < columns; ++k) state = careful.step(state, k, a[k], b[k]);
  return static_cast<T>(careful.finish(state, columns));
}

/// The last two compute one triangle of a set's distances to itself. A condensed `out` is one column.
enum class DistanceForm { full, symmetric, condensed };

template <class T>
struct DistanceSink {
  Matrix<T> out;
  DistanceForm form;
};

/// Keeps a state for each row and each of a few groups of column tiles, so memory is linear in the rows.
template <class Reducer, class T>
struct ReduceSink {
  static constexpr bool reduces = true;
  Fold<Reducer, T> fold;
  Line<ResultOf<Reducer, T>> out;
  bool skips_self;
  typename Fold<Reducer, T>::State* states = nullptr;  // Groups x rows; null if one tile spans all columns.
  Index rows = 0;

  template <class F>
  GRIDSTRIDE_FUNCTION void visit(const F& f) const {
    f(*this);
  }
  template <class F>
  void visit_on_host(const F& f) {
    f(*this);
  }
};

/// The built-in reducers and the neighbour search behind one type, so that each metric's kernel is compiled once for
/// all of them.
template <class T>
struct BuiltInReduceSink {
  static constexpr bool reduces = true;
  int chosen;
  ReduceSink<CountWithin, T> count{Fold<CountWithin, T>({0}), {}, false};
  ReduceSink<GaussianSum, T> gaussian{Fold<GaussianSum, T>({}), {}, false};
  ReduceSink<LogSumExp, T> log_sum{Fold<LogSumExp, T>({}), {}, false};
  NeighbourSink<T> neighbours = {};

  explicit BuiltInReduceSink(const ReduceSink<CountWithin, T>& sink) : chosen(0), count(sink) {}
  explicit BuiltInReduceSink(const ReduceSink<GaussianSum, T>& sink) : chosen(1), gaussian(sink) {}
  explicit BuiltInReduceSink(const ReduceSink<LogSumExp, T>& sink) : chosen(2), log_sum(sink) {}
  explicit BuiltInReduceSink(const NeighbourSink<T>& sink) : chosen(3), neighbours(sink) {}

  template <class F>
  GRIDSTRIDE_FUNCTION void visit(const F& f) const {
    chosen == 0 ? f(count) : chosen == 1 ? f(gaussian) : chosen == 2 ? f(log_sum) : f(neighbours);
  }
  template <class F>
  void visit_on_host(const F& f) {
    chosen == 0 ? f(count) : chosen == 1 ? f(gaussian) : chosen == 2 ? f(log_sum) : f(neighbours);
  }
};

template <class Op, class T>
using DistanceProblem = PairsProblem<Op, T, DistanceSink<T>>;
template <class Op, class T>
using BuiltInReduceProblem = PairsProblem<Op, T, BuiltInReduceSink<T>>;

#define GRIDSTRIDE_PAIR_METRICS_OF(X, Problem, T) \
  X(Problem<SqEuclidean, T>)                      \
  X(Problem<Euclidean, T>)                        \
  X(Problem<Cityblock, T>)                        \
  X(Problem<Chebyshev, T>)                        \
  X(Problem<Minkowski, T>) X(Problem<HalfChord, T>) X(Problem<Canberra, T>) X(Problem<Hamming, T>) X(Problem<Dot, T>)
#define GRIDSTRIDE_DISTANCE_PROBLEMS(X) \
  GRIDSTRIDE_PAIR_METRICS_OF(X, DistanceProblem, float) GRIDSTRIDE_PAIR_METRICS_OF(X, DistanceProblem, double)
#define GRIDSTRIDE_WEIGHTED_DISTANCE_PROBLEMS(X) \
  GRIDSTRIDE_WEIGHTED_METRICS_OF(X, DistanceProblem, float) GRIDSTRIDE_WEIGHTED_METRICS_OF(X, DistanceProblem, double)
#define GRIDSTRIDE_PAIR_REDUCE_PROBLEMS(X) \
  GRIDSTRIDE_PAIR_METRICS_OF(X, BuiltInReduceProblem, float) GRIDSTRIDE_PAIR_METRICS_OF(X, BuiltInReduceProblem, double)

GRIDSTRIDE_DISTANCE_PROBLEMS(GRIDSTRIDE_MARK_PRECOMPILED)
GRIDSTRIDE_WEIGHTED_DISTANCE_PROBLEMS(GRIDSTRIDE_MARK_PRECOMPILED)
GRIDSTRIDE_PAIR_REDUCE_PROBLEMS(GRIDSTRIDE_MARK_PRECOMPILED)

}  // namespace gridstride::detail
