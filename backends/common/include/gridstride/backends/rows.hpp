// Plans and launches the rows engine.
#pragma once

#include <gridstride/backends/backend.hpp>
#include <gridstride/engines/rows.hpp>

namespace gridstride::detail {

template <class Walk, class Problem>
RowsShape shape_of_rows(const Problem& problem, Strategy requested) {
  using T = typename Problem::Element;
  using Across = AcrossShape<Walk, T>;
  constexpr int width = pack_width<Walk, T>();
  const auto all = [&](const auto& holds) { return holds(problem.a) && holds(problem.b); };
  const auto dense_rows = [](const Matrix<const T>& m) {
    return is_dense<Walk, width>(m.row(0)) && (m.rows == 1 || is_dense<Walk, width>(m.row(1)));
  };
  const auto packed_rows = [](const Matrix<const T>& m) {
    return m.row_stride == 0 ||
           (m.row_stride == m.columns && m.column_stride == 1 && (!Walk::gpu || is_aligned(m.data, access_bytes)));
  };
  const auto suits_packs = [](const Matrix<const T>& m) {
    return m.rows >= Across::rows_per_pack && (m.row_stride != 1 || has_dense_packs<Walk, Across::rows_per_pack>(m));
  };
  const Matrix<const T>& a = problem.a;
  const bool packs = all(suits_packs) && (!Walk::gpu || (a.row_stride == 1 && !Heavy<decltype(problem.fold)>));
  const int rows_per_pack = packs ? Across::rows_per_pack : 1;
  const bool narrow = (requested == Strategy::automatic || requested == Strategy::narrow) && a.columns >= 2 &&
                      a.columns <= 4 && all(packed_rows);
  // Rows long enough to be taken in runs cost a CPU a fraction of the operation's steps.
  const double gain = !Walk::gpu && TakesRuns<decltype(problem.fold)> && a.columns >= 64 ? 3 : 1;
  return {a.rows,
          a.columns,
          sizeof(T),
          narrow || !Walk::gpu || all(dense_rows) ? width : 1,
          rows_per_pack * Across::packs,
          rows_per_pack,
          a.column_major(),
          !a.column_major() && problem.b.column_major() && problem.b.row_stride != 0,
          narrow,
          step_ns<Problem>((problem.a.data == problem.b.data || problem.b.row_stride == 0 ? 1 : 2) * sizeof(T)) / gain,
          sizeof(typename Problem::State)};
}

template <class Exec, class Op, class T, int Operands>
Plan dispatch(const Call<Exec>& call, const RowsProblem<Op, T, Operands>& problem) {
  using Job = RowsJob<RowsProblem<Op, T, Operands>>;
  const RowsShape shape = shape_of_rows<typename Tuning<Exec>::Walk>(problem, call.plan.strategy);
  Plan plan = plan_rows(request_of(call), shape);
  if (shape.rows == 0) return plan;
  // A CPU has vectors for any row that fills one.
  const bool short_rows = plan.strategy == Strategy::along && plan.splits == 1 && plan.lanes <= Tuning<Exec>::warp &&
                          problem.a.column_stride == 1 && problem.b.column_stride == 1 &&
                          (runs_on_host<Exec> ? shape.columns < shape.pack : shape.columns % shape.pack == 0);
  Job job{problem, line_tiling(plan, shape.rows, shape.columns), short_rows, shape.pack, shape.rows_per_pack, {}, {}};
  if (plan.splits > 1) {
    job.partials = take_partials<typename Job::State>(call, shape.rows, plan.splits);
    job.merge = plan_merge(call.context.device(), shape.rows, plan.splits);
  }
  launch(call, job, plan);
  return plan;
}

}  // namespace gridstride::detail
