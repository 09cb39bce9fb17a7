// Plans and launches ragged reductions.
#pragma once

#include <gridstride/backends/backend.hpp>
#include <gridstride/engines/segments.hpp>

namespace gridstride::detail {

template <class Exec, class Op, class T>
Plan dispatch(const Call<Exec>& call, const SegmentsProblem<Op, T>& problem) {
  using Walk = typename Tuning<Exec>::Walk;
  using Across = AcrossShape<Walk, T>;
  using State = typename SegmentsProblem<Op, T>::State;
  const Matrix<const T>& values = problem.values;
  const int row_pack = values.columns >= Across::rows_per_pack ? Across::rows_per_pack : 1;
  const bool whole_rows = values.columns > 1 && !values.column_major();
  // Gathering a value fetches a line.
  const std::size_t step_bytes = problem.order == nullptr || whole_rows ? sizeof(T) : cache_line_bytes;
  const SegmentsShape shape{values.rows,
                            problem.out.rows,
                            values.columns,
                            sizeof(T),
                            sizeof(State),
                            whole_rows,
                            problem.order != nullptr,
                            row_pack,
                            row_pack * Across::packs,
                            step_ns<SegmentsProblem<Op, T>>(step_bytes),
                            FoldsMasked<SegmentsProblem<Op, T>>};
  Plan plan;
  const SegmentTiling tiling = plan_segments(request_of(call), shape, plan);
  if (problem.out.rows == 0 || values.columns == 0) return plan;
  Workspace& workspace = call.workspace();
  launch(call,
         SegmentsJob<SegmentsProblem<Op, T>>{problem, tiling, workspace.take<Index>(tiling.shares + 1),
                                             workspace.take<State>(tiling.shares * values.columns),
                                             workspace.take<State>(tiling.shares * values.columns)},
         plan);
  return plan;
}

}  // namespace gridstride::detail
