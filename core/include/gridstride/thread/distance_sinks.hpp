// The sinks for distances: they repair the entries that left the type's range, then store the tile or fold its rows.
#pragma once

#include <gridstride/ops/distance_problems.hpp>
#include <gridstride/thread/neighbour_sinks.hpp>

namespace gridstride::detail {

/// Turns a total into its distance, unless the repair has done so.
template <class Op>
struct Finisher {
  Op op;
  Index columns;
  bool done;

  template <class T>
  GRIDSTRIDE_FUNCTION T operator()(T total) const {
    if constexpr (AlwaysSuspects<Op, T>) {
      return total;
    } else {
      const T distance = finish_total(op, total, columns);
      return Suspects<Op, T> && done ? total : distance;
    }
  }

  /// For tests that need no root: if a distance is at most `limit`, rough(its total) is at most rough_limit(limit).
  template <class T>
  GRIDSTRIDE_FUNCTION T rough(T total) const {
    return std::same_as<Op, Euclidean> ? total : (*this)(total);
  }
  template <class T>
  GRIDSTRIDE_FUNCTION T rough_limit(T limit) const {
    constexpr T margin = 1 + T(sizeof(T) == 4 ? 0x1p-20 : 0x1p-49);  // For a few roundings.
    return std::same_as<Op, Euclidean> && !done && limit > 0 ? limit * limit * margin : limit;
  }

  /// For a CPU, whose compiler makes no vectors of a long step that has the choice above in it.
  template <class T>
  GRIDSTRIDE_FUNCTION void finish_in_place(T* totals, int count) const {
    if (done) return;
    const Finisher own = *this;  // A copy, which no store can be suspected of changing.
    for (int j = 0; j < count; ++j) totals[j] = finish_total(own.op, totals[j], own.columns);
  }
};

/// A CPU finishes a row with its vectors, and then looks for the few entries to compute again.
template <class Problem, class Op, class Element>
GRIDSTRIDE_FUNCTION void repair_row(const Problem& problem, const Finisher<Op>& finisher,
                                    const FinishedTile<Element>& tile, int i) {
  constexpr int stretch = 128;
  for (Index first = 0; first < tile.totals.columns; first += stretch) {
    Element* totals = tile.totals.row(i, first).data;
    const int count = clipped(first, stretch, tile.totals.columns);
    Element suspects[stretch];
    for (int j = 0; j < count; ++j) suspects[j] = finisher.op.suspect(totals[j]) ? 1 : 0;
    finisher.finish_in_place(totals, count);
    const auto is_set = [](int /*j*/, Element suspect) { return suspect != 0; };
    for_each_passing<CpuWalk>(suspects, count, is_set, [&](int j) {
      totals[j] = careful_distance(problem.op, problem.a.row(tile.top + i), problem.b.row(tile.left + first + j),
                                   problem.a.columns);
    });
  }
}

/// Where a suspect total is possible, finishes the tile in place and computes those entries again from the operands.
template <Team T, class Op, class Element, class Sink>
GRIDSTRIDE_FUNCTION Finisher<Op> repair(const T& team, const PairsProblem<Op, Element, Sink>& problem,
                                        const FinishedTile<Element>& tile) {
  Finisher<Op> finisher{problem.op, problem.a.columns, false};
  if constexpr (Suspects<Op, Element>) {
    if (!tile.unusual) return finisher;

    const Seat seat = seat_in(team, T::Walk::gpu ? 32 : 1);
    for (int i = seat.group; i < tile.totals.rows; i += seat.groups) {
      if constexpr (T::Walk::gpu) {
        GRIDSTRIDE_ROLLED
        for (int j = seat.lane; j < tile.totals.columns; j += seat.lanes) {
          Element& total = tile.totals(i, j);
          total = problem.op.suspect(total) ? careful_distance(problem.op, problem.a.row(tile.top + i),
                                                               problem.b.row(tile.left + j), problem.a.columns)
                                            : finish_total(problem.op, total, problem.a.columns);
        }
      } else {
        repair_row(problem, finisher, tile, i);
      }
    }
    team.barrier();  // The sink deals the entries out differently.
    finisher.done = true;
  }
  return finisher;
}

/// Tiles wholly below the diagonal are not computed for one set.
template <class T>
GRIDSTRIDE_FUNCTION bool wants_tile(const DistanceSink<T>& sink, Index top, Index right) {
  return sink.form == DistanceForm::full || top < right;
}

template <Team T, class Op, class Element>
GRIDSTRIDE_FUNCTION void consume(const T& team, const DistanceProblem<Op, Element>& problem,
                                 const FinishedTile<Element>& tile) {
  using Walk = typename T::Walk;
  const Finisher<Op> finisher = repair(team, problem, tile);
  const auto& [out, form] = problem.sink;
  const Index size = problem.a.rows;
  const bool above =
      form == DistanceForm::full || (form == DistanceForm::symmetric && tile.top + tile.totals.rows <= tile.left);
  // Each side of the result is written line by line: lines of the tile, or of its transpose for the other side.
  const int sides = form == DistanceForm::symmetric ? 2 : 1;
  GRIDSTRIDE_ROLLED
  for (int side = 0; side < sides; ++side) {
    const bool turned = form == DistanceForm::full ? out.column_major() : side == 1;
    const Matrix<const Element> totals = turned ? tile.totals.transposed().read_only() : tile.totals.read_only();
    const Matrix<Element> target = form != DistanceForm::condensed && out.column_major() ? out.transposed() : out;
    const Index top = turned ? tile.left : tile.top;
    const Index left = turned ? tile.top : tile.left;
    const bool packs = form != DistanceForm::condensed && starts_lines_on<access_bytes>(target);
    const Seat seat = seat_in(team, !Walk::gpu ? 1 : packs || turned ? 8 : 32);
    const bool bypass = above && !turned && should_bypass<Walk>(target);
    GRIDSTRIDE_ROLLED
    for (int line = seat.group; line < totals.rows; line += seat.groups) {
      const Index i = top + line;
      Index first = left;
      Index end = left + totals.columns;
      if (form != DistanceForm::full && !turned)
        first = gridstride::max(first, form == DistanceForm::condensed ? i + 1 : i);
      if (form != DistanceForm::full && turned) end = gridstride::min(end, i);
      if (first >= end) continue;
      const Line<Element> to = form == DistanceForm::condensed ? out.column(0, i * (2 * size - i - 3) / 2 + first - 1)
                                                               : target.row(i, first);
      if constexpr (!Walk::gpu && Costly<Op> && Suspects<Op, Element>) {
        if (finisher.done) {
          map_line<Walk>(Copy{}, to, static_cast<int>(end - first), 0, 1, bypass, totals.row(line, first - left));
          continue;
        }
      }
      map_line<Walk>(finisher, to, static_cast<int>(end - first), seat.lane, seat.lanes, bypass,
                     totals.row(line, first - left));
    }
    finish_stores(bypass);
  }
}

/// A GPU's reduction, which is fed totals.
template <class Base, class Op>
struct FinishingFold : Base {
  static constexpr bool maps = true;
  Finisher<Op> finisher;

