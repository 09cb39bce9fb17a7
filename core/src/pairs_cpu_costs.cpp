// Times in nanoseconds of one core of a Sapphire Rapids Xeon, fitted to the tuner's timings of random shapes.
#include <algorithm>
#include <cmath>

#include "pairs_costs.hpp"

namespace gridstride::detail {
namespace {

constexpr double instruction_ns = 0.004;  // For each byte of a vector.
constexpr double cached_bytes = 1.5e6;    // What stays in a core's own cache from call to call.
constexpr double dealing_ns = 2000;

/// Reading a byte of the operands: from the core's own cache, from another's, or from memory.
double fetch_ns(const PairsShape& shape, bool alone) {
  const double bytes = operand_bytes(shape);
  return bytes > 16 * cached_bytes ? 0.11 : bytes > cached_bytes ? 0.07 : alone ? 0.015 : 0.04;
}

/// Starting a line of the result, which the prefetcher has not seen coming.
double line_ns(const PairsShape& shape) {
  const double bytes = double(shape.rows) * double(shape.columns) * shape.element_bytes;
  return bytes > 16 * cached_bytes ? 25 : bytes > cached_bytes ? 10 : 2;
}

/// What a block spends on a piece of the result.
struct Costs {
  double term;
  double a_element;
  double b_element;
  double entry;
  double row;
  double piece;
  double shared_row = 0;  // More for each row of which other pieces have parts.

