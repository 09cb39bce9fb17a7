// What the portable and the native tiled kernels share: the job, the order of tiles, and a GPU block's geometry.
#pragma once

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
  Index split;
  Index first_step;
  Index end_step;
};

/// Tiles are numbered down bands of a few rows, so that those running together share operands in the cache.
template <class Job>
GRIDSTRIDE_FUNCTION Unit unit_of(const Job& job, Index index) {
  constexpr int band_rows = 8;
  const PairsTiling& tiling = job.tiling;
  const auto [split, tile] = divide(index, tiling.tiles());
  const auto [band, in_band] = divide(tile, band_rows * tiling.column_tiles);
  const auto [column, row] = divide(in_band, clipped(band * band_rows, band_rows, tiling.row_tiles));
  const Index top = (band * band_rows + row) * tiling.rows;
  const Index left = column * tiling.columns;
  const Index first_step = split * tiling.split_steps;
  return {top,
          left,
          clipped(top, tiling.rows, job.problem.a.rows),
          clipped(left, tiling.columns, job.problem.b.rows),
          split,
          first_step,
          gridstride::min(first_step + tiling.split_steps, tiling.steps)};
}

/// Hands a unit's finished totals to the sink, or keeps them until all splits are done.
template <Team T, class Job, class Element>
GRIDSTRIDE_FUNCTION void deliver(const T& team, const Job& job, const Unit& unit, const Element* totals, int pitch) {
  const Matrix<const Element> tile{totals, unit.rows, unit.columns, pitch, 1};
  if (job.tiling.splits == 1) {
    consume(team, job.problem, tile, unit.top, unit.left);
  } else {
    map_tile(team, Copy{}, job.partial(unit.split).block(unit.top, unit.left, unit.rows, unit.columns), false, tile);
  }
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
    consume(team, job.problem, tile.read_only(), top, left);
  }
}

/// A GPU block with one micro-tile a thread, and its stages of panels in scratch.
template <PairsTile Tile, class T>
struct StagedTile {
  static constexpr int thread_rows = Tile::rows / MicroTile<Tile, T>::rows;
  static constexpr int thread_columns = Tile::columns / MicroTile<Tile, T>::columns;
  static constexpr int threads = thread_rows * thread_columns;
  static constexpr int a_count = Tile::rows / Tile::width;
  static constexpr int b_count = Tile::columns / Tile::width;
  static constexpr int panel_size = Tile::depth * Tile::width;
  static constexpr int panel_pitch = panel_size + Tile::width;  // Neighbouring panels start in different banks.
  static constexpr int stage_size = (a_count + b_count) * panel_pitch;
  static constexpr int pitch = totals_pitch<Tile>(Tile::columns);
  static constexpr int steps_per_run = run_length / Tile::depth;
  static_assert(Tile::a_width == Tile::width && Tile::width * sizeof(T) == access_bytes);
  static_assert(thread_rows % 4 == 0 && thread_columns % 8 == 0 && threads % Tile::depth == 0);

  int row;
  int column;
  int copy_panel;
  int copy_offset;

  // A warp is 4 x 8 threads in Z order: a 16-byte read of scratch takes half the cycles if pairs of lanes share it.
  GRIDSTRIDE_FUNCTION explicit StagedTile(int rank)
      : row(rank / 32 / (thread_columns / 8) * 4 + (rank >> 3 & 2) + (rank & 1)),
        column(rank / 32 % (thread_columns / 8) * 8 + (rank >> 1 & 7)),
        copy_panel(rank / Tile::depth),
        copy_offset(rank % Tile::depth * Tile::width) {}

  /// Starts copying the first `present` of `Count` panels. The rest hold stale values, whose results nobody reads.
  template <int Count>
  GRIDSTRIDE_FUNCTION void copy_panels(T* to, const T* from, int present) const {
    constexpr int at_once = threads / Tile::depth;
    to += copy_panel * panel_pitch + copy_offset;
    from += copy_panel * panel_size + copy_offset;
    GRIDSTRIDE_UNROLL
    for (int panel = 0; panel < Count; panel += at_once) {
      if (panel + copy_panel < present) copy_async(to + panel * panel_pitch, from + panel * panel_size);
    }
  }

  /// The main loop over a unit's steps, with `Stages - 1` of them in flight. Leaves the tile in `totals`.
  template <int Stages, Team Block, class Job, class Op>
  GRIDSTRIDE_FUNCTION void multiply(const Block& team, const Job& job, const Op& op, const Unit& unit, T* stages,
                                    T* totals) const {
    const T* a = job.packed.a.panels.at(unit.first_step, unit.top / Tile::width);
    const T* b = job.packed.b.panels.at(unit.first_step, unit.left / Tile::width);
    const int a_present = ceil_div(unit.rows, Tile::width);
    const int b_present = ceil_div(unit.columns, Tile::width);
    const auto steps = static_cast<int>(unit.end_step - unit.first_step);
    const int last_count = clipped((unit.end_step - 1) * Tile::depth, Tile::depth, job.problem.a.columns);
    const auto start_copy = [&](int step, int stage) {
      if (step < steps) {
        copy_panels<a_count>(stages + stage * stage_size, a, a_present);
        copy_panels<b_count>(stages + stage * stage_size + a_count * panel_pitch, b, b_present);
        a += job.packed.a.panels.count * panel_size;
        b += job.packed.b.panels.count * panel_size;
      }
      commit_copies();
    };
    GRIDSTRIDE_UNROLL
    for (int step = 0; step < Stages - 1; ++step) start_copy(step, step);

    MicroTile<Tile, T> micro;
    int stage = 0;
    for (int step = 0; step < steps;) {
      const bool first = step == 0;
      micro.reset(op);
      GRIDSTRIDE_ROLLED
      do {
        wait_for_copies<Stages - 2>();
        team.barrier();  // This step's panels have arrived, and all have left the stage that is filled next.
        start_copy(step + Stages - 1, stage == 0 ? Stages - 1 : stage - 1);
        const T* panels = stages + stage * stage_size;
        micro.advance(op, panels + row * panel_pitch, thread_rows * panel_pitch,
                      panels + (a_count + column) * panel_pitch, thread_columns * panel_pitch,
                      (unit.first_step + step) * Tile::depth, step == steps - 1 ? last_count : Tile::depth);
        stage = stage == Stages - 1 ? 0 : stage + 1;
        ++step;
      } while (step < steps && step % steps_per_run != 0);
      micro.flush(op, totals + (row * pitch + column) * Tile::width, pitch, thread_rows * Tile::width,
                  thread_columns * Tile::width, first);
    }
  }
};

}  // namespace gridstride::detail
