// Distances in double from one matrix product, which takes half the instructions and can run on the f64 tensor cores.
// The tiled kernel is launched behind it for the tiles where that would cancel.
#pragma once

#include <gridstride/backends/centred_copy.hpp>
#include <gridstride/backends/gate.hpp>
#include <gridstride/backends/tiled.hpp>
#include <gridstride/detail/centre.hpp>
#include <gridstride/engines/expansion.hpp>

namespace gridstride::detail {

template <class Exec, Filterable Op>
bool wants_expansion(const Call<Exec>& call, const DistanceProblem<Op, double>& problem) {
  const PairsShape shape = shape_of_pairs(problem);
  // The products wait in the result, so that must have room for them all.
  const bool possible = problem.sink.form != DistanceForm::condensed && shape.rows > 0 && shape.columns > 0 &&
                        shape.depth > 0 && shape.depth <= max_centred_columns;
  if (!possible || call.plan != Plan{.variant = call.plan.variant})
    return possible && call.plan.strategy == Strategy::expanded;
  if (!expansion_pays(request_of(call), shape)) return false;
  if constexpr (HasNative<Exec>) return native_architecture(call) >= 80;
  return true;
}

/// Leaves out(i, j) = a(i) . b(j), symmetric to the bit if the two are the same.
template <class Exec>
void multiply_centred(const Call<Exec>& call, Variant variant, const Matrix<const double>& a,
                      const Matrix<const double>& b, const Matrix<double>& out) {
  // Only the split kernel computes one triangle, or uses the f64 tensor cores.
  const bool splits = a.data == b.data || variant == Variant::native;
  run(call.with({.variant = variant, .strategy = splits ? Strategy::split : Strategy::automatic}),
      ProductProblem<Dot, double>{{}, a, b, {out, 1, 0}});
}

template <class Exec, Filterable Op>
Plan run_expanded(const Call<Exec>& call, DistanceProblem<Op, double> problem) {
  const Request request = request_of(call);
  Plan plan = request.start(Strategy::expanded, {Strategy::expanded}, expansion_threads);
  request.settle_fixed_threads(plan, expansion_threads);
  const auto [a, b] = centre_sets<double>(call, plan.variant, problem);
  const NormedRows<double> left = copy_centred<double>(call, plan.variant, a);
  const NormedRows<double> right =
      problem.sink.form == DistanceForm::full ? copy_centred<double>(call, plan.variant, b) : left;
  problem.gate = shut_gate(call, problem.a.rows, problem.b.rows);

  const ExpansionLimits limits = expansion_limits(request.device, shape_of_pairs(problem), std::same_as<Op, Euclidean>);
  ExpansionKernel<Op> kernel{{}, {a, left.norms}, {b, right.norms}, problem.sink.out, problem.gate, limits};
  if (kernel.out.column_major()) {
    std::swap(kernel.down, kernel.across);
    std::swap(kernel.fallback.row_stride, kernel.fallback.column_stride);
    kernel.out = kernel.out.transposed();
  }
  settle(plan.blocks, blocks_for(kernel.tiles()));
  plan.tile_rows = plan.tile_columns = Gate::span;
  plan.items = plan.lanes = 0;
  plan.splits = 1;
  plan.scratch_bytes = kernel.scratch_words() * sizeof(int);

  // A tile must lie in one column of marks, and its height, which decides what is done twice, suit any pool.
  Plan behind{.variant = plan.variant, .strategy = Strategy::tiled, .splits = 1};
  behind.tile_rows = Gate::span / 2;
  behind.tile_columns = Gate::span;
  with_tiled_job(call.with({.variant = call.plan.variant}), problem, behind,
                 [&](const auto& /*job*/, const auto& launch_behind) {
                   multiply_centred(call, plan.variant, left.rows, right.rows, problem.sink.out);
                   if (call.launches()) {
                     launch_teams<Tuning<Exec>>(call.context.execution_space(), "gridstride::pairs::expand",
                                                plan.blocks, plan.threads, plan.scratch_bytes, kernel);
                   }
                   launch_behind();
                 });
  return plan;
}

}  // namespace gridstride::detail
