// Runs single-precision work on Hopper's tensor cores, with the plain kernel launched behind it for what they decline.
#pragma once

#include <gridstride/backends/cuda/native.hpp>
#include <gridstride/detail/centre.hpp>
#include <gridstride/native/tensor.hpp>
#include <gridstride/ops/filter_bound.hpp>
#include <gridstride/plan/request.hpp>

namespace gridstride::detail {

/// Calls f(launch) under a label for Kokkos Tools.
template <class F>
auto on_tensor_cores(const Call<Kokkos::Cuda>& call, const F& f) {
  const ForeignKernel kernel(call, "tensor");
  const native::Queue queue = queue_of(call);
  return f(native::TensorLaunch{queue, call.workspace(), call.context.device().multiprocessors, call.plan.blocks});
}

inline native::MeasuredRows measure_rows(const Call<Kokkos::Cuda>& call, const Matrix<const float>& rows) {
  auto* largest = call.workspace().take<float>(rows.rows);
  run(call.with({}),
      RowsProblem<LargestMagnitude, float, 1>{Fold<LargestMagnitude, float>({}), rows, rows, {largest, 1}});
  return {rows, largest};
}

inline Plan run_tensor_pass(const Call<Kokkos::Cuda>& call, const ProductProblem<Dot, float>& problem) {
  const auto a = measure_rows(call, problem.a);
  const auto b = measure_rows(call, problem.b);
  Plan plan{.splits = 1};
  on_tensor_cores(call, [&](const auto& launch) { native::multiply_on_tensor_cores(launch, problem, a, b, plan); });
  return plan;
}

template <Filterable Op>
Plan run_tensor_pass(const Call<Kokkos::Cuda>& call, const DistanceProblem<Op, float>& problem) {
  const auto sets = centre_sets<float>(call, Variant::native, problem);
  Plan plan{.splits = 1};
  on_tensor_cores(call, [&](const auto& launch) {
    native::measure_on_tensor_cores(launch, problem, sets.first, sets.second, plan);
  });
  return plan;
}

inline Plan run_tensor_pass(const Call<Kokkos::Cuda>& call, const GramOperands<float>& operands,
                            const GramTiling& tiling, double* partials) {
  const auto a = measure_rows(call, operands.a.transposed());
  const auto b = operands.symmetric ? a : measure_rows(call, operands.b.transposed());
  Plan plan{.splits = tiling.splits};
  on_tensor_cores(
      call, [&](const auto& launch) { native::gram_on_tensor_cores(launch, operands, tiling, partials, a, b, plan); });
  return plan;
}

/// The neighbour filter's products in half precision. See FloatScorer.
template <class Exec>
struct HalfScorer {
  static constexpr bool tensor = true;
  const Call<Exec>& call;

  template <class T>
  static FilterBound bound(Index columns) {
    return half_filter_bound<T>(columns);
  }

  template <class T>
  native::HalfRows prepare(const CentredRows<T>& set) const {
    return on_tensor_cores(call, [&](const auto& launch) { return native::round_to_halves(launch, set); });
  }
  Matrix<float> find_minima(const native::HalfRows& queries, const native::HalfRows& sample, Index groups,
                            Index k) const {
    return on_tensor_cores(call,
                           [&](const auto& launch) { return native::find_minima(launch, queries, sample, groups, k); });
  }
  Plan collect(const native::HalfRows& queries, const native::HalfRows& base, const Candidates& candidates) const {
    return on_tensor_cores(
        call, [&](const auto& launch) { return native::collect_candidates(launch, queries, base, candidates); });
  }
  template <class T>
  Plan collect_nearest(const native::HalfRows& queries, const native::HalfRows& base, const QueryLimits<T>& limits,
                       const Candidates& candidates) const {
    return on_tensor_cores(
        call, [&](const auto& launch) { return native::collect_nearest(launch, queries, base, limits, candidates); });
  }
};

}  // namespace gridstride::detail
