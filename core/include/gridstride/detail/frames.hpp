// The pass that finds the frames of rows, for angles between all pairs.
#pragma once

#include <gridstride/detail/run.hpp>
#include <gridstride/ops/row_metric_problems.hpp>

namespace gridstride::detail {

template <class Exec, class T>
void find_frames(const Call<Exec>& call, const Matrix<const T>& rows, bool centred, RowFrame* frames) {
  run(call.with({.variant = call.plan.variant}),
      RowsProblem<FindRowFrame, T, 1>{Fold<FindRowFrame, T>({{}, centred}), rows, rows, {frames, 1}});
}

}  // namespace gridstride::detail
