// Distances between all pairs of rows, stored or reduced.
#pragma once

#include <gridstride/detail/frames.hpp>
#include <gridstride/detail/pairs_shape.hpp>
#include <gridstride/metrics.hpp>
#include <gridstride/ops/distance_problems.hpp>

namespace gridstride {
namespace detail {

template <class Op>
concept Angular = std::same_as<Op, Cosine> || std::same_as<Op, Correlation>;

template <class Op, class T>
concept PairMetric = Angular<Op> || PairOperation<typename Unweighted<Op>::type, T>;

/// Calls f(operation, a's frames, b's frames) for the pairs engine, where an angle is a distance between rows of unit
/// length.
template <class Exec, class Op, class T, class F>
void with_pairs_operation(const Call<Exec>& call, const Op& op, const Matrix<const T>& a, const Matrix<const T>& b,
                          bool one_set, const F& f) {
  if constexpr (Angular<Op>) {
    const Workspace::Scope scope(call.workspace(), call.name);
    const auto frames_of = [&](const Matrix<const T>& rows) {
      auto* frames = call.workspace().template take<RowFrame>(rows.rows);
      find_frames(call, rows, Op::centred, frames);
      return frames;
    };
    const RowFrame* a_frames = frames_of(a);
    f(HalfChord{}, a_frames, one_set ? a_frames : frames_of(b));
  } else {
    f(op, nullptr, nullptr);
  }
}

template <class Exec, class Op, class T, class Sink>
void run_pairs(const Call<Exec>& call, const Op& op, const Matrix<const T>& a, const Matrix<const T>& b, bool one_set,
               const Sink& sink) {
  if constexpr (Angular<Op>) {
    if (tiles_find_frames({call.name, call.context.device(), call.plan}, shape_of_pairs<HalfChord>(a, b))) {
      const Workspace::Scope scope(call.workspace(), call.name);
      auto* frames = call.workspace().template take<RowFrame>(a.rows + b.rows);
      run(call, PairsProblem<HalfChord, T, Sink>{{}, a, b, sink, frames, frames + a.rows, {}, {frames, Op::centred}});
      return;
    }
  }
  with_pairs_operation(call, op, a, b, one_set,
                       [&]<class Runs>(const Runs& runs, const RowFrame* a_frames, const RowFrame* b_frames) {
                         run(call, PairsProblem<Runs, T, Sink>{runs, a, b, sink, a_frames, b_frames});
                       });
}

/// The rows engine, once for each row of the smaller set. Only a built-in metric is known to be symmetric.
template <class Exec, class Op, class T>
bool run_by_rows(const Call<Exec>& call, const Op& op, Matrix<const T> a, Matrix<const T> b, Matrix<T> out) {
  if (precompiled<RowPairsProblem<Op, T>> && a.rows < b.rows) {
    std::swap(a, b);
    out = out.transposed();
  }
  const bool chosen = call.plan.strategy == Strategy::automatic && b.rows > 0 && a.rows > 0 &&
                      distances_by_rows(call.context.device(), shape_of_pairs<Op>(a, b));
  if (!chosen && call.plan.strategy != Strategy::rows) return false;
  Plan plan = call.plan;
  plan.strategy = Strategy::automatic;
  for (Index j = 0; j < b.rows; ++j) {
    const Matrix<const T> vector{b.row(j).data, a.rows, a.columns, 0, b.column_stride};
    run(call.with(plan), RowPairsProblem<Op, T>{Fold<Op, T>(op), a, vector, out.column(j)});
  }
  call.context.state().last_plan.strategy = Strategy::rows;
  return true;
}

template <class Exec, class A, class B, class Out, class Op>
void run_distances(const Call<Exec>& call, const A& a, const B& b, const Out& out, const Op& metric,
                   DistanceForm form) {
  using T = ValueOf<A>;
  static_assert(PairMetric<Op, T>, GRIDSTRIDE_PAIR_OPERATION_HELP);
  if constexpr (PairMetric<Op, T>) {
    require_apart(call.name, argument("out", out), {argument("a", a), argument("b", b)});
    with_metric<T>(call, metric, argument("a", a), argument("out", out), [&](const auto& op) {
      if (form == DistanceForm::full && run_by_rows(call, op, input_of(a), input_of(b), matrix_of(out))) return;
      run_pairs(call, op, input_of(a), input_of(b), form != DistanceForm::full, DistanceSink<T>{matrix_of(out), form});
    });
  }
}

template <class Exec, class A, class B, class Out, class Op, class Reducer>
void run_pair_reduce(const Call<Exec>& call, const A& a, const B& b, const Out& out, const Op& metric,
                     const Reducer& reducer, bool one_set) {
  using T = ValueOf<A>;
  static_assert(PairMetric<Op, T>, GRIDSTRIDE_PAIR_OPERATION_HELP);
  if constexpr (PairMetric<Op, T>) {
    require_shape(call.name, argument("out", out), {input_of(a).rows}, {argument("a", a)});
    require_apart(call.name, argument("out", out), {argument("a", a), argument("b", b)});
    if constexpr (std::same_as<Reducer, GaussianSum>) {
      // The inverse of a smaller one would overflow.
      if (!(reducer.bandwidth >= std::numeric_limits<T>::min())) {
        throw Error(call.name, "bandwidth is " + std::to_string(reducer.bandwidth) +
                                   " but must be a positive, normal number of the inputs' type");
      }
    }
    const ReduceSink<Reducer, T> sink{Fold<Reducer, T>(reducer), line_of(out), one_set};
    with_metric<T>(call, metric, argument("a", a), argument("out", out), [&](const auto& op) {
      if constexpr (std::is_constructible_v<BuiltInReduceSink<T>, ReduceSink<Reducer, T>>) {
        run_pairs(call, op, input_of(a), input_of(b), one_set, BuiltInReduceSink<T>(sink));
      } else {
        run_pairs(call, op, input_of(a), input_of(b), one_set, sink);
      }
    });
  }
}

template <class A, class B>
void require_same_columns(const char* call, const A& a, const B& b) {
  require_shape(call, argument("b", b), {input_of(b).rows, input_of(a).columns}, {argument("a", a)});
}

}  // namespace detail

/// out(i, j) = the distance between row i of a and row j of b.
template <class Exec, MatrixFor<Exec> A, MatrixFor<Exec> B, OutputFor<Exec> Out, class Op>
requires Real<ValueOf<A>> && Holding<B, 2, ValueOf<A>> && Holding<Out, 2, ValueOf<A>> &&
    (!std::same_as<Op, Plan>)void pairwise_distance(Context<Exec>& context, const A& a, const B& b, const Out& out,
                                                    const Op& metric, const Plan& plan = {}) {
  using detail::argument;
  const detail::Call<Exec> call{"pairwise_distance", context, plan};
  detail::require_same_columns(call.name, a, b);
  const Index rows = detail::input_of(a).rows;
  const Index columns = detail::input_of(b).rows;
  detail::require_shape(call.name, argument("out", out), {rows, columns}, {argument("a", a), argument("b", b)});
  detail::run_distances(call, a, b, out, metric, detail::DistanceForm::full);
}

/// The distances among the rows of a, each computed once, so the metric must be symmetric. `out` is square, or it is a
/// vector of the pairs (0, 1), (0, 2), ..., (1, 2), ..., as SciPy's pdist gives them.
template <class Exec, MatrixFor<Exec> A, OutputFor<Exec> Out, class Op>
requires Real<ValueOf<A>> &&
    (Holding<Out, 2, ValueOf<A>> || Holding<Out, 1, ValueOf<A>>)&&(!Kokkos::is_view_v<Op>)void pairwise_distance(
        Context<Exec>& context, const A& a, const Out& out, const Op& metric, const Plan& plan = {}) {
  using detail::argument;
  const detail::Call<Exec> call{"pairwise_distance", context, plan};
  const Index size = detail::input_of(a).rows;
  if constexpr (Out::rank() == 2) {
    detail::require_shape(call.name, argument("out", out), {size, size}, {argument("a", a)});
  } else {
    detail::require_shape(call.name, argument("out", out), {size * (size - 1) / 2}, {argument("a", a)});
  }
  detail::run_distances(call, a, a, out, metric,
                        Out::rank() == 2 ? detail::DistanceForm::symmetric : detail::DistanceForm::condensed);
}

/// out(i) = the reduction of the distances from row i of a to all rows j of b; a step's position is j.
template <class Exec, MatrixFor<Exec> A, MatrixFor<Exec> B, OutputFor<Exec> Out, class Op,
          Reduction<ValueOf<A>> Reducer>
requires Real<ValueOf<A>> && Holding<B, 2, ValueOf<A>> && Holding<Out, 1, ResultOf<Reducer, ValueOf<A>>>
void pairwise_reduce(Context<Exec>& context, const A& a, const B& b, const Out& out, const Op& metric,
                     const Reducer& reducer, const Plan& plan = {}) {
  const detail::Call<Exec> call{"pairwise_reduce", context, plan};
  detail::require_same_columns(call.name, a, b);
  detail::run_pair_reduce(call, a, b, out, metric, reducer, false);
}

/// The same over all the other rows of a.
template <class Exec, MatrixFor<Exec> A, OutputFor<Exec> Out, class Op, Reduction<ValueOf<A>> Reducer>
requires Real<ValueOf<A>> && Holding<Out, 1, ResultOf<Reducer, ValueOf<A>>>
void pairwise_reduce(Context<Exec>& context, const A& a, const Out& out, const Op& metric, const Reducer& reducer,
                     const Plan& plan = {}) {
  detail::run_pair_reduce<Exec>({"pairwise_reduce", context, plan}, a, a, out, metric, reducer, true);
}

}  // namespace gridstride
