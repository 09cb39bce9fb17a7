// The neighbour filter's products in single precision, on the tiled kernel.
#pragma once

#include <gridstride/backends/centred_copy.hpp>
#include <gridstride/backends/tiled.hpp>
#include <gridstride/ops/filter_bound.hpp>

namespace gridstride::detail {

/// A scorer prepares sets of rows, each with its squared norms, and runs the filter's passes over two of them.
template <class Exec>
struct FloatScorer {
  static constexpr bool tensor = false;
  const Call<Exec>& call;
  Variant variant;

  struct Prepared {
    Matrix<const float> rows;
    const float* norms;
  };

  template <class T>
  static FilterBound bound(Index columns) {
    return float_filter_bound<T>(columns);
  }

  template <class T>
  Prepared prepare(const CentredRows<T>& set) const {
    auto* norms = call.workspace().template take<float>(set.rows.rows);
    return {copy_centred(call, variant, set, norms), norms};
  }

  /// Returns the minima, in up to `groups` groups of sets.
  Matrix<float> find_minima(const Prepared& queries, const Prepared& sample, Index groups, Index /*k*/) const {
    auto* room = call.workspace().template take<float>(queries.rows.rows * groups * FilterSink::sets_per_group);
    Matrix<float> minima{};
    const Workspace::Scope scope(call.workspace(), call.name);
    Plan plan{.variant = variant, .strategy = Strategy::tiled, .threads = call.plan.threads, .splits = groups};
    if (runs_on_host<Exec>) plan.tile_columns = FilterSink::sets_per_group;
    with_tiled_job(call, PairsProblem<Dot, float, FilterSink>{{}, queries.rows, sample.rows, {sample.norms, {}, {}}},
                   plan, [&](auto& job, const auto& launch) {
                     job.problem.sink.minima = minima =
                         row_major(room, queries.rows.rows, job.tiling.groups * FilterSink::sets_per_group);
                     launch();
                   });
    return minima;
  }

  Plan collect(const Prepared& queries, const Prepared& base, const Candidates& candidates, const Gate& skipped) const {
    const Workspace::Scope scope(call.workspace(), call.name);
    Plan plan = call.plan;
    plan.variant = variant;
    run_tiled(call,
              PairsProblem<Dot, float, FilterSink>{
                  {}, queries.rows, base.rows, {base.norms, {}, candidates}, nullptr, nullptr, skipped.inverse()},
              plan);
    return plan;
  }
};

}  // namespace gridstride::detail