  [[nodiscard]] double of(double rows, double columns, double depth) const {
    return rows * (columns * (depth * term + entry) + depth * a_element + row) + columns * depth * b_element + piece;
  }
};

/// Pieces are multiples of the least size, up to the most.
struct Sides {
  Index least_rows;
  Index least_columns;
  Index most_rows;
  Index most_columns;
};

/// The side of `parts` equal pieces, or of more if that is too long.
Index side_of(Index length, Index parts, Index least, Index most) {
  return round_up(ceil_div(length, std::max(parts, ceil_div(length, most))), least);
}

/// Threads that take several pieces each even out their speeds.
double parallel_ns(double piece_ns, Index pieces, Index threads) {
  const auto waves = double(ceil_div(pieces, threads));
  return cpu_launch_ns + (waves > 1 ? dealing_ns : 0) + piece_ns * (waves + 0.25);
}

/// Tries a few ways to cut the result into one, three or ten pieces a thread.
TileChoice best_cut(const PairsShape& shape, const Sides& sides, const Costs& costs, Index threads, Index splits) {
  const auto depth = double(ceil_div(shape.depth, splits));
  TileChoice best;
  for (const Index waves : {1, 3, 10}) {
    if (waves > 1 && best.ns < 1e4 * double(waves)) break;
    const Index wanted = std::max<Index>(waves * threads / splits, 1);
    for (Index down = 1; down < 2 * wanted; down *= 2) {
      const Index rows = side_of(shape.rows, std::min(down, wanted), sides.least_rows, sides.most_rows);
      const Index row_tiles = ceil_div(shape.rows, rows);
      const Index across = std::clamp<Index>(wanted / row_tiles, 1, shape.reduces ? shape.most_groups : wanted);
      const Index columns = side_of(shape.columns, across, sides.least_columns, sides.most_columns);
      const Index groups = ceil_div(shape.columns, columns);
      const Index pieces = row_tiles * groups * splits;
      const double sharing = groups > 1 ? double(rows) * costs.shared_row : 0;
      const double ns = parallel_ns(costs.of(double(rows), double(columns), depth) + sharing, pieces, threads);
      if (ns < best.ns) best = {rows, columns, groups, splits, 0, ns};
      if (rows == sides.least_rows) break;
    }
  }
  // So little work is not worth dealing out, and threads that keep their pieces find them in their caches again.
  if (best.ns < 12 * cpu_launch_ns) best.blocks = threads;
  return best;
}

/// The calling thread takes all pieces. They shrink until scratch(rows, columns) fits its stack.
template <class Scratch>
TileChoice solo_cut(const PairsShape& shape, const Sides& sides, const Costs& costs, const Scratch& scratch) {
  Index rows = side_of(shape.rows, 1, sides.least_rows, sides.most_rows);
  Index columns = side_of(shape.columns, 1, sides.least_columns, sides.most_columns);
  while (scratch(rows, columns) * shape.element_bytes > Index{solo_scratch_bytes}) {
    if (rows > sides.least_rows && scratch(sides.least_rows, columns) < scratch(rows, columns)) {
      rows = round_up(rows / 2, sides.least_rows);
    } else if (columns > sides.least_columns) {
      columns = round_up(columns / 2, sides.least_columns);
    } else {
      return {};
    }
  }
  const double pieces = double(ceil_div(shape.rows, rows)) * double(ceil_div(shape.columns, columns));
  return {rows, columns, 1, 1, 1, pieces * costs.of(double(rows), double(columns), double(shape.depth))};
}

/// A panel is a plain copy of a column-major operand, and a transposed one of any other.
double packing_ns(const PairsShape& shape, bool column_major, bool alone) {
  const double copy = column_major ? 0.04 : shape.depth * shape.element_bytes >= 64 ? 0.08 : 0.3;
  return copy + fetch_ns(shape, alone) * shape.element_bytes;
}

Costs tile_costs(const PairsShape& shape, bool fused, bool alone) {
  const auto element_ns = [&](bool column_major) {
    return fused ? packing_ns(shape, column_major, alone) + (shape.instructions > 1 ? 0.06 : 0)
                 : 0.035 * shape.element_bytes;
  };
  Costs costs{instruction_ns * shape.instructions * shape.element_bytes,
              element_ns(shape.a_column_major),
              element_ns(shape.b_column_major),
              (alone ? 0.05 : 0.08) * shape.element_bytes,
              line_ns(shape),
              60};
  if (shape.searches) {
    // Each group fills a heap of its own, beside its neighbours', and all are ranked afterwards.
    costs.entry = 0.05 * shape.element_bytes;
    costs.row = 40 + 40 * double(shape.neighbours);
    costs.shared_row = 200 + 40 * double(shape.neighbours);
  } else if (shape.reduces) {
    costs.entry = 0.13 * shape.element_bytes;
    costs.row = 40;
    costs.shared_row = 100;
  }
  return costs;
}

Sides tile_sides(const PairsShape& shape, const TileShape& tile) {
  // Shallow tiles are bound by their stores, which like long lines.
  const bool shallow = shape.depth <= 40 && !shape.reduces;
  return {tile.micro_rows, tile.micro_columns, shallow ? round_up(tile.rows / 2, tile.micro_rows) : tile.rows,
          shallow ? 2 * tile.columns : tile.columns};
}

TileChoice best_shared_tiles(const PairsShape& shape, const TileShape& tile, bool fused, Index threads, Index splits) {
  Sides sides = tile_sides(shape, tile);
  const Index widest = sides.most_columns;
  // A piece is then a group's columns, which are cut into tiles afterwards.
  if (shape.reduces && splits == 1) sides.most_columns = shape.columns;
  TileChoice choice = best_cut(shape, sides, tile_costs(shape, fused, false), threads, splits);
  choice.columns = side_of(choice.columns, 1, sides.least_columns, widest);
  const double entries = double(shape.rows) * double(shape.columns);
  if (splits > 1) choice.ns += cpu_launch_ns + entries * (3 + 1.8 * double(splits)) / double(threads);
  // Panels travel from the core that packs them to those that read them, and so do heaps.
  if (!fused) choice.ns += cpu_launch_ns + 0.3 * operand_bytes(shape) / double(threads);
  if (shape.searches) choice.ns += cpu_launch_ns;
  return choice;
}

Index choose_splits(const PairsShape& shape, const TileShape& tile) {
  if (shape.searches || shape.depth <= tile.depth || double(shape.rows) * double(shape.columns) > 1 << 20) return 1;
  if (shape.reduces && shape.columns > tile.columns) return 1;
  TileChoice best;
  for (Index splits = 1; splits <= std::min(nominal_cpu_threads, ceil_div(shape.depth, tile.depth)); splits *= 2) {
    const TileChoice choice = best_shared_tiles(shape, tile, true, CpuPool{}.threads, splits);
    if (choice.ns < best.ns) best = choice;
  }
  return best.splits;
}

}  // namespace

TileShape typical_cpu_tile(const PairsShape& shape) {
  return {768 / shape.element_bytes, 2048 / shape.element_bytes, 12, 128 / shape.element_bytes, 256, 1, false};
}

TileChoice choose_cpu_tiles(const CpuPool& pool, const PairsShape& shape, const TileShape& tile, bool fused) {
  const Index depth = std::min<Index>(shape.depth, tile.depth);
  TileChoice choice =
      solo_cut(shape, tile_sides(shape, tile), tile_costs(shape, true, true), [&](Index rows, Index columns) {
        return rows * (columns + tile.micro_columns) + (rows + tile.micro_columns) * depth;
      });
  if (!pool.optional) choice = {};
  if (!is_brief(choice.ns)) {
    const Index splits = choose_splits(shape, tile);
    // The tiles and groups of a fold fix its order; a search's order is total.
    const Index threads = shape.reduces && !shape.searches ? CpuPool{}.threads : pool.threads;
    const TileChoice shared = best_shared_tiles(shape, tile, fused, threads, splits);
    if (splits > 1 || shared.ns < choice.ns) choice = shared;
    if (choice.blocks > 1) choice.blocks = pool.threads;
  }
  return choice;
}

TileChoice choose_direct_cpu_tiles(const CpuPool& pool, const PairsShape& shape, int vector_width, bool strided_out) {
  // Without packing's watch, a semiring takes the steps that keep NaN.
  const int instructions = shape.instructions == 2 ? 3 : shape.instructions;
  const bool whole_vectors = shape.columns % vector_width == 0;
  const auto costs = [&](bool alone) {
    return Costs{1.25 * instruction_ns * instructions * shape.element_bytes,
                 fetch_ns(shape, alone) * shape.element_bytes + (shape.a_column_major ? 0.05 : 0),
                 packing_ns(shape, shape.b_column_major, alone),
                 strided_out ? 0.9 : ((whole_vectors ? 0.03 : 0.06) + 0.001 * line_ns(shape)) * shape.element_bytes,
                 line_ns(shape),
                 50};
  };
  // The staged part of b stays in the first-level cache.
  const Index vectors = std::clamp<Index>(512 / std::max<Index>(shape.depth, 1), 1, 256);
  const Sides sides{direct_rows, vector_width, 2048, vectors * vector_width};
  const TileChoice solo =
      solo_cut(shape, sides, costs(true), [&](Index, Index columns) { return columns * shape.depth; });
  if (pool.optional && is_brief(solo.ns)) return solo;
  const TileChoice shared = best_cut(shape, sides, costs(false), pool.threads, 1);
  return pool.optional && solo.ns < shared.ns ? solo : shared;
}

}  // namespace gridstride::detail
