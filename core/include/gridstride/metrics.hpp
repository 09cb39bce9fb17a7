// Weighted metrics, and how a call turns the metric it was given into the operation that runs.
#pragma once

#include <gridstride/detail/run.hpp>
#include <gridstride/ops/row_metric_problems.hpp>
#include <gridstride/views.hpp>

namespace gridstride {

template <Weighable Op, class View>
struct Weighted {
  Op metric;
  View weights;
};

/// The metric with one weight for each column, as SciPy's `w`. A negative weight gives NaN.
template <Weighable Op, class View>
requires Kokkos::is_view_v<View> &&
    (View::rank() == 1) Weighted<Op, View> weighted(const Op& metric, const View& weights) {
  return {metric, weights};
}

namespace detail {

template <class Op>
struct Unweighted {
  using type = Op;
};
template <class Op, class View>
struct Unweighted<Weighted<Op, View>> {
  using type = Op;
};

/// Calls f with the operation for a metric. `a` gives the columns, and `out` must not overlap any weights.
template <class T, class Exec, class Op, class F>
void with_metric(const Call<Exec>& call, const Op& metric, const Argument& /*a*/, const Argument& /*out*/, const F& f) {
  if constexpr (std::same_as<Op, Minkowski>) {
    if (!(metric.p > 0)) throw Error(call.name, "p is " + std::to_string(metric.p) + " but must be above 0");
    if (metric.p == 1) return f(Cityblock{});
    if (metric.p == 2) return f(Euclidean{});
    if (metric.p == highest<double>) return f(Chebyshev{});
  }
  f(metric);
}

template <class T, class Exec, class Op, class View, class F>
void with_metric(const Call<Exec>& call, const Weighted<Op, View>& given, const Argument& a, const Argument& out,
                 const F& f) {
  static_assert(ViewFor<View, Exec> && Holding<View, 1, T>,
                "gridstride: weights must have the inputs' type and memory space");
  require_shape(call.name, argument("weights", given.weights), {a.extent[1]}, {a});
  require_apart(call.name, out, {argument("weights", given.weights)});
  with_metric<T>(call, given.metric, a, out, [&]<class Plain>(const Plain& metric) {
    const Workspace::Scope scope(call.workspace(), call.name);
    auto* scales = call.workspace().template take<double>(2 * a.extent[1]);
    run(call, ColumnScalesProblem<T>{input_of(given.weights).column(0), a.extent[1], metric.power(), scales});
    f(ScaledColumns<Plain>{metric, scales, scales + a.extent[1]});
  });
}

}  // namespace detail
}  // namespace gridstride
