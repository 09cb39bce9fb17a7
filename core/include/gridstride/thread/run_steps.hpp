// A CPU's way with the operations whose steps rescale or recentre their state, which keeps vectors from taking them.
// `add_run` looks over a run first, settles the scale or the centre, and then sums plainly.
//
// Each overload names the exact type, so a user's operation that derives from one of these keeps its own step.
#pragma once

#include <gridstride/ops/metrics.hpp>
#include <gridstride/ops/pair_reductions.hpp>
#include <gridstride/ops/row_frame.hpp>
#include <gridstride/thread/run_sums.hpp>

namespace gridstride::detail {

template <class Op, class... Ops>
concept OneOf = (std::same_as<Op, Ops> || ...);

/// A number near the mean of a run, and the very value of a constant one.
template <class Get>
GRIDSTRIDE_FUNCTION double centre_of_run(int count, const Get& x) {
  const double first = x(0);
  return first + sum_of_run(count, [&](Index at) { return x(at) - first; }) / count;
}

template <class Get>
GRIDSTRIDE_FUNCTION Deviations with_run(const Deviations& run, int count, const Get& x) {
  const double origin = centre_of_run(count, x);
  const auto sums = sums_of_run<2>(count, [&](RunSums<2> sum, Index at) {
    return RunSums<2>{{sum[0] + (x(at) - origin), sum[1] + (x(at) - origin) * (x(at) - origin)}};
  });
  return Variance{}.merge(run, {double(count), origin, sums[0], sums[1]});
}

template <OneOf<Variance, FindRowFrame> Op>
GRIDSTRIDE_FUNCTION Deviations add_run(const Op& /*op*/, const Deviations& run, int count, const double* x) {
  return with_run(run, count, [&](Index at) { return x[at]; });
}

template <class A, class B>
GRIDSTRIDE_FUNCTION Products with_run(const Products& products, int count, const A& a, const B& b) {
  const auto sums = sums_of_run<3>(count, [&](RunSums<3> sum, Index at) {
    const Products next = Products{sum[0], sum[1], sum[2]}.with(a(at), b(at));
    return RunSums<3>{{next.aa, next.ab, next.bb}};
  });
  return products.with(Products{sums[0], sums[1], sums[2]});
}

template <class A, class B>
GRIDSTRIDE_FUNCTION CentredProducts with_run(const CentredProducts& products, int count, const A& a, const B& b) {
  const double a_origin = centre_of_run(count, a);
  const double b_origin = centre_of_run(count, b);
  const auto sums = sums_of_run<5>(count, [&](RunSums<5> sum, Index at) {
    const double x = a(at) - a_origin;
    const double y = b(at) - b_origin;
    const Products next = Products{sum[2], sum[3], sum[4]}.with(x, y);
    return RunSums<5>{{sum[0] + x, sum[1] + y, next.aa, next.ab, next.bb}};
  });
  return products.with(
      CentredProducts{double(count), a_origin, b_origin, sums[0], sums[1], {sums[2], sums[3], sums[4]}});
}

template <class Sums, class A, class B>
GRIDSTRIDE_FUNCTION Rescaled<Sums> with_run(const Rescaled<Sums>& state, int count, const A& a, const B& b) {
  const auto largest = [&](const auto& x) {
    return largest_of_run<double>(count, [&](Index at) { return gridstride::abs(x(at)); });
  };
  const Rescaled<Sums> ready = state.ready_for(largest(a), largest(b));
  return {ready.a_scale, ready.b_scale,
          with_run(
              ready.sums, count, [&](Index at) { return a(at) * ready.a_scale; },
              [&](Index at) { return b(at) * ready.b_scale; })};
}

template <OneOf<Cosine, Correlation, Summing<Rescaled<Products>>, Summing<Rescaled<CentredProducts>>> Op, class Sums>
GRIDSTRIDE_FUNCTION Sums add_run(const Op& /*op*/, const Sums& sums, int count, const double* a, const double* b) {
  return with_run(
      sums, count, [&](Index at) { return a[at]; }, [&](Index at) { return b[at]; });
}

template <OneOf<FindScaledRowFrame> Op>
GRIDSTRIDE_FUNCTION ScaledDeviations add_run(const Op& /*op*/, const ScaledDeviations& row, int count,
                                             const double* x) {
  const ScaledDeviations ready =
      row.ready_for(largest_of_run<double>(count, [&](Index at) { return gridstride::abs(x[at]); }));
  return {ready.scale, with_run(ready.run, count, [&](Index at) { return x[at] * ready.scale; })};
}

/// Squares too small to be summed plainly are lost in a sum of a middling size anyway.
template <OneOf<ScaledSquares<false>, ScaledSquares<true>> Op, class Sums, std::same_as<const double*>... More>
GRIDSTRIDE_FUNCTION Sums add_run(const Op& op, const Sums& sums, int count, const double* x, More... less) {
  const double plain = sum_of_run(count, [&](Index at) { return (x[at] - ... - less[at]) * (x[at] - ... - less[at]); });
  if (plain >= 0x1p-700 && plain <= 0x1p900) return op.merge(sums, {0, plain, 0});
  const auto apart = sums_of_run<3>(count, [&](RunSums<3> sum, Index at) {
    const Sums next = op.step({sum[0], sum[1], sum[2]}, x[at], less[at]...);
    return RunSums<3>{{next.small, next.medium, next.large}};
  });
  return op.merge(sums, {apart[0], apart[1], apart[2]});
}

template <OneOf<ScaledPowers> Op>
GRIDSTRIDE_FUNCTION ScaledPowers::Sum add_run(const Op& op, const ScaledPowers::Sum& sum, int count, const double* a,
                                              const double* b) {
  const auto size = [&](Index at) { return gridstride::abs(a[at] - b[at]); };
  const double largest = largest_of_run<double>(count, size);
  const auto sum_shares = [&](const auto& share) {
    return sum_of_run(count, [&](Index at) { return select(size(at) == largest, 1.0, share(size(at))); });
  };
  const double p = op.p;
  const double top = gridstride::log2(largest);
  const double powers = is_small_whole(p)
                            ? sum_shares([&](double x) { return small_whole_power(x / largest, p); })
                            : sum_shares([&](double x) { return gridstride::exp2(p * (gridstride::log2(x) - top)); });
  return op.merge(sum, {is_nan(powers) ? powers : largest, powers, highest<double>});
}

template <OneOf<LogSumExp> Op, class T>
GRIDSTRIDE_FUNCTION LogSumExp::Terms<T> add_run(const Op& op, const LogSumExp::Terms<T>& terms, int count,
                                                const T* distances) {
  const T peak = largest_of_run<T>(count, [&](Index at) { return distances[at] * T(op.scale); });
  const double sum = sum_of_run<T>(count, [&](Index at) { return op.ratio(distances[at] * T(op.scale), peak); });
  return op.merge(terms, LogSumExp::Terms<T>{sum, peak});
}

template <class F, class... Runs>
concept AddsRuns = requires(const F& fold, Runs... runs) {
  add_run(fold.op, fold.identity(), 0, runs...);
};

template <class F>
concept TakesRuns = !F::maps && (AddsRuns<F, const typename F::Value*> ||
                                 AddsRuns<F, const typename F::Value*, const typename F::Value*>);

/// Cuts `count` places into runs, none shorter than half the longest unless it is the only one.
template <class Visit>
GRIDSTRIDE_FUNCTION void for_each_run(int count, const Visit& visit) {
  GRIDSTRIDE_ROLLED
  for (int first = 0, length = 0; first < count; first += length) {
    const int left = count - first;
    length = left <= longest_run ? left : left < longest_run * 3 / 2 ? longest_run / 2 : longest_run;
    visit(first, length);
  }
}

}  // namespace gridstride::detail
