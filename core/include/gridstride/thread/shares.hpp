// Load balance for ragged work (merge path). The values and the segments' ends form one sequence, in which the end of
// segment s stands at offsets[s + 1] + s, and every block takes an equal share of it. A share finishes the segments
// that end in it and leaves the state of the one that is still open; a last launch completes those that span shares.
//
// Offsets may be anything: every place that is derived from them is clamped before it is used.
#pragma once

#include <gridstride/ops/segment_problems.hpp>
#include <gridstride/plan/segments_plan.hpp>
#include <gridstride/thread/team.hpp>

namespace gridstride::detail {

template <class Problem>
struct SegmentsJob {
  using State = typename Problem::State;
  Problem problem;
  SegmentTiling tiling;
  Index* first_segments;  // For each share, and one more.
  State* heads;           // Columns x shares: the end of a segment that began in an earlier share.
  State* tails;           // Columns x shares: the segment that is still open.
};

/// Counts the segments that end before a share.
template <class Job>
GRIDSTRIDE_FUNCTION void find_share(const Job& job, Index share) {
  const Index place = share * job.tiling.share;
  Index low = gridstride::max(place - job.problem.values.rows, Index{0});
  Index high = gridstride::min(place, job.problem.out.rows);
  while (low < high) {
    const Index middle = low + (high - low) / 2;
    if (job.problem.offset(middle + 1) + middle < place) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  job.first_segments[share] = high;
}

template <Team T, class Job>
GRIDSTRIDE_FUNCTION void find_shares(const T& team, const Job& job) {
  for (Index share = team.block() * team.size() + team.rank(); share <= job.tiling.shares;
       share += team.blocks() * team.size())
    find_share(job, share);
}

/// For a GPU's block with one unit, if no launch has searched. Neighbours store the same bound.
template <Team T, class Job>
GRIDSTRIDE_FUNCTION void find_own_share(const T& team, const Job& job) {
  if (job.tiling.search_blocks > 0 || job.tiling.shares == 1) return;
  if (team.rank() < 2) find_share(job, divide(team.block(), job.tiling.bands).whole + team.rank());
  team.barrier();  // Both bounds are stored.
}

/// A share holds `ends` + 1 pieces: of the segments that end in it, and of the open one.
struct Share {
  Index index;
  Index first_segment;
  Index first_value;
  int ends;
  int values;

  template <class Job>
  GRIDSTRIDE_FUNCTION Share(const Job& job, Index share) : index(share) {
    const bool only = job.tiling.shares == 1;  // Then nobody has searched.
    const Index size = job.tiling.share;
    first_segment = only ? 0 : job.first_segments[share];
    const Index next = only ? job.problem.out.rows : job.first_segments[share + 1];
    ends = static_cast<int>(gridstride::min(gridstride::max(next - first_segment, Index{0}), size));
    first_value = gridstride::min(share * size - first_segment, job.problem.values.rows);
    values = clipped(first_value, static_cast<int>(size) - ends, job.problem.values.rows);
  }

  /// An offset as a place among this share's values; -1 if it lies before them.
  GRIDSTRIDE_FUNCTION int place_of(Index offset) const {
    return offset < first_value ? -1 : static_cast<int>(gridstride::min(offset - first_value, Index{values}));
  }

  /// Where piece `piece` begins, and so where the one before it ends.
  template <class Problem>
  GRIDSTRIDE_FUNCTION int bound(const Problem& problem, int piece) const {
    return place_of(problem.offsets[gridstride::min(first_segment + piece, problem.out.rows)]);
  }
};

struct Span {
  int begin;
  int count;
  bool continued;  // The segment began in an earlier share.

  GRIDSTRIDE_FUNCTION Span(int from, int to)
      : begin(gridstride::max(from, 0)), count(gridstride::max(to - begin, 0)), continued(from < 0) {}
};

template <class Job, class State>
GRIDSTRIDE_FUNCTION void deliver_piece(const Job& job, const Share& share, int piece, const Span& span, Index column,
                                       const State& state) {
  if (piece == share.ends) {
    job.tails[column * job.tiling.shares + share.index] = state;
  } else if (piece == 0 && span.continued) {
    job.heads[column * job.tiling.shares + share.index] = state;
  } else {
    job.problem.out(share.first_segment + piece, column) = job.problem.fold.finish(state, span.count);
  }
}

/// Long pieces wait here, in scratch, for more threads. Each is reduced on its own, so their order changes no result.
class PieceQueue {
 public:
  /// `slots` holds `capacity` + 1 integers.
  GRIDSTRIDE_FUNCTION PieceQueue(int* slots, int capacity) : slots_(slots), capacity_(capacity) {}

  /// A barrier must lie between this and any other use.
  template <Team T>
  GRIDSTRIDE_FUNCTION void clear(const T& team) const {
    if (team.rank() == 0) slots_[0] = 0;
  }
  GRIDSTRIDE_FUNCTION void push(int piece) const {
    const int slot = take_number(slots_);
    if (slot < capacity_) slots_[1 + slot] = piece;
  }
  GRIDSTRIDE_FUNCTION int size() const { return gridstride::min(slots_[0], capacity_); }
  /// Only pieces that overlap, as those of bad offsets do, can be too many. The last to come are then dropped.
  GRIDSTRIDE_FUNCTION bool overflowed() const { return slots_[0] > capacity_; }
  GRIDSTRIDE_FUNCTION int operator[](int slot) const { return slots_[1 + slot]; }

 private:
  int* slots_;
  int capacity_;
};

/// For a share that dropped pieces, and so has no right result. Its carries of `columns` from `left` are read anyway.
template <Team T, class Job>
GRIDSTRIDE_FUNCTION void clear_carries(const T& team, const Job& job, const Share& share, Index left, int columns) {
  GRIDSTRIDE_ROLLED
  for (int column = team.rank(); column < columns; column += team.size()) {
    const Index carry = (left + column) * job.tiling.shares + share.index;
    job.heads[carry] = job.tails[carry] = job.problem.fold.identity();
  }
  team.barrier();  // Pieces that were kept may overwrite them.
}

/// Completes the segments that span shares: a thread for each share and column, and the block for the very long ones.
/// `queue_slots` holds team.size() + 1 integers.
template <Team T, class Job, class State>
GRIDSTRIDE_FUNCTION void join_carries(const T& team, const Job& job, int* queue_slots, State* scratch) {
  const auto& problem = job.problem;
  const Index items = job.tiling.shares * problem.out.columns;
  const PieceQueue queue(queue_slots, team.size());
  // Returns false, and does nothing, if the segment spans more shares than `most`.
  const auto join = [&](Index item, const Seat& seat, Index most) {
    const auto [column, index] = divide(item, job.tiling.shares);
    const Share share(job, index);
    if (share.ends == 0 || share.bound(problem, 0) >= 0) return true;
    const Index begin = problem.offset(share.first_segment);
    const Index spanned =
        gridstride::max(index - divide(begin + share.first_segment, job.tiling.share).whole, Index{0});
    if (spanned > most) return false;
    const State before =
        merge_partials(team, problem.fold, {job.tails + item - spanned, 1}, static_cast<int>(spanned), seat, scratch);
    if (seat.lane == 0) {
      problem.out(share.first_segment, column) = problem.fold.finish(problem.fold.merge(before, job.heads[item]),
                                                                     problem.offset(share.first_segment + 1) - begin);
    }
    return true;
  };
  for (Index first = team.block() * team.size(); first < items; first += team.blocks() * team.size()) {
    queue.clear(team);
    team.barrier();  // The queue is empty.
    const Index most = team.size() == 1 ? highest<Index> : 16;
    if (first + team.rank() < items && !join(first + team.rank(), Seat{0, 1, 0, 1}, most)) queue.push(team.rank());
    team.barrier();  // The queue is full.
    for (int slot = 0; slot < queue.size(); ++slot)
      join(first + queue[slot], seat_in(team, team.size()), highest<Index>);
    team.barrier();  // All have read it.
  }
}

}  // namespace gridstride::detail
