// A block's work on ragged reductions, in each strategy.
//
// Within a share, short pieces of segments get a thread (or a row's lanes) each. Longer ones are queued and then get
// part of a warp, a warp or the block, so no warp idles behind one long loop.
#pragma once

#include <gridstride/thread/across.hpp>
#include <gridstride/thread/segments_in_place.hpp>
#include <gridstride/thread/shares.hpp>

namespace gridstride::detail {

/// The scratch of a block, carved from one aligned piece of memory.
template <class Problem>
struct SegmentScratch {
  using State = typename Problem::State;
  using Element = typename Problem::Element;
  int states_bytes;
  int queue_bytes;
  int staged_bytes;

  GRIDSTRIDE_FUNCTION SegmentScratch(int states, int queues, int queue_size, int staged)
      : states_bytes(round_up(states * static_cast<int>(sizeof(State)), access_bytes)),
        queue_bytes(round_up(queues * (queue_size + 1) * static_cast<int>(sizeof(int)), access_bytes)),
        // A share's values and bounds together, and room for both to start on a pack.
        staged_bytes(
            staged == 0 ? 0 : staged * static_cast<int>(sizeof(Element) < 4 ? 4 : sizeof(Element)) + 4 * access_bytes) {
  }

  GRIDSTRIDE_FUNCTION int bytes() const { return states_bytes + queue_bytes + staged_bytes; }
  GRIDSTRIDE_FUNCTION State* states(char* base) const { return reinterpret_cast<State*>(base); }
  GRIDSTRIDE_FUNCTION int* queue(char* base) const { return reinterpret_cast<int*>(base + states_bytes); }
  GRIDSTRIDE_FUNCTION Element* staged(char* base) const {
    return reinterpret_cast<Element*>(base + states_bytes + queue_bytes);
  }
};

enum class SegmentKernel { columns, rows, simple, carries };

/// Blocks of `max_segment_threads` on a multiprocessor. Large states need twice the registers.
template <SegmentKernel Kernel, class Job>
inline constexpr int segment_min_blocks = (Kernel == SegmentKernel::columns ? 4 : 2) /
                                          (sizeof(typename Job::State) > sizeof(double) ? 2 : 1);

template <SegmentKernel Kernel, class Walk, int Warp, class Problem>
GRIDSTRIDE_FUNCTION SegmentScratch<Problem> segment_scratch(const SegmentsJob<Problem>& job, int threads) {
  const int states = Kernel == SegmentKernel::rows ? threads : ceil_div(threads, Warp);
  constexpr bool stages = Kernel == SegmentKernel::columns && Walk::gpu;
  return {states, stages ? 2 : 1, Kernel == SegmentKernel::carries ? threads : job.tiling.queue_size,
          stages ? job.tiling.share : 0};
}

/// The whole, aligned packs among `count` values lie from `head` to `tail`.
template <int Width>
struct PackedPart {
  int skew;  // From the start of the pack in which the values begin.
  int head;
  int tail;

