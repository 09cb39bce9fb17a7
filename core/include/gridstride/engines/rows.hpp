// The rows engine: out[r] = op over k of (a[r, k], b[r, k]).
//
// Teams stride over tiles of rows x columns. Along gives each row of a tile a thread, part of a warp or the team;
// across and narrow give each thread whole rows. Where several teams share a row, a second launch merges their states
// in order.
#pragma once

#include <gridstride/engines/launch.hpp>
#include <gridstride/thread/rows.hpp>

namespace gridstride::detail {

template <class Problem>
struct AlongKernel : KernelTraits<max_rows_threads, rows_min_blocks<Problem>> {
  RowsJob<Problem> job;

  template <Team T>
  GRIDSTRIDE_FUNCTION void operator()(const T& team) const {
    using State = typename Problem::State;
    State* scratch = team.template scratch<State>(merge_slots<T::warp>(team.size(), job.tiling.lanes));
    for_each_piece(team, job.tiling, [&](const Piece& piece, const Seat& seat) {
      const State state = fold_piece(team, job.problem, piece, seat, scratch);
      if (piece.real && seat.lane == 0) job.deliver(piece.line, piece.split, state);
    });
  }
};

template <class Problem>
struct ShortRowsKernel : KernelTraits<max_rows_threads, rows_min_blocks<Problem>> {
  RowsJob<Problem> job;

  template <Team T>
  GRIDSTRIDE_FUNCTION void operator()(const T& team) const {
    fold_short_rows(team, job);
  }
};

template <class Problem>
struct AcrossKernel : KernelTraits<max_rows_threads> {
  RowsJob<Problem> job;

  template <Team T>
  GRIDSTRIDE_FUNCTION void operator()(const T& team) const {
    fold_tiles_across(team, job, team.template scratch<typename Problem::State>(team.size()));
  }
};

template <class Problem>
struct NarrowKernel : KernelTraits<max_rows_threads> {
  RowsJob<Problem> job;

  template <Team T>
  GRIDSTRIDE_FUNCTION void operator()(const T& team) const {
    fold_narrow_tiles(team, job);
  }
};

template <class Problem>
struct FinishRowsKernel : KernelTraits<max_rows_threads> {
  RowsJob<Problem> job;
  LineTiling partials;

  template <Team T>
  GRIDSTRIDE_FUNCTION void operator()(const T& team) const {
    auto* scratch = team.template scratch<typename Problem::State>(merge_slots<T::warp>(team.size(), partials.lanes));
    for_each_piece(team, partials,
                   [&](const Piece& piece, const Seat& seat) { finish_split_row(team, job, piece, seat, scratch); });
  }
};

template <class Tuning, class Exec, class Problem>
void launch_portable(const Exec& exec, const RowsJob<Problem>& job, Plan& plan) {
  const auto launch = [&](const char* label, std::size_t scratch, const auto& kernel) {
    plan.scratch_bytes = launch_teams<Tuning>(exec, label, plan.blocks, plan.threads, scratch, kernel);
  };
  constexpr std::size_t state_bytes = sizeof(typename Problem::State);
  const auto merging = [](const Plan& shape) {
    return merge_slots<Tuning::warp>(shape.threads, shape.lanes) * state_bytes;
  };
  if (job.short_rows) {
    launch("gridstride::rows::short", 0, ShortRowsKernel<Problem>{{}, job});
  } else if (plan.strategy == Strategy::along) {
    launch("gridstride::rows::along", merging(plan), AlongKernel<Problem>{{}, job});
  } else if (plan.strategy == Strategy::across) {
    launch("gridstride::rows::across", plan.threads * state_bytes, AcrossKernel<Problem>{{}, job});
  } else {
    launch("gridstride::rows::narrow", 0, NarrowKernel<Problem>{{}, job});
  }
  if (plan.splits == 1) return;
  launch_teams<Tuning>(exec, "gridstride::rows::finish", job.merge.blocks, job.merge.threads, merging(job.merge),
                       FinishRowsKernel<Problem>{{}, job, line_tiling(job.merge, job.tiling.lines, plan.splits)});
}

}  // namespace gridstride::detail
