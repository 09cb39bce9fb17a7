// Picks the route of a Gram problem, and launches the split strategy.
#pragma once

#include <gridstride/backends/gate.hpp>
#include <gridstride/backends/split_plan.hpp>
#include <gridstride/ops/pairs_problems.hpp>

#if defined(KOKKOS_ENABLE_CUDA)
#include <gridstride/backends/cuda/tensor.hpp>
#endif

#include <optional>

namespace gridstride::detail {

/// The half-precision pass, and behind its gate the native kernel's widest tiles. Either fills the same partial
/// results.
template <class Exec>
Plan run_tensor_gram(const Call<Exec>& call, GramProblem<float, float> problem, const GramShape& shape) {
  Plan behind{.variant = Variant::native, .strategy = Strategy::split, .splits = call.plan.splits};
  const GramTiling tiling = plan_gram(request_of(call), shape, native::WidestGramTile::shape, behind);
  auto* partials = call.workspace().template take<double>(tiling.splits * tiling.partial_size);
  problem.operands.gate = shut_gate(call);
  const Plan used = run_tensor_pass(call, problem.operands, tiling, partials);
  launch(call, GramJob<GramProblem<float, float>>{problem, tiling, partials}, behind);
  return used;
}

/// A few rows go to the product kernels, whose two triangles have the same terms in the same order.
template <class Exec, class T>
std::optional<Plan> try_as_product(const Call<Exec>& call, const GramProblem<T, T>& problem, const GramShape& shape) {
  const GramOperands<T>& operands = problem.operands;
  const bool possible = operands.symmetric && operands.weights.data == nullptr && !operands.centre.known() &&
                        problem.beta == 0 && shape.length > 0 && shape.length <= max_unsplit_length(sizeof(T)) &&
                        shape.rows > 1 && problem.alpha == 1;
  const bool asked = call.plan.strategy == Strategy::direct || call.plan.strategy == Strategy::tiled ||
                     call.plan.strategy == Strategy::fused;
  const bool free = leaves_launch_open(call.plan);
  if (!possible || !(asked || (free && product_beats_split(request_of(call), shape)))) return {};
  // cuBLAS promises no symmetry.
  Plan plan = call.plan;
  plan.variant = request_of(call.with({.variant = plan.variant})).start(Strategy::tiled, {Strategy::tiled}, 0).variant;
  const Matrix<const T> columns = operands.a.transposed();
  return run(call.with(plan), ProductProblem<Dot, T>{{}, columns, columns, {problem.out, 1, 0}});
}

/// It takes no workspace, so it cannot fail once the result is written.
template <class Exec, class Problem>
void merge_column_sums(const Call<Exec>& call, const GramJob<Problem>& job) {
  const GramTiling& tiling = job.tiling;
  const Matrix<const double> sums{job.column_sums, job.problem.out.columns, tiling.splits * tiling.fold, 1,
                                  column_sums_pitch(tiling) / tiling.fold};
  run(call.with({.variant = call.plan.variant, .strategy = Strategy::along, .splits = 1}),
      RowsProblem<Sum, double, 1>{Fold<Sum, double>({}), sums, sums, {job.problem.centred_sums, 1}});
}

template <class Exec, class T, class Out>
Plan dispatch(const Call<Exec>& call, const GramProblem<T, Out>& problem) {
  const GramShape shape = shape_of_gram(problem);
  if constexpr (std::same_as<T, Out>) {
    if (const std::optional<Plan> used = try_as_product(call, problem, shape)) return *used;
  }
  if constexpr (HasNative<Exec> && std::same_as<Out, float>) {
    const auto& operands = problem.operands;
    const bool possible = shape.length > 0 && shape.rows > 0 && shape.columns > 0 && operands.weights.data == nullptr;
    if (request_of(call).wants_tensor_cores(possible && std::max(shape.rows, shape.columns) > 64,
                                            tensor_gram_pays(shape))) {
      return run_tensor_gram(call, problem, shape);
    }
  }
  auto [plan, tiling, finishes] = plan_split<Out>(call, shape);
  if (tiling.tiles == 0) return plan;
  auto* partials = call.workspace().template take<double>(finishes ? 0 : tiling.splits * tiling.partial_size);
  GramJob<GramProblem<T, Out>> job{problem, tiling, partials};
  if (problem.centred_sums != nullptr)
    job.column_sums = call.workspace().template take<double>(tiling.splits * column_sums_pitch(tiling));
  launch(call, job, plan);
  if (problem.centred_sums != nullptr) merge_column_sums(call, job);
  return plan;
}

}  // namespace gridstride::detail
