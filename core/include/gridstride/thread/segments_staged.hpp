// Folding a share of ragged rows from scratch, which is how a GPU takes a column or narrow rows.
//
// A block stages its share, so that threads can follow their own segments at no cost in bandwidth. Short pieces of
// segments get a thread for each column. Longer ones are queued and then get part of a warp, a warp or the block, so no
// warp idles behind one long loop.
#pragma once

#include <gridstride/thread/segment_scratch.hpp>

namespace gridstride::detail {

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

template <class Element>
GRIDSTRIDE_FUNCTION void stage_value(Element* to, const Element* from) {
  if constexpr (std::is_arithmetic_v<Element> && (sizeof(Element) == 4 || sizeof(Element) == 8)) {
    copy_async<sizeof(Element)>(to, from);
  } else {
    *to = *from;
  }
}

/// Starts copying a run of values, and returns where the first of them lands. The copy keeps the source's alignment, so
/// all but its ends go in packs.
template <Team T, class Element>
GRIDSTRIDE_FUNCTION Element* stage_run(const T& team, const Element* from, int count, Element* to) {
  constexpr int pack = access_bytes / sizeof(Element);
  const PackedPart<pack> packed(from, count);
  to += packed.skew;
  for (int at = packed.head + team.rank() * pack; at < packed.tail; at += team.size() * pack)
    copy_async(to + at, from + at);
  for (int item = team.rank(); item < packed.head + count - packed.tail; item += team.size()) {
    const int at = item < packed.head ? item : item - packed.head + packed.tail;
    stage_value(to + at, from + at);
  }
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

/// One column of a share, or all columns of its narrow rows. The whole team takes each step.
template <SegmentKernel Kernel, Team T, class Job>
class StagedShare {
 public:
  GRIDSTRIDE_FUNCTION StagedShare(const T& team, const Job& job, const Share& share, Index left, char* memory)
      : team_(team),
        job_(job),
        share_(share),
        left_(left),
        memory_(memory),
        scratch_(segment_scratch<Kernel, Walk, T::warp>(job, team.size())),
        values_(scratch_.staged(memory)),
        bounds_(reinterpret_cast<int*>(memory + scratch_.bytes()) - (share.ends + 2)) {}

  GRIDSTRIDE_FUNCTION void fold() {
    queue_of(false).clear(team_);
    queue_of(true).clear(team_);
    stage_values();
    commit_copies();
    stage_bounds();
    wait_for_copies();
    team_.barrier();  // Values and bounds are staged, and the queues are empty.
    fold_short_pieces();
    team_.barrier();  // The queues are full.
    if (queue_of(false).overflowed() || queue_of(true).overflowed()) clear_carries(team_, job_, share_, left_, width());
    GRIDSTRIDE_ROLLED
    for (int is_long = 0; is_long < 2; ++is_long) fold_queue(is_long == 1);
    team_.barrier();  // Scratch may be filled again.
  }

 private:
  using Walk = typename T::Walk;
  using Problem = decltype(Job::problem);
  using Element = typename Problem::Element;
  using State = typename Problem::State;
  static constexpr bool one_column = Kernel == SegmentKernel::columns;

  GRIDSTRIDE_FUNCTION int width() const { return one_column ? 1 : job_.tiling.band; }

  /// A lane for each column. Threads that make no whole group are left out.
  GRIDSTRIDE_FUNCTION Seat seat_in_row() const {
    if (one_column) return {0, 1, team_.rank(), team_.size()};
    Seat seat = seat_in(team_, width());
    if (seat.group == seat.groups) seat.group = job_.tiling.share + 1;
    return seat;
  }

  GRIDSTRIDE_FUNCTION PieceQueue queue_of(bool is_long) const {
    return {scratch_.queue(memory_) + (is_long ? job_.tiling.queue_size + 1 : 0), job_.tiling.queue_size};
  }

  GRIDSTRIDE_FUNCTION void stage_values() {
    const Problem& problem = job_.problem;
    const Matrix<const Element>& from = problem.values;
    if constexpr (std::is_arithmetic_v<Element>) {
      if (problem.order == nullptr && from.row_stride == width() && (one_column || from.column_stride == 1)) {
        values_ = stage_run(team_, from.row(share_.first_value, left_).data, share_.values * width(), values_);
        return;
      }
    }
    const Seat seat = seat_in_row();
    const Line<const Element> column = from.column(left_ + seat.lane);
    for (int at = seat.group; at < share_.values; at += seat.groups)
      stage_value(values_ + at * width() + seat.lane, &column[problem.row_at(share_.first_value + at)]);
  }

  GRIDSTRIDE_FUNCTION void stage_bounds() const {
    const int known = clipped(share_.first_segment, share_.ends + 2, job_.problem.out.rows + 1);
    job_.problem.offsets.visit([&](const auto& offsets) {
      const auto keep = [&](int piece, const auto& offset) { bounds_[piece] = share_.place_of(offset[0]); };
      walk_packs<Walk, 1, 4, false>(0, known, team_.rank(), team_.size(), keep, offsets.from(share_.first_segment));
    });
    if (team_.rank() == 0 && known < share_.ends + 2)
      bounds_[share_.ends + 1] = 0;  // No segment is open after the last.
  }

  /// This lane's part of one column of a span. Only several lanes of one dense column gain by packs.
  template <bool InPacks>
  GRIDSTRIDE_FUNCTION State fold_span(const Span& span, int column, const Seat& seat) const {
    const Problem& problem = job_.problem;
    State state = problem.fold.identity();
    const auto add = [&](int at, const auto& value) {
      state = problem.fold.step(state, problem.row_at(share_.first_value + at), value);
    };
    if constexpr (InPacks) {
      walk_staged<Walk>(values_, span, seat, add);
    } else {
      const Element* const own = values_ + column;
      walk_packs<Walk, 1, 4, one_column>(
          span.begin, span.begin + span.count, seat.lane, seat.lanes,
          [&](int at, const auto& value) { add(at, value[0]); }, Line{own, width()});
    }
    return state;
  }

  GRIDSTRIDE_FUNCTION void fold_short_pieces() const {
    const Seat seat = seat_in_row();
    for (int piece = seat.group; piece <= share_.ends; piece += seat.groups) {
      const Span span(bounds_[piece], bounds_[piece + 1]);
      if (span.count <= job_.tiling.short_limit) {
        deliver_piece(job_, share_, piece, span, left_ + seat.lane, fold_span<false>(span, seat.lane, {0, 1, 0, 1}));
      } else if (seat.lane == 0) {
        queue_of(span.count > middling_limit).push(piece);
      }
    }
  }

  GRIDSTRIDE_FUNCTION int lanes_for_queue(bool is_long) const {
    if (!one_column) return is_long ? job_.tiling.lanes : gridstride::min(job_.tiling.lanes, middling_lanes);
    const bool alone = queue_of(true).size() == 1 && queue_of(false).size() == 0;
    return !is_long ? middling_lanes : alone ? team_.size() : 32;
  }

  /// Each column of each waiting piece gets a group of lanes.
  GRIDSTRIDE_FUNCTION void fold_queue(bool is_long) const {
    const PieceQueue queue = queue_of(is_long);
    const int waiting = queue.size() * width();
    if (waiting == 0) return;
    const Seat seat = seat_in(team_, lanes_for_queue(is_long));
    // Long pieces start from the last warp, which has the fewest of the others.
    const int own = is_long ? seat.groups - 1 - seat.group : seat.group;
    for (int first = 0; first < waiting; first += seat.groups) {
      const bool real = first + own < waiting;
      if (T::warp > 1 && lanes_where(real) == 0) break;
      const int item = real ? first + own : first;
      const int piece = queue[item / width()];
      const int column = item % width();
      const Span span(bounds_[piece], real ? bounds_[piece + 1] : 0);
      const State state = merge_lanes(team_, job_.problem.fold, fold_span<one_column>(span, column, seat), seat,
                                      scratch_.states(memory_));
      if (real && seat.lane == 0) deliver_piece(job_, share_, piece, span, left_ + column, state);
    }
  }

  const T& team_;
  const Job& job_;
  Share share_;
  Index left_;
  char* memory_;
  SegmentScratch<Problem> scratch_;
  Element* values_;
  int* bounds_;
};

}  // namespace gridstride::detail
