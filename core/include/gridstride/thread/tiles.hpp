// What the portable and the native tiled kernels share: the job, the order of tiles, and the merge of splits.
#pragma once

#include <gridstride/thread/distance_sinks.hpp>
#include <gridstride/thread/micro_tile.hpp>
#include <gridstride/thread/pack.hpp>
#include <gridstride/thread/sinks.hpp>

namespace gridstride::detail {

template <class Problem, PairsTile Tile>
struct TiledJob {
  using T = typename Problem::Element;
  Problem problem;
  PairsTiling tiling;
  PackJob<T, Tile::a_width, Tile::width> packed;
  T* totals;    // A tile for each block, if they do not fit in scratch.
  T* partials;  // Splits x rows x columns, if the inner dimension is split.

  GRIDSTRIDE_FUNCTION Matrix<T> partial(Index split) const {
    return row_major(partials + split * problem.a.rows * problem.b.rows, problem.a.rows, problem.b.rows);
  }
};

struct Unit {
  Index top;
  Index left;
  int rows;
  int columns;
  Index split;  // Or the group, for a sink that folds rows and has no splits.
  Index first_step;
  Index end_step;
  bool wanted;
};

/// Tiles are numbered down bands of a few rows, so that those running together share operands in the cache.
template <class Job>
GRIDSTRIDE_FUNCTION Unit unit_of(const Job& job, Index index) {
  constexpr int band_rows = 8;
  constexpr bool reduces = Reducing<decltype(job.problem.sink)>;
  const PairsTiling& tiling = job.tiling;
  const Index across = reduces ? tiling.groups : tiling.column_tiles;
  const auto [round, tile] = divide(index, tiling.period);
  if (reduces && tile >= tiling.row_tiles * across) return {};
  const auto [band, in_band] = divide(tile, band_rows * across);
  const auto [column, row] = divide(in_band, clipped(band * band_rows, band_rows, tiling.row_tiles));
  const Index top = (band * band_rows + row) * tiling.rows;
  const Index left =
      (reduces ? divide(round * tiling.leap, tiling.rounds).rest * across + column : column) * tiling.columns;
  const int rows = clipped(top, tiling.rows, job.problem.a.rows);
  const bool by_groups = reduces && tiling.splits == 1;
  const Index first_step = by_groups ? 0 : round * tiling.split_steps;
  return {top,
          left,
          rows,
          clipped(left, tiling.columns, job.problem.b.rows),
          by_groups ? column : round,
          first_step,
          gridstride::min(first_step + tiling.split_steps, tiling.steps),
          left < job.problem.b.rows && wants_tile(job.problem.sink, top, left + tiling.columns) &&
              job.problem.gate.admits(top, rows, left)};
}

/// The filter runs only on large problems, which need neither splits nor the fused strategy.
template <class Job>
concept MayBeSmall = !std::same_as<decltype(Job::problem.sink), FilterSink>;

/// In the fused strategy other blocks may raise the flag at any time, so one thread reads it for all, and leaves it in
/// the totals' padding. The whole team calls it, after a barrier.
template <Team T, class Job, class Element>
GRIDSTRIDE_FUNCTION bool agree_on_unusual(const T& team, const Job& job, Element* totals, int pitch) {
  if constexpr (Suspects<decltype(job.problem.op), Element>) {
    if (team.rank() == 0) totals[pitch - 1] = job.packed.watch.saw(Seen::unusual) ? 1 : 0;
    team.barrier();  // The answer is there.
    return totals[pitch - 1] != 0;
  } else {
    return false;
  }
}

/// Hands a unit's finished totals to the sink, or keeps them until all splits are done.
template <bool MayBeFused = false, Team T, class Job, class Element>
GRIDSTRIDE_FUNCTION void deliver(const T& team, const Job& job, const Unit& unit, Element* totals, int pitch) {
  const Matrix<Element> tile{totals, unit.rows, unit.columns, pitch, 1};
  if constexpr (MayBeSmall<Job>) {
    if (job.tiling.splits > 1) {
      return map_tile(team, Copy{}, job.partial(unit.split).block(unit.top, unit.left, unit.rows, unit.columns), false,
                      tile.read_only());
    }
  }
  const bool unusual = MayBeFused ? agree_on_unusual(team, job, totals, pitch) : job.packed.watch.saw(Seen::unusual);
  consume(team, job.problem,
          FinishedTile<Element>{tile, unit.top, unit.left, unusual, unit.split,
                                unit.left < job.tiling.groups * job.tiling.columns});
}

/// Merges the splits, in a fixed order, into the first, and hands that to the sink.
template <Team T, class Job>
GRIDSTRIDE_FUNCTION void merge_splits(const T& team, const Job& job) {
  using Element = typename Job::T;
  using Wide = Work<decltype(job.problem.op), Element>;
  const Matrix<Element> merged = job.partial(0);
  const auto& op = job.problem.op;
  const int merge_rows = job.tiling.merge_rows;
  const Seat seat = seat_in(team, T::warp > 1 ? job.tiling.merge_lanes : 1);
  for (Index index = team.block(); index < ceil_div(merged.rows, merge_rows) * job.tiling.column_tiles;
       index += team.blocks()) {
    const auto [band, column] = divide(index, job.tiling.column_tiles);
    const Index top = band * merge_rows;
    const Index left = column * job.tiling.columns;
    if (!wants_tile(job.problem.sink, top, left + job.tiling.columns)) continue;
    const int rows = clipped(top, merge_rows, merged.rows);
    const int columns = clipped(left, job.tiling.columns, merged.columns);
    const Matrix<Element> tile = merged.block(top, left, rows, columns);
    for (int first = 0; first < rows * columns; first += seat.groups) {
      const bool real = first + seat.group < rows * columns;
      const int at = real ? first + seat.group : 0;
      Element* entry = &tile(at / columns, at % columns);
      Wide total = op.template identity<Element>();
      walk_packs<typename T::Walk, 1, 2 * T::Walk::scalar_batch, false>(
          0, real ? static_cast<int>(job.tiling.splits) : 0, seat.lane, seat.lanes,
          [&](int, const auto& partial) { total = op.merge(total, Wide(partial[0])); },
          Line<const Element>{entry, merged.rows * merged.columns});
      if constexpr (T::warp > 1) total = merge_in_warp(op, total, seat.lanes);
      if (real && seat.lane == 0) *entry = static_cast<Element>(total);
    }
    team.barrier();  // The sink deals the entries out differently.
    consume(team, job.problem, FinishedTile<Element>{tile, top, left, job.packed.watch.saw(Seen::unusual), column});
  }
}

}  // namespace gridstride::detail
