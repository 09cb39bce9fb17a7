// Times in nanoseconds of one core of a Sapphire Rapids Xeon, fitted to the tuner's timings of random shapes.
#include <algorithm>
#include <cmath>

#include "pairs_costs.hpp"
#include "remembered.hpp"

namespace gridstride::detail {
namespace {

constexpr double instruction_ns = 0.004;  // For each byte of a vector.
constexpr double cached_bytes = 1.5e6;    // What stays in a core's own cache from call to call.

/// Reading a byte of the operands: from the core's own cache, from another's, or from memory.
double fetch_ns(const PairsShape& shape, bool alone) {
  const double bytes = operand_bytes(shape);
  return bytes > 16 * cached_bytes ? 0.1 : bytes > cached_bytes ? 0.05 : alone ? 0.02 : 0.03;
}

/// Starting a line of the result, which the prefetcher has not seen coming.
double line_ns(const PairsShape& shape) {
  const double bytes = result_bytes(shape);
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
  double shared_row = 30;  // More for a row of which other cores have parts, and so a cache line or two.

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
  Index most_entries = std::numeric_limits<Index>::max();

  [[nodiscard]] Index widest(Index rows) const {
    return std::clamp(most_entries / rows / least_columns * least_columns, least_columns, most_columns);
  }
};

/// The side of `parts` equal pieces, or of more if that is too long.
Index side_of(Index length, Index parts, Index least, Index most) {
  return round_up(ceil_div(length, std::max(parts, ceil_div(length, most))), least);
}

/// Cores differ in speed, above all on a shared machine. With a piece each, all wait for the slowest; with more, which
/// are dealt out, only for its last piece.
double parallel_ns(double piece_ns, Index pieces, Index threads) {
  constexpr double dealing_ns = 3000;
  const double mean_ns = piece_ns * double(pieces) / double(threads);
  const double lag = 0.09 * std::log2(double(threads));
  if (pieces <= threads) return cpu_launch_ns + piece_ns + lag * mean_ns;
  const double even_ns = piece_ns * double(ceil_div(pieces, threads));
  return cpu_launch_ns + dealing_ns + std::max(even_ns, mean_ns + lag * (0.14 * mean_ns + 2.2 * piece_ns));
}

/// Tries a few ways to cut the result into one or more pieces a thread.
TileChoice best_cut(const PairsShape& shape, const Sides& sides, const Costs& costs, Index threads, Index splits,
                    Index depth) {
  TileChoice best;
  const auto consider = [&](Index rows, Index across) {
    // A fold's piece is a group's columns, which are cut into tiles afterwards.
    const Index widest = shape.reduces && splits == 1 ? shape.columns : sides.widest(rows);
    const Index columns = side_of(shape.columns, across, sides.least_columns, widest);
    const Index groups = ceil_div(shape.columns, columns);
    const double sharing = groups > 1 ? double(std::min(rows, shape.rows)) * costs.shared_row : 0;
    const double piece_ns = costs.of(double(rows), double(columns), double(depth)) + sharing;
    const double ns = parallel_ns(piece_ns, ceil_div(shape.rows, rows) * groups * splits, threads);
    if (ns < best.ns)
      best = {rows, side_of(columns, 1, sides.least_columns, sides.widest(rows)), groups, splits, 0, ns};
  };
  for (const Index waves : {1, 3, 6, 12}) {
    if (waves > 1 && best.ns < 1e4 * double(waves)) break;
    const Index wanted = std::max<Index>(waves * threads / splits, 1);
    for (Index down = 1; down < 2 * wanted; down *= 2) {
      const Index rows = side_of(shape.rows, std::min(down, wanted), sides.least_rows, sides.most_rows);
      const Index across = std::clamp<Index>(wanted / ceil_div(shape.rows, rows), 1, shape.most_groups);
      consider(rows, across);
      if (shape.reduces && across > 1 && rows == sides.least_rows) consider(rows, 1);
      if (rows == sides.least_rows) break;
    }
  }
  // So little work is not worth dealing out.
  if (best.ns < 5 * cpu_launch_ns) best.blocks = threads;
  return best;
}

/// The calling thread takes all pieces. They shrink until scratch(rows, columns) fits its stack.
template <class Scratch>
TileChoice solo_cut(const PairsShape& shape, const Sides& sides, const Costs& costs, const Scratch& scratch) {
  Index rows = side_of(shape.rows, 1, sides.least_rows, sides.most_rows);
  Index columns = side_of(shape.columns, 1, sides.least_columns, sides.widest(rows));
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

/// Such tiles are bound by their stores, which like long lines.
bool is_shallow(const PairsShape& shape) { return shape.depth <= 40 && !shape.reduces; }

/// A large result flushes the caches, but not the totals of a tile that is very low. Packed panels allow that.
bool takes_strips(const PairsShape& shape, bool fused) {
  return !fused && is_shallow(shape) && result_bytes(shape) > 4 * cached_bytes;
}

/// A panel is a plain copy of a column-major operand, and a transposed one of any other.
double packing_ns(const PairsShape& shape, bool column_major, bool alone) {
  const double copy = column_major ? 0.04 : shape.depth * shape.element_bytes >= 64 ? 0.08 : 0.3;
  return copy + fetch_ns(shape, alone) * shape.element_bytes;
}

Costs tile_costs(const PairsShape& shape, bool fused, bool alone) {
  const double shared_entry_ns = takes_strips(shape, fused) ? 0.055 : 0.08;
  const auto element_ns = [&](bool column_major) {
    return fused ? packing_ns(shape, column_major, alone) + (shape.instructions > 1 ? 0.06 : 0)
                 : 0.015 * shape.element_bytes;
  };
  Costs costs{instruction_ns * shape.instructions * shape.element_bytes,
              element_ns(shape.a_column_major),
              element_ns(shape.b_column_major),
              (alone ? 0.05 : shared_entry_ns) * shape.element_bytes,
              line_ns(shape),
              60};
  if (shape.searches) {
    // Each group fills a list of its own, beside its neighbours', and all are ranked afterwards.
    // A reservoir takes a neighbour in about a third of a heap's time.
    const double steps = std::min(double(shape.neighbours), 4 + double(shape.neighbours) / 3);
    costs.entry = 0.05 * shape.element_bytes;
    costs.row = 40 + 40 * steps;
    costs.shared_row = 800 + 100 * steps;
  } else if (shape.reduces) {
    costs.entry = 0.13 * shape.element_bytes;
    costs.row = 40;
    costs.shared_row = 150;
  }
  return costs;
}

/// A tile's totals stay in the second-level cache. One that packs for itself gains most by being large.
Sides tile_sides(const PairsShape& shape, const TileShape& tile, bool fused) {
  const bool repacks_a = fused && (!shape.reduces || shape.depth > tile.depth);
  Index rows = repacks_a ? tile.rows * 3 / 2 : tile.rows;
  if (is_shallow(shape)) rows = takes_strips(shape, fused) ? 2 * Index{tile.micro_rows} : tile.rows / 2;
  return {tile.micro_rows, tile.micro_columns, round_up(rows, tile.micro_rows), 1024, Index{tile.rows} * tile.columns};
}

TileChoice best_shared_tiles(const PairsShape& shape, const TileShape& tile, bool fused, Index threads, Index splits) {
  const Index depth = std::min(round_up(ceil_div(shape.depth, splits), tile.depth), shape.depth);
  if (splits > 1) splits = ceil_div(shape.depth, depth);
  TileChoice choice =
      best_cut(shape, tile_sides(shape, tile, fused), tile_costs(shape, fused, false), threads, splits, depth);
  const double entries = double(shape.rows) * double(shape.columns);
  if (splits > 1) choice.ns += cpu_launch_ns + entries * (3 + 3 * double(splits)) / double(threads);
  // Panels travel from the core that packs them to those that read them, and so do heaps.
  if (!fused) choice.ns += cpu_launch_ns + 0.3 * operand_bytes(shape) / double(threads);
  if (shape.searches) choice.ns += cpu_launch_ns;
  return choice;
}

Index choose_splits(const PairsShape& shape, const TileShape& tile) {
  if (shape.searches || shape.depth <= tile.depth || double(shape.rows) * double(shape.columns) > 1 << 20) return 1;
  if (shape.reduces && shape.columns > tile.columns) return 1;
  TileChoice best;
  for (Index splits = 1; splits < 2 * std::min(nominal_cpu_threads, ceil_div(shape.depth, tile.depth)); splits *= 2) {
    const TileChoice choice = best_shared_tiles(shape, tile, true, CpuPool{}.threads, splits);
    if (choice.ns < best.ns) best = choice;
  }
  return best.splits;
}

/// A pool smaller than the nominal one takes higher tiles, which pack less.
Index rows_for_pool(const PairsShape& shape, const TileShape& tile, const TileChoice& nominal, Index threads) {
  const Index bands = ceil_div(shape.rows, nominal.rows);
  const Index fewer = round_up(ceil_div(bands * threads, CpuPool{}.threads), threads);
  const Index most = std::min<Index>(Index{tile.rows} * tile.columns / nominal.columns, tile.rows);
  if (fewer >= bands || most <= nominal.rows) return nominal.rows;
  return side_of(shape.rows, fewer, tile.micro_rows, most);
}

TileChoice search_tiles(const PairsShape& shape, const CpuPool& pool, const TileShape& tile, bool fused) {
  const Index depth = std::min<Index>(shape.depth, tile.depth);
  // Narrow tiles cost a lone thread no more packing, and their totals stay in its first-level cache.
  Sides solo_sides = tile_sides(shape, tile, true);
  if (!shape.reduces && shape.depth <= tile.depth) solo_sides.most_entries = (12 << 10) / shape.element_bytes;
  TileChoice choice = solo_cut(shape, solo_sides, tile_costs(shape, true, true), [&](Index rows, Index columns) {
    return rows * (columns + tile.micro_columns) + (rows + tile.micro_columns) * depth;
  });
  if (!pool.optional) choice = {};
  if (!is_brief(choice.ns)) {
    const Index splits = choose_splits(shape, tile);
    // The columns and groups of a fold fix its order; a search's order is total.
    const bool ordered = shape.reduces && !shape.searches;
    TileChoice shared = best_shared_tiles(shape, tile, fused, ordered ? CpuPool{}.threads : pool.threads, splits);
    if (ordered) shared.rows = rows_for_pool(shape, tile, shared, pool.threads);
    if (splits > 1 || shared.ns < choice.ns) choice = shared;
    if (choice.blocks > 1) choice.blocks = pool.threads;
  }
  return choice;
}

TileChoice search_direct_tiles(const PairsShape& shape, const CpuPool& pool, int vector_width, bool strided_out) {
  // Without packing's watch, a semiring takes the steps that keep NaN.
  const double instructions = shape.instructions == 2 ? 3 : shape.instructions;
  const bool whole_vectors = shape.columns % vector_width == 0;
  const auto costs = [&](bool alone) {
    return Costs{1.05 * instruction_ns * instructions * shape.element_bytes,
                 fetch_ns(shape, alone) / 2 * shape.element_bytes + (shape.a_column_major ? 0.05 : 0),
                 packing_ns(shape, shape.b_column_major, alone),
                 strided_out ? 0.9 : ((whole_vectors ? 0.06 : 0.12) + 0.002 * line_ns(shape)) * shape.element_bytes,
                 line_ns(shape),
                 50};
  };
  // The staged part of b stays in the first-level cache.
  const Index vectors = std::clamp<Index>(512 / std::max<Index>(shape.depth, 1), 1, 256);
  const Sides sides{direct_rows, vector_width, 2048, vectors * vector_width};
  const TileChoice solo =
      solo_cut(shape, sides, costs(true), [&](Index, Index columns) { return columns * shape.depth; });
  if (pool.optional && is_brief(solo.ns)) return solo;
  const TileChoice shared = best_cut(shape, sides, costs(false), pool.threads, 1, shape.depth);
  return pool.optional && solo.ns < shared.ns ? solo : shared;
}

}  // namespace

TileShape typical_cpu_tile(const PairsShape& shape) {
  return {768 / shape.element_bytes, 2048 / shape.element_bytes, 12, 128 / shape.element_bytes, 256, 1, false};
}

TileChoice choose_cpu_tiles(const CpuPool& pool, const PairsShape& shape, const TileShape& tile, bool fused) {
  return remembered<search_tiles>(shape, pool, tile, fused);
}

TileChoice choose_direct_cpu_tiles(const CpuPool& pool, const PairsShape& shape, int vector_width, bool strided_out) {
  return remembered<search_direct_tiles>(shape, pool, vector_width, strided_out);
}

}  // namespace gridstride::detail
