// Folding pieces of segments straight from memory, which is how a CPU takes its share.
#pragma once

#include <gridstride/thread/shares.hpp>

namespace gridstride::detail {

/// Folds this lane's share of `count` values of a column, from place `first` on, straight from memory.
template <class Walk, class Problem, class State>
GRIDSTRIDE_FUNCTION State fold_values(const Problem& problem, State state, Index column, Index first, int count,
                                      int lane, int lanes) {
  if (problem.order == nullptr) {
    return fold_line<Walk>(problem.fold, state, Count{first, 1}, count, lane, lanes,
                           problem.values.column(column, first));
  }
  for (int at = lane; at < count; at += lanes) {
    const Index row = problem.order[first + at];
    state = problem.fold.step(state, row, problem.values(row, column));
  }
  return state;
}

/// Steps that are cheap enough to waste on the values of the next segment.
template <class Problem>
concept FoldsMasked = std::is_arithmetic_v<typename Problem::State> &&
    (std::derived_from<decltype(Problem::fold.op), MergeBySum> || OneOf<decltype(Problem::fold.op), Min, Max>);

inline constexpr int shortest_masked = 16;
inline constexpr int longest_masked = 64;

/// On a CPU, short pieces of changing lengths cost a mispredicted branch each, unless their last pack is read whole and
/// masked. The values must go on that far.
template <class Walk, class Fold, class Element>
GRIDSTRIDE_FUNCTION auto fold_masked(const Fold& fold, const Element* values, Index first, int count) {
  using State = typename Fold::State;
  constexpr int width = shortest_masked;
  using Lane = std::conditional_t<sizeof(Element) == 8, Index, int>;  // A narrower one would halve the vectors.
  // Compared with the counter itself, GCC would split the loop there and bring the branch back.
  constexpr Pack<Lane, width> places{{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15}};
  static_assert(width == 16);
  Pack<State, width> chains;
  const auto advance = [&](int at, const auto& before) {
    const Element* pack = values + first + at;
    for (int line = 0; line < width * int{sizeof(Element)}; line += cache_line_bytes)
      prefetch(pack, Walk::prefetch_bytes + line);
    GRIDSTRIDE_VECTOR_LOOP
    for (Lane i = 0; i < width; ++i) {
      const State state = before(i);
      chains.item[i] = select(places[i] < count - at, fold.step(state, first + at + i, pack[i]), state);
    }
  };
  advance(0, [&](Lane) { return fold.identity(); });
  GRIDSTRIDE_ROLLED
  for (int at = width; at < count; at += width) advance(at, [&](Lane i) { return chains.item[i]; });
  return merge_pack(chains, [&](State x, State y) { return fold.merge(x, y); });
}

/// Finishes segments from `segment` on, which begins at place `from`, for as long as they are short and end by `limit`.
/// Returns the first that is left. Nothing else is in this loop, since a segment takes only a few cycles.
/// `T` keeps the copies of different instruction sets apart.
template <Team T, class Problem, class Offset>
GRIDSTRIDE_COLD_FUNCTION __attribute__((flatten)) Index fold_short_segments(const Problem& shared, Line<Offset> offsets,
                                                                            Index column, Index segment, Index end,
                                                                            Index from, Index limit) {
  const auto fold = shared.fold;  // Copies, which no store to the results can be suspected of changing.
  const auto* values = shared.values.column(column).data;
  const auto out = shared.out.column(column);
  for (; segment < end; ++segment) {
    const Index to = offsets[segment + 1];
    if (to < from || to > limit || to - from > longest_masked) break;
    out[segment] =
        fold.finish(fold_masked<typename T::Walk>(fold, values, from, static_cast<int>(to - from)), to - from);
    from = to;
  }
  return segment;
}

/// Out of line too, or its sums would be kept in memory for the sake of the call above.
template <Team T, class Problem>
GRIDSTRIDE_COLD_FUNCTION __attribute__((flatten)) auto fold_long_piece(const Problem& problem, Index column,
                                                                       Index first, int count) {
  return fold_values<typename T::Walk>(problem, problem.fold.identity(), column, first, count, 0, 1);
}

/// Folds a seat's share of a piece into `state`.
template <Team T, class Problem, class State>
GRIDSTRIDE_FUNCTION State fold_column(const Problem& problem, State state, Index column, Index first, int count,
                                      const Seat& seat) {
  if constexpr (!T::Walk::gpu) {
    if (seat.lanes == 1) return problem.fold.merge(state, fold_long_piece<T>(problem, column, first, count));
  }
  return fold_values<typename T::Walk>(problem, state, column, first, count, seat.lane, seat.lanes);
}

/// A CPU thread follows its pieces straight through memory.
template <Team T, class Job>
GRIDSTRIDE_FUNCTION void fold_share_in_place(const T& team, const Job& job, const Share& share, Index column) {
  const auto& problem = job.problem;
  const int each = share.ends / team.size() + 1;
  const int end = gridstride::min((team.rank() + 1) * each, share.ends + 1);
  int from = share.bound(problem, team.rank() * each);
  for (int piece = team.rank() * each; piece < end; ++piece) {
    int to = share.bound(problem, piece + 1);
    if constexpr (FoldsMasked<decltype(job.problem)>) {
      if (from >= 0 && to - from <= longest_masked && problem.values.row_stride == 1 && problem.order == nullptr) {
        const Index limit = gridstride::min(share.first_value + share.values, problem.values.rows - shortest_masked);
        const Index left = problem.offsets.visit([&](const auto& offsets) {
          return fold_short_segments<T>(problem, offsets, column, share.first_segment + piece,
                                        share.first_segment + gridstride::min(end, share.ends),
                                        share.first_value + from, limit);
        });
        piece = static_cast<int>(left - share.first_segment);
        if (piece == end) return;
        from = share.bound(problem, piece);
        to = share.bound(problem, piece + 1);
      }
    }
    const Span span(from, to);
    deliver_piece(job, share, piece, span, column,
                  fold_long_piece<T>(problem, column, share.first_value + span.begin, span.count));
    from = to;
  }
}

}  // namespace gridstride::detail