  template <class Element>
  GRIDSTRIDE_FUNCTION PackedPart(const Element* values, int count)
      : skew(static_cast<int>(reinterpret_cast<std::uintptr_t>(values) / sizeof(Element) % Width)),
        head(gridstride::min((Width - skew) % Width, count)),
        tail(head + (count - head) / Width * Width) {}
};

/// Starts copying a share's values of one column to `to`, and returns where the first of them lands.
template <Team T, class Problem, class Element>
GRIDSTRIDE_FUNCTION const Element* stage_values(const T& team, const Problem& problem, const Share& share, Index column,
                                                Element* to) {
  const Line<const Element> line = problem.values.column(column);
  int head = share.values;
  int tail = share.values;
  if constexpr (std::is_arithmetic_v<Element>) {
    if (line.stride == 1 && problem.order == nullptr) {
      // The copy keeps the source's alignment, so all but its ends go in packs.
      constexpr int pack = access_bytes / sizeof(Element);
      const Element* from = line.data + share.first_value;
      const PackedPart<pack> packed(from, share.values);
      to += packed.skew;
      head = packed.head;
      tail = packed.tail;
      for (int at = head + team.rank() * pack; at < tail; at += team.size() * pack) copy_async(to + at, from + at);
    }
  }
  for (int item = team.rank(); item < head + share.values - tail; item += team.size()) {
    const int at = item < head ? item : item - head + tail;
    if constexpr (std::is_arithmetic_v<Element> && (sizeof(Element) == 4 || sizeof(Element) == 8)) {
      copy_async<sizeof(Element)>(to + at, &line[problem.row_at(share.first_value + at)]);
    } else {
      to[at] = line[problem.row_at(share.first_value + at)];
    }
  }
  commit_copies();
  return to;
}

/// Calls visit(at, value) for this lane's share of a span of staged values, in rising order. All but its ends are read
/// in packs.
template <class Walk, class Element, class Visit>
GRIDSTRIDE_FUNCTION void walk_staged(const Element* values, const Span& span, const Seat& seat, const Visit& visit) {
  constexpr int width = pack_width<Walk, Element>();
  const PackedPart<width> packed(values + span.begin, span.count);
  const int body = span.begin + packed.head;
  const int tail = span.begin + packed.tail;
  const auto visit_pack = [&](int at, const auto& pack) {
    GRIDSTRIDE_UNROLL
    for (int i = 0; i < width; ++i) visit(at + i, pack[i]);
  };
  if (seat.lane < packed.head) visit(span.begin + seat.lane, values[span.begin + seat.lane]);
  walk_packs<Walk, width, 2, true>(body, tail, seat.lane, seat.lanes, visit_pack, Line{values, 1});
  if (packed.tail + seat.lane < span.count) visit(tail + seat.lane, values[tail + seat.lane]);
}

/// A GPU block stages one column of its share, so that threads can follow their own segments at no cost in bandwidth.
template <Team T, class Job>
GRIDSTRIDE_FUNCTION void fold_staged_share(const T& team, const Job& job, const Share& share, Index column,
                                           char* memory) {
  using Walk = typename T::Walk;
  const auto& problem = job.problem;
  const auto scratch = segment_scratch<SegmentKernel::columns, Walk, T::warp>(job, team.size());
  const auto queue_of = [&](bool is_long) {
    return PieceQueue(scratch.queue(memory) + (is_long ? job.tiling.queue_size + 1 : 0), job.tiling.queue_size);
  };
  queue_of(false).clear(team);
  queue_of(true).clear(team);
  const auto* values = stage_values(team, problem, share, column, scratch.staged(memory));
  int* bounds = reinterpret_cast<int*>(memory + scratch.bytes()) - (share.ends + 2);
  const int known = clipped(share.first_segment, share.ends + 2, problem.out.rows + 1);
  problem.offsets.visit([&](const auto& offsets) {
    const auto keep = [&](int piece, const auto& offset) { bounds[piece] = share.place_of(offset[0]); };
    walk_packs<Walk, 1, 4, false>(0, known, team.rank(), team.size(), keep, offsets.from(share.first_segment));
  });
  if (team.rank() == 0 && known < share.ends + 2) bounds[share.ends + 1] = 0;  // No segment is open after the last.
  wait_for_copies();
  team.barrier();  // Values and bounds are staged, and the queues are empty.

  auto state = problem.fold.identity();
  const auto add = [&](int at, const auto& value) {
    state = problem.fold.step(state, problem.row_at(share.first_value + at), value);
  };
  for (int piece = team.rank(); piece <= share.ends; piece += team.size()) {
    const Span span(bounds[piece], bounds[piece + 1]);
    if (span.count > job.tiling.short_limit) {
      queue_of(span.count > middling_limit).push(piece);
      continue;
    }
    state = problem.fold.identity();
    walk_packs<Walk, 1, 4, true>(
        span.begin, span.begin + span.count, 0, 1, [&](int at, const auto& value) { add(at, value[0]); },
        Line{values, 1});
    deliver_piece(job, share, piece, span, column, state);
  }
  team.barrier();  // The queues are full.

  GRIDSTRIDE_ROLLED
  for (int is_long = 0; is_long < 2; ++is_long) {
    const PieceQueue queue = queue_of(is_long == 1);
    const int waiting = queue.size();
    if (waiting == 0) continue;
    const bool alone = waiting == 1 && queue_of(false).size() == 0;
    const Seat seat = seat_in(team, is_long == 0 ? middling_lanes : alone ? team.size() : 32);
    // Long pieces start from the last warp, which has the fewest of the others.
    const int own = is_long == 0 ? seat.group : seat.groups - 1 - seat.group;
    for (int first = 0; first < waiting; first += seat.groups) {
      const bool real = first + own < waiting;
      if (T::warp > 1 && lanes_where(real) == 0) break;
      const int piece = queue[real ? first + own : first];
      const Span span(bounds[piece], real ? bounds[piece + 1] : 0);
      state = problem.fold.identity();
      walk_staged<Walk>(values, span, seat, add);
      state = merge_lanes(team, problem.fold, state, seat, scratch.states(memory));
      if (real && seat.lane == 0) deliver_piece(job, share, piece, span, column, state);
    }
  }
  team.barrier();  // Scratch may be filled again.
}

template <Team T, class Job>
GRIDSTRIDE_FUNCTION void fold_shares_by_column(const T& team, const Job& job, [[maybe_unused]] char* memory) {
  for_each_unit(team, job.tiling.shares * job.tiling.bands, [&](Index unit) {
    const auto [index, column] = divide(unit, job.tiling.bands);
    if constexpr (T::Walk::gpu) {
      fold_staged_share(team, job, Share(job, index), column, memory);
    } else {
      fold_share_in_place(team, job, Share(job, index), column);
    }
  });
}

/// Lanes go across a band of the columns, so whole rows are read as they lie.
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
    const auto fold_piece = [&](int piece, const Span& span, const Seat& helpers) {
      AcrossStates<typename T::Walk, Width, typename Problem::Element, State> states(
          problem.fold, left, clipped(left, job.tiling.band, problem.out.columns), problem.out.columns, helpers);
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
  if constexpr (Kernel == SegmentKernel::columns) {
    fold_shares_by_column(team, job, memory);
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
template <class Job, class Search, class Launch>
void launch_segments(const Job& job, Plan& plan, const Search& search, const Launch& launch) {
  const SegmentTiling& tiling = job.tiling;
  if (plan.strategy != Strategy::balanced) {
    plan.scratch_bytes = launch(SegmentKernelTag<SegmentKernel::simple>{}, plan.blocks, plan.threads);
    return;
  }
  if (tiling.shares > 1) search(tiling.search_blocks, tiling.threads);
  plan.scratch_bytes = tiling.row_pack == 0
                           ? launch(SegmentKernelTag<SegmentKernel::columns>{}, plan.blocks, plan.threads)
                           : launch(SegmentKernelTag<SegmentKernel::rows>{}, plan.blocks, plan.threads);
  if (tiling.shares > 1) launch(SegmentKernelTag<SegmentKernel::carries>{}, tiling.carry_blocks, tiling.threads);
}

}  // namespace gridstride::detail
