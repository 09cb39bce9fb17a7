// A block's work on ragged reductions, in each strategy.
#pragma once

#include <gridstride/thread/across.hpp>
#include <gridstride/thread/segments_in_place.hpp>
#include <gridstride/thread/segments_staged.hpp>

namespace gridstride::detail {

template <SegmentKernel Kernel, Team T, class Job>
GRIDSTRIDE_FUNCTION void fold_shares(const T& team, const Job& job, [[maybe_unused]] char* memory) {
  for_each_unit(team, job.tiling.shares * job.tiling.bands, [&](Index unit) {
    const auto [index, column] = divide(unit, job.tiling.bands);
    if constexpr (T::Walk::gpu) {
      StagedShare<Kernel, T, Job>(team, job, Share(job, index), column, memory).fold();
    } else {
      fold_share_in_place(team, job, Share(job, index), column);
    }
  });
}

/// Lanes go across a band of the columns, so whole rows are read as they lie. Long pieces wait for the block.
template <int Width, Team T, class Problem>
GRIDSTRIDE_FUNCTION void fold_shares_by_row(const T& team, const SegmentsJob<Problem>& job, char* memory) {
  using State = typename Problem::State;
  const Problem& problem = job.problem;
  const auto scratch = segment_scratch<SegmentKernel::rows, typename T::Walk, T::warp>(job, team.size());
  const PieceQueue queue(scratch.queue(memory), job.tiling.queue_size);
  const Seat seat = seat_in(team, job.tiling.lanes);
  for (Index unit = team.block(); unit < job.tiling.shares * job.tiling.bands; unit += team.blocks()) {
    const Quotient place = divide(unit, job.tiling.bands);
    const Share share(job, place.whole);
    const Index left = place.rest * job.tiling.band;
    const int columns = clipped(left, job.tiling.band, problem.out.columns);
    const auto fold_piece = [&](int piece, const Span& span, const Seat& helpers) {
      AcrossStates<typename T::Walk, Width, typename Problem::Element, State> states(problem.fold, left, columns,
                                                                                     problem.out.columns, helpers);
      if (problem.order != nullptr) states.expect_scattered(share.values - span.begin);
      states.add(
          problem.fold, span.count, [&](int at) { return problem.row_at(share.first_value + span.begin + at); },
          problem.values.transposed());
      states.drain(team, problem.fold, scratch.states(memory),
                   [&](Index column, const State& state) { deliver_piece(job, share, piece, span, column, state); });
    };
    const auto span_of = [&](int piece) { return Span(share.bound(problem, piece), share.bound(problem, piece + 1)); };
    queue.clear(team);
    team.barrier();  // The queue is empty.
    for (int piece = seat.group; piece <= share.ends; piece += seat.groups) {
      const Span span = span_of(piece);
      if (span.count <= job.tiling.short_limit) {
        fold_piece(piece, span, Seat{seat.lane, seat.lanes, 0, 1});
      } else if (seat.lane == 0) {
        queue.push(piece);
      }
    }
    team.barrier();  // The queue is full.
    if (queue.overflowed()) clear_carries(team, job, share, left, columns);
    for (int slot = 0; slot < queue.size(); ++slot) fold_piece(queue[slot], span_of(queue[slot]), seat);
    team.barrier();  // All have read it.
  }
}

/// A thread or a team for each segment and column, with no balancing.
template <Team T, class Job>
GRIDSTRIDE_FUNCTION void fold_segments_simply(const T& team, const Job& job, char* memory) {
  const auto& problem = job.problem;
  const auto scratch = segment_scratch<SegmentKernel::simple, typename T::Walk, T::warp>(job, team.size());
  const Seat seat = seat_in(team, job.tiling.lanes);
  const Index items = problem.out.rows * problem.out.columns;
  for_each_unit(team, ceil_div(items, seat.groups), [&](Index unit) {
    const Index item = unit * seat.groups + seat.group;
    if (item >= items) return;
    // Neighbouring items are neighbours in memory.
    const bool down = problem.values.column_major();
    const Quotient place = divide(item, down ? problem.out.rows : problem.out.columns);
    const Index segment = down ? place.rest : place.whole;
    const Index column = down ? place.whole : place.rest;
    const Index begin = problem.offset(segment);
    const Index end = gridstride::max(problem.offset(segment + 1), begin);
    auto state = problem.fold.identity();
    constexpr int longest_piece = 1 << 30;
    for (Index first = begin; first < end; first += longest_piece) {
      state = fold_column<T>(problem, state, column, first, clipped(first, longest_piece, end), seat);
    }
    state = merge_lanes(team, problem.fold, state, seat, scratch.states(memory));
    if (seat.lane == 0) problem.out(segment, column) = problem.fold.finish(state, end - begin);
  });
}

template <SegmentKernel Kernel, Team T, class Problem>
GRIDSTRIDE_FUNCTION void run_segment_kernel(const T& team, const SegmentsJob<Problem>& job, char* memory) {
  if constexpr (T::Walk::gpu && Kernel != SegmentKernel::simple && Kernel != SegmentKernel::carries)
    find_own_share(team, job);
  if constexpr (follows_segments(Kernel)) {
    fold_shares<Kernel>(team, job, memory);
  } else if constexpr (Kernel == SegmentKernel::simple) {
    fold_segments_simply(team, job, memory);
  } else if constexpr (Kernel == SegmentKernel::carries) {
    const auto scratch = segment_scratch<Kernel, typename T::Walk, T::warp>(job, team.size());
    join_carries(team, job, scratch.queue(memory), scratch.states(memory));
  } else if (job.tiling.row_pack == 1) {
    fold_shares_by_row<1>(team, job, memory);
  } else {
    fold_shares_by_row<AcrossShape<typename T::Walk, typename Problem::Element>::rows_per_pack>(team, job, memory);
  }
}

template <SegmentKernel Kernel>
using SegmentKernelTag = std::integral_constant<SegmentKernel, Kernel>;

/// The launches of a job, in order: search(blocks, threads), then launch(kernel, blocks, threads), which returns the
/// scratch.
template <class Walk, class Job, class Search, class Launch>
void launch_segments(const Job& job, Plan& plan, const Search& search, const Launch& launch) {
  const SegmentTiling& tiling = job.tiling;
  if (plan.strategy != Strategy::balanced) {
    plan.scratch_bytes = launch(SegmentKernelTag<SegmentKernel::simple>{}, plan.blocks, plan.threads);
    return;
  }
  if (tiling.search_blocks > 0) search(tiling.search_blocks, tiling.threads);
  if (tiling.row_pack > 0) {
    plan.scratch_bytes = launch(SegmentKernelTag<SegmentKernel::rows>{}, plan.blocks, plan.threads);
  } else if (tiling.band == 1) {
    plan.scratch_bytes = launch(SegmentKernelTag<SegmentKernel::columns>{}, plan.blocks, plan.threads);
  } else if constexpr (Walk::gpu) {
    plan.scratch_bytes = launch(SegmentKernelTag<SegmentKernel::narrow_rows>{}, plan.blocks, plan.threads);
  }
  if (tiling.shares > 1) launch(SegmentKernelTag<SegmentKernel::carries>{}, tiling.carry_blocks, tiling.threads);
}

}  // namespace gridstride::detail
