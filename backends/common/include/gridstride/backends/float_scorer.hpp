// The neighbour filter's products in single precision, on the tiled kernel.
#pragma once

#include <gridstride/backends/stream.hpp>
#include <gridstride/backends/tiled.hpp>
#include <gridstride/ops/filter_bound.hpp>

namespace gridstride::detail {

template <class T>
struct RoundRows {
  static constexpr int run = 4;
  CentredRows<T> set;
  Matrix<float> rounded;

  GRIDSTRIDE_FUNCTION void operator()(Index unit) const {
    const bool down = rounded.column_major();
    const auto [line, part] = divide(unit, ceil_div(down ? rounded.rows : rounded.columns, run));
    for (Index at = part * run; at < gridstride::min((part + 1) * run, down ? rounded.rows : rounded.columns); ++at) {
      const Index row = down ? at : line;
      const Index column = down ? line : at;
      rounded(row, column) = set.mapping(row)(set.rows(row, column), column);
    }
  }
};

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
    const Index rows = set.rows.rows;
    const Index columns = set.rows.columns;
    auto* values = call.workspace().template take<float>(rows * columns);
    auto* norms = call.workspace().template take<float>(rows);
    const bool down = set.rows.column_major();
    const Matrix<float> rounded =
        down ? row_major(values, columns, rows).transposed() : row_major(values, rows, columns);
    for_each_index(call, (down ? columns : rows) * ceil_div(down ? rows : columns, RoundRows<T>::run),
                   RoundRows<T>{set, rounded});
    run(call.with({.variant = variant}),
        RowPairsProblem<Dot, float>{Fold<Dot, float>({}), rounded.read_only(), rounded.read_only(), {norms, 1}});
    return {rounded.read_only(), norms};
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
