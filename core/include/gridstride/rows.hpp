// One result for each row or column of a matrix.
#pragma once

#include <gridstride/metrics.hpp>

namespace gridstride {

/// out(r) = the distance between row r of a and row r of b, or b itself if that is a vector.
template <class Exec, MatrixFor<Exec> A, ViewFor<Exec> B, OutputFor<Exec> Out, class Op>
requires(Holding<B, 2, ValueOf<A>> || Holding<B, 1, ValueOf<A>>) &&
    (Out::rank() == 1) void row_distance(Context<Exec>& context, const A& a, const B& b, const Out& out,
                                         const Op& metric, const Plan& plan = {}) {
  using namespace detail;  // NOLINT(google-build-using-namespace)
  const Call<Exec> call{"row_distance", context, plan};
  const auto left = input_of(a);
  auto right = input_of(b);
  if constexpr (B::rank() == 2) {
    require_shape(call.name, argument("b", b), {left.rows, left.columns}, {argument("a", a)});
  } else {
    require_shape(call.name, argument("b", b), {left.columns}, {argument("a", a)});
    right = {right.data, left.rows, left.columns, 0, right.row_stride};
  }
  require_shape(call.name, argument("out", out), {left.rows}, {argument("a", a)});
  require_apart(call.name, argument("out", out), {argument("a", a), argument("b", b)});
  using T = ValueOf<A>;
  using Plain = typename Unweighted<Op>::type;
  static_assert(Metric<Plain, T>, GRIDSTRIDE_PAIR_OPERATION_HELP);
  if constexpr (Metric<Plain, T>) {
    static_assert(std::same_as<ValueOf<Out>, ResultOf<Plain, T>>, "gridstride: out must have the metric's result type");
    with_metric<T>(call, metric, argument("a", a), argument("out", out), [&]<class Runs>(const Runs& op) {
      run(call, RowPairsProblem<Runs, T>{Fold<Runs, T>(op), left, right, line_of(out)});
    });
  }
}

/// Reduces over one axis, as NumPy does: axis 0 gives a result for each column, axis 1 for each row.
template <class Exec, MatrixFor<Exec> A, OutputFor<Exec> Out, Reduction<ValueOf<A>> Op>
requires Holding<Out, 1, ResultOf<Op, ValueOf<A>>>
void reduce_axis(Context<Exec>& context, const A& a, int axis, const Out& out, const Op& op, const Plan& plan = {}) {
  using namespace detail;  // NOLINT(google-build-using-namespace)
  const Call<Exec> call{"reduce_axis", context, plan};
  if (axis != 0 && axis != 1) throw Error(call.name, "axis is " + std::to_string(axis) + " but must be 0 or 1");
  const auto rows = axis == 1 ? input_of(a) : input_of(a).transposed();
  require_shape(call.name, argument("out", out), {rows.rows}, {argument("a", a)});
  require_apart(call.name, argument("out", out), {argument("a", a)});
  run(call, RowsProblem<Op, ValueOf<A>, 1>{Fold<Op, ValueOf<A>>(op), rows, rows, line_of(out)});
}

}  // namespace gridstride
