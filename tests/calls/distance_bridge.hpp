// The library's distance calls on operands, for any one metric. The files that include this share out the metrics.
#pragma once

#include <gridstride/pairwise.hpp>
#include <gridstride/rows.hpp>

#include "calls/distance_calls.hpp"
#include "support/kokkos_bridge.hpp"

namespace suite::call {

struct DistanceArguments {
  const Operand& a;
  const SecondSet& b;
  const Operand& out;
  Plan plan;
};

template <class T, class Exec, class Op>
void measure_rows(gridstride::Context<Exec>& context, const DistanceArguments& x, const Op& metric) {
  const auto a = view<T**>(context, x.a);
  const auto out = view<T*>(context, x.out);
  if (x.b->shape.size() == 1) {
    gridstride::row_distance(context, a, view<T*>(context, *x.b), out, metric, x.plan);
  } else {
    gridstride::row_distance(context, a, view<T**>(context, *x.b), out, metric, x.plan);
  }
}

template <class T, class Exec, class Op>
void measure_pairs(gridstride::Context<Exec>& context, const DistanceArguments& x, const Op& metric) {
  const auto a = view<T**>(context, x.a);
  if (x.b) {
    gridstride::pairwise_distance(context, a, view<T**>(context, *x.b), view<T**>(context, x.out), metric, x.plan);
  } else if (x.out.shape.size() == 2) {
    gridstride::pairwise_distance(context, a, view<T**>(context, x.out), metric, x.plan);
  } else {
    gridstride::pairwise_distance(context, a, view<T*>(context, x.out), metric, x.plan);
  }
}

template <class T, class Exec, class Out, class Op, class Reduce>
void reduce_pairs_into(gridstride::Context<Exec>& context, const DistanceArguments& x, const Out& out, const Op& metric,
                       const Reduce& reducer) {
  const auto a = view<T**>(context, x.a);
  if (x.b) {
    gridstride::pairwise_reduce(context, a, view<T**>(context, *x.b), out, metric, reducer, x.plan);
  } else {
    gridstride::pairwise_reduce(context, a, out, metric, reducer, x.plan);
  }
}

template <class T, class Exec, class Op>
void reduce_pairs(gridstride::Context<Exec>& context, const DistanceArguments& x, const Op& metric, Reducer reducer) {
  if (reducer.kind == Reducer::Kind::count_within) {
    reduce_pairs_into<T>(context, x, view<Index*>(context, x.out), metric, gridstride::CountWithin{reducer.parameter});
  } else if (reducer.kind == Reducer::Kind::gaussian_sum) {
    reduce_pairs_into<T>(context, x, view<T*>(context, x.out), metric, gridstride::GaussianSum{reducer.parameter});
  } else {
    reduce_pairs_into<T>(context, x, view<T*>(context, x.out), metric, gridstride::LogSumExp{reducer.parameter});
  }
}

template <class F>
void with_weighable_metric(const Measure& measure, const F& f) {
  if (measure.metric == Metric::sqeuclidean) return f(gridstride::SqEuclidean{});
  if (measure.metric == Metric::euclidean) return f(gridstride::Euclidean{});
  if (measure.metric == Metric::cityblock) return f(gridstride::Cityblock{});
  if (measure.metric == Metric::chebyshev) return f(gridstride::Chebyshev{});
  if (measure.metric == Metric::minkowski) return f(gridstride::Minkowski{measure.parameter});
  throw std::invalid_argument(name_of(measure) + " is not precompiled");
}

template <class F>
void with_unweighted_metric(const Measure& measure, const F& f) {
  if (measure.metric == Metric::cosine) return f(gridstride::Cosine{});
  if (measure.metric == Metric::correlation) return f(gridstride::Correlation{});
  if (measure.metric == Metric::canberra) return f(gridstride::Canberra{});
  if (measure.metric == Metric::hamming) return f(gridstride::Hamming{});
  if (measure.metric == Metric::dot) return f(gridstride::Dot{});
  with_weighable_metric(measure, f);
}

// These compile their own kernels.
void measure_rows_in_box(const Session& session, const DistanceArguments& x, double box);
void measure_pairs_in_box(const Session& session, const DistanceArguments& x, double box);
void reduce_pairs_in_box(const Session& session, const DistanceArguments& x, double box, Reducer reducer);
void reduce_weighted_cityblock(const Session& session, const DistanceArguments& x, const Operand& weights,
                               Reducer reducer);

}  // namespace suite::call
