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
  // The products wait in the result, so that must have room for them all.
  const bool possible = problem.sink.form != DistanceForm::condensed && can_be_centred(problem.a, problem.b);
  if (call.plan.strategy == Strategy::expanded) {
    if (possible) return true;
    request_of(call).refuse("the expanded strategy needs a result that is neither empty nor condensed, and 1 to " +
                            std::to_string(max_centred_columns) + " columns; the rows have " +
                            std::to_string(problem.a.columns));
  }
  const bool free = leaves_launch_open(call.plan);
  if (!possible || !free || !expansion_pays(request_of(call), shape_of_pairs(problem))) return false;
  if constexpr (HasNative<Exec>) return native_architecture(call) >= 80;
  return true;
}

/// Leaves the products of the centred rows in `out`, symmetric to the bit for one set, and fills in the norms.
template <class Exec>
void multiply_centred(const Call<Exec>& call, Variant variant, const ExpansionSide& a, const ExpansionSide& b,
                      const Matrix<double>& out) {
  const Workspace::Scope scope(call.workspace(), call.name);
  const bool one_set = a.norms == b.norms;
  const Matrix<const double> left = copy_centred(call, variant, a.set, a.norms);
  const Matrix<const double> right = one_set ? left : copy_centred(call, variant, b.set, b.norms);
  // Only the split kernel computes one triangle, or uses the f64 tensor cores.
  const bool splits = one_set || variant == Variant::native;
  run(call.with({.variant = variant, .strategy = splits ? Strategy::split : Strategy::automatic}),
      ProductProblem<Dot, double>{{}, left, right, {out, 1, 0}});
}

/// Turns the products into distances, and completes the plan.
template <class Exec, Filterable Op>
void expand_products(const Call<Exec>& call, const DistanceProblem<Op, double>& problem, const ExpansionSide& a,
                     const ExpansionSide& b, Plan& plan) {
  const ExpansionLimits limits =
      expansion_limits(call.context.device(), shape_of_pairs(problem), std::same_as<Op, Euclidean>);
  ExpansionKernel<Op> kernel{{}, a, b, problem.sink.out, problem.gate, limits};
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
  if (!call.launches()) return;
  launch_teams<Tuning<Exec>>(call.context.execution_space(), "gridstride::pairs::expand", plan.blocks, plan.threads,
                             plan.scratch_bytes, kernel);
}

template <class Exec, Filterable Op>
Plan run_expanded(const Call<Exec>& call, DistanceProblem<Op, double> problem) {
  Workspace& workspace = call.workspace();
  Plan plan = request_of(call).start(Strategy::expanded, {Strategy::expanded}, expansion_threads);
  request_of(call).settle_fixed_threads(plan, expansion_threads);
  const auto sets = centre_sets<double>(call, plan.variant, problem);
  const ExpansionSide a{sets.first, workspace.take<double>(problem.a.rows)};
  const ExpansionSide b{sets.second,
                        problem.sink.form == DistanceForm::full ? workspace.take<double>(problem.b.rows) : a.norms};
  problem.gate = shut_gate(call, problem.a.rows, problem.b.rows);

  const auto with_direct_pass = [&](const auto& use) {
    const Workspace::Scope scope(workspace, call.name);
    // A tile must lie in one column of marks, and its height, which decides what is done twice, suit any pool.
    Plan direct{.variant = plan.variant, .strategy = Strategy::tiled, .splits = 1};
    direct.tile_rows = Gate::span / 2;
    direct.tile_columns = Gate::span;
    with_tiled_job(call.with({.variant = call.plan.variant}), problem, direct, use);
  };
  // Its panels take the place of the centred copies, and must be known to fit before the result is touched.
  with_direct_pass([](const auto& /*job*/, const auto& /*launch*/) {});
  multiply_centred(call, plan.variant, a, b, problem.sink.out);
  expand_products(call, problem, a, b, plan);
  with_direct_pass([](const auto& /*job*/, const auto& launch) { launch(); });
  return plan;
}

}  // namespace gridstride::detail
