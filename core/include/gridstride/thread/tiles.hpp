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

/// Whether blocks may share a tile's inner dimension. A CPU's small tiles fill it without that.
template <bool Gpu, class Sink>
concept Splittable = !Reducing<Sink> || (Gpu && !std::same_as<Sink, FilterSink>);

/// Hands a unit's finished totals to the sink, or keeps them until all splits are done.
template <Team T, class Job, class Element>
GRIDSTRIDE_FUNCTION void deliver(const T& team, const Job& job, const Unit& unit, Element* totals, int pitch) {
  const Matrix<Element> tile{totals, unit.rows, unit.columns, pitch, 1};
  if constexpr (Splittable<T::Walk::gpu, decltype(job.problem.sink)>) {
    if (job.tiling.splits > 1) {
      return map_tile(team, Copy{}, job.partial(unit.split).block(unit.top, unit.left, unit.rows, unit.columns), false,
                      tile.read_only());
    }
  }
  consume(team, job.problem,
          FinishedTile<Element>{tile, unit.top, unit.left, job.packed.watch.saw(Seen::unusual), unit.split,
                                unit.left < job.tiling.groups * job.tiling.columns});
}

/// A block merges the splits of this many rows of a tile at a time.
inline constexpr int merge_rows = 2;

template <class Job>
GRIDSTRIDE_FUNCTION Index merge_units(const Job& job) {
  return ceil_div(job.problem.a.rows, merge_rows) * job.tiling.column_tiles;
}

/// Merges the splits, in order, into the first, and hands that to the sink.
template <Team T, class Job>
GRIDSTRIDE_FUNCTION void merge_splits(const T& team, const Job& job) {
  using Element = typename Job::T;
  using Wide = Work<decltype(job.problem.op), Element>;
  const Matrix<Element> merged = job.partial(0);
  for (Index index = team.block(); index < merge_units(job); index += team.blocks()) {
    const auto [band, column] = divide(index, job.tiling.column_tiles);
    const Index top = band * merge_rows;
    const Index left = column * job.tiling.columns;
    if (!wants_tile(job.problem.sink, top, left + job.tiling.columns)) continue;
    const int columns = clipped(left, job.tiling.columns, merged.columns);
    const Matrix<Element> tile = merged.block(top, left, clipped(top, merge_rows, merged.rows), columns);
    for (int entry = team.rank(); entry < tile.rows * columns; entry += team.size()) {
      const Line<Element> splits{&tile(entry / columns, entry % columns), merged.rows * merged.columns};
      Wide total = splits[0];
      for (Index split = 1; split < job.tiling.splits; ++split)
        total = job.problem.op.merge(total, Wide(splits[split]));
      splits[0] = static_cast<Element>(total);
    }
    team.barrier();  // The sink deals the entries out differently.
    consume(team, job.problem, FinishedTile<Element>{tile, top, left, job.packed.watch.saw(Seen::unusual), column});
  }
}

}  // namespace gridstride::detail