  template <class State, class T>
  GRIDSTRIDE_FUNCTION State step(const State& state, Index position, T total) const {
    return Base::step(state, position, finisher(total));
  }
};

template <class Walk, class Base, class Op>
GRIDSTRIDE_FUNCTION auto fold_of_totals(const Base& fold, [[maybe_unused]] const Finisher<Op>& finisher) {
  if constexpr (Walk::gpu) {
    return FinishingFold<Base, Op>{fold, finisher};
  } else {
    return fold;
  }
}

/// A row of the tile goes to one thread, or to several of a warp's. The same thread meets it in every tile of its
/// group.
template <Team T, class Reducer, class Element, class Op>
GRIDSTRIDE_FUNCTION void fold_tile(const T& team, const ReduceSink<Reducer, Element>& sink,
                                   const Finisher<Op>& finisher, const FinishedTile<Element>& tile) {
  const Seat seat = seat_in(team, lanes_for(team.size() / lanes_for(tile.totals.rows, team.size()), T::warp));
  const auto fold = fold_of_totals<typename T::Walk>(sink.fold, finisher);
  GRIDSTRIDE_ROLLED
  for (int first = 0; first < tile.totals.rows; first += seat.groups) {
    const bool real = first + seat.group < tile.totals.rows;
    const int i = real ? first + seat.group : 0;
    const int columns = real ? static_cast<int>(tile.totals.columns) : 0;
    if constexpr (!T::Walk::gpu) finisher.finish_in_place(tile.totals.row(i).data, columns);
    const Index self = tile.top + i - tile.left;
    const int gap = sink.skips_self && self >= 0 && self < columns ? static_cast<int>(self) : columns;
    auto state = fold.identity();
    GRIDSTRIDE_ROLLED
    for (int begin = 0, end = gap; begin < columns; begin = end + 1, end = columns) {
      state = fold_line<Unprefetched<typename T::Walk>>(fold, state, Count{tile.left + begin, 1}, end - begin,
                                                        seat.lane, seat.lanes, tile.totals.read_only().row(i, begin));
    }
    if constexpr (T::warp > 1) state = merge_in_warp(fold, state, seat.lanes);
    if (!real || seat.lane != 0) continue;
    if (sink.states == nullptr) {
      sink.out[tile.top + i] = fold.finish(state, columns - int{sink.skips_self});
      continue;
    }
    auto& kept = sink.states[tile.group * sink.rows + tile.top + i];
    kept = tile.opens_group ? state : fold.merge(kept, state);
  }
}

template <Team T, class Op, class Element, Reducing Sink>
GRIDSTRIDE_FUNCTION void consume(const T& team, const PairsProblem<Op, Element, Sink>& problem,
                                 const FinishedTile<Element>& tile) {
  const Finisher<Op> finisher = repair(team, problem, tile);
  problem.sink.visit([&](const auto& sink) { fold_tile(team, sink, finisher, tile); });
}

}  // namespace gridstride::detail
