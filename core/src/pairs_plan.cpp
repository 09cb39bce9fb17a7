#include <gridstride/plan/pairs_plan.hpp>

#include <algorithm>
#include <numeric>

#include "pairs_terms.hpp"

namespace gridstride::detail {
namespace {

/// The inner dimension is cut where the result has few tiles, or where tiles small enough to fill the machine would
/// each stream long operands from memory.
Index choose_cpu_splits(const PairsShape& shape) {
  const Index entries = shape.rows * shape.columns;
  const Index useful = std::max(nominal_cpu_threads / ceil_div(entries, 2048), (Index{1} << 20) / entries);
  return std::clamp<Index>(shape.depth / 1024, 1, std::clamp<Index>(useful, 1, nominal_cpu_threads));
}

Index wanted_cpu_tiles(const Device& device, const PairsShape& shape) {
  // What a result costs beside its terms: storing, folding or ranking it.
  const Index extra_terms = shape.searches ? 256 : shape.reduces ? 64 : 16;
  const double work = terms_of({shape.rows, shape.columns, shape.depth + extra_terms});
  if (work <= (shape.reduces ? 6e4 : 2.4e5)) return 1;
  if (shape.reduces) return 4 * nominal_cpu_threads;
  // Up to one tile a thread, there is no dealing to pay for.
  const Index threads = device.multiprocessors;
  return ceil_div(work <= 4e6 ? threads * 3 / 4 : (work <= 1e8 ? 4 : 10) * threads, choose_cpu_splits(shape));
}

/// Shrinks the CPU's tile until every thread has several. A stored entry does not depend on the tile it lies in.
void choose_cpu_tile(const Request& request, const PairsShape& shape, const TileShape& tile, Plan& plan) {
  // Shallow tiles are bound by their stores, which like long lines.
  const bool shallow = shape.depth <= 40 && !shape.reduces;
  Index rows = std::min<Index>(shallow ? round_up(tile.rows / 2, tile.micro_rows) : tile.rows,
                               round_up(shape.rows, tile.micro_rows));
  Index columns =
      std::min<Index>(shallow ? 2 * tile.columns : tile.columns, round_up(shape.columns, tile.micro_columns));
  // A base sorted from far to near is harmless only where there are many tiles to shuffle.
  if (shape.searches)
    columns = std::min(columns, round_up(std::max<Index>(shape.columns / 256, 1), std::max(tile.micro_columns, 32)));
  const Index wanted = wanted_cpu_tiles(request.device, shape);
  const auto tiles = [&] { return ceil_div(shape.rows, rows) * ceil_div(shape.columns, columns); };
  const auto halve = [](Index& size, int micro) { size = round_up(size / 2, micro); };
  // Each group of columns starts a row's fold afresh, which a short row does not repay.
  const bool whole_rows =
      shape.reduces && shape.columns <= (shape.searches ? 16384 : 4096) && shape.columns * shape.depth <= 1 << 20;
  while (whole_rows && ceil_div(shape.rows, rows) < std::min(wanted, 3 * nominal_cpu_threads) && rows > tile.micro_rows)
    halve(rows, tile.micro_rows);
  while (tiles() < (whole_rows ? std::min(wanted, nominal_cpu_threads / 2) : wanted) &&
         (rows > tile.micro_rows || columns > tile.micro_columns)) {
    if (columns == tile.micro_columns || (rows * (shallow ? 32 : 1) >= columns && rows > tile.micro_rows)) {
      halve(rows, tile.micro_rows);
    } else {
      halve(columns, tile.micro_columns);
    }
  }
  // Equal tiles leave no sliver at the edge.
  const auto even = [](Index size, Index most) { return ceil_div(size, ceil_div(size, most)); };
  settle(plan.tile_rows, even(shape.rows, rows));
  settle(plan.tile_columns, even(shape.columns, columns));
  constexpr int most = 1024;
  if (plan.tile_rows > most || plan.tile_columns > most) {
    request.refuse("plan.tile_rows and plan.tile_columns are " + std::to_string(plan.tile_rows) + " and " +
                   std::to_string(plan.tile_columns) + " but may be at most " + std::to_string(most));
  }
  plan.tile_rows = round_up(plan.tile_rows, tile.micro_rows);
  plan.tile_columns = round_up(plan.tile_columns, tile.micro_columns);
}

void settle_blocks(const Device& device, const TileShape& tile, Index units, Plan& plan) {
  const Index resident = Index{device.multiprocessors} * tile.blocks_per_multiprocessor;
  settle(plan.blocks, blocks_for(tile.persistent ? std::min(units, resident) : units));
}

/// With too few tiles to fill the machine, blocks share the inner dimension.
Index choose_splits(const Device& device, const PairsShape& shape, const TileShape& tile, const PairsTiling& tiling) {
  const Index tiles = tiling.row_tiles * tiling.column_tiles;
  if (!device.is_gpu) return choose_cpu_splits(shape);
  if (shape.depth < 32) return 1;
  // A multiprocessor's second block adds little speed, so it has to fill a gap or be worth its merge.
  const auto cost = [&](Index blocks) {
    const Index splits = std::clamp<Index>(blocks / tiles, 1, tiling.steps);
    const double sharing = tiles * splits > device.multiprocessors ? 1.8 : 1;
    const double merge =
        splits == 1 ? 0 : 2 + double(splits) / 40 + double(splits * shape.rows * shape.columns) / 2e5 / tile.depth * 4;
    return std::pair(double(ceil_div(tiling.steps, splits)) * sharing + merge, splits);
  };
  const Index resident = Index{device.multiprocessors} * tile.blocks_per_multiprocessor;
  return std::min({cost(1), cost(device.multiprocessors), cost(resident)}).second;
}

void deal_tiles(const Device& device, const TileShape& tile, Index splits, PairsTiling& tiling, Plan& plan) {
  tiling.period = tiling.row_tiles * tiling.column_tiles;
  tiling.split_steps = ceil_div(tiling.steps, std::max<Index>(splits, 1));
  tiling.splits = ceil_div(tiling.steps, tiling.split_steps);
  tiling.units = tiling.period * tiling.splits;
  settle_blocks(device, tile, tiling.units, plan);
}

/// Blocks share a row's columns, in just enough groups to balance the load. A group's first tiles are its dearest,
/// above all in a search.
Index choose_groups(const Device& device, const PairsShape& shape, const TileShape& tile, const PairsTiling& tiling) {
  if (!device.is_gpu) {
    const Index plenty = std::min(8 * nominal_cpu_threads / tiling.row_tiles,
                                  tiling.column_tiles / (shape.searches && shape.depth < 512 ? 16 : 1));
    const Index worth_it = shape.searches ? shape.columns * (shape.depth + 16) / 8192 : shape.most_groups;
    const Index least = std::min(ceil_div(nominal_cpu_threads / 2, tiling.row_tiles), worth_it);
    // A second group costs more than leaving a few threads idle.
    const bool brief = shape.columns <= (shape.searches ? 4096 : 128) && shape.depth <= 512;
    if (tiling.row_tiles >= (brief ? nominal_cpu_threads / 4 : 2 * nominal_cpu_threads)) return 1;
    return plenty < 2 * least ? least : plenty;
  }
  const Index resident = Index{device.multiprocessors} * tile.blocks_per_multiprocessor;
  const double warm_up = shape.searches ? 1 + 512 / double(shape.depth + 16) : 0.1;
  const auto cost = [&](Index waves) {
    const Index groups = std::clamp<Index>(waves * resident / tiling.row_tiles, 1, tiling.column_tiles);
    const double block = double(ceil_div(tiling.column_tiles, groups)) + warm_up;
    return std::pair(double(ceil_div(groups * tiling.row_tiles, resident)) * block, groups);
  };
  return std::min({cost(1), cost(2), cost(3), cost(4)}).second;
}

Index direct_lanes(const Device& device, Index bands, Index vectors) {
  // A small product's time is that of one block, so it is spread as thinly as the machine allows.
  for (Index lanes = 2; lanes <= 8; lanes *= 2) {
    if (ceil_div(vectors, lanes) * ceil_div(bands * lanes, direct_threads) <= device.multiprocessors) return lanes;
  }
  // A block's groups each need a band of rows.
  return std::max(std::min<Index>(vectors, vectors * bands < 8192 ? 16 : 32), direct_threads / power_of_two(bands));
}

void deal_groups(const Device& device, const PairsShape& shape, const TileShape& tile, PairsTiling& tiling,
                 Plan& plan) {
  settle(plan.splits, std::clamp<Index>(choose_groups(device, shape, tile, tiling), 1, shape.most_groups));
  tiling.groups = plan.splits = std::min(plan.splits, tiling.column_tiles);
  tiling.rounds = ceil_div(tiling.column_tiles, tiling.groups);
  if (device.is_gpu && !shape.searches && tiling.rounds == 1) {
    if (const Index splits = choose_splits(device, shape, tile, tiling); splits > 1)
      return deal_tiles(device, tile, splits, tiling, plan);
  }
  tiling.splits = 1;
  tiling.split_steps = tiling.steps;
  settle_blocks(device, tile, tiling.row_tiles * tiling.groups, plan);
  tiling.period = round_up(tiling.row_tiles * tiling.groups, plan.blocks);
  tiling.units = tiling.period * tiling.rounds;
  // Steps of the golden ratio spread out most evenly.
  tiling.leap = tiling.rounds * 618 / 1000;
  while (std::gcd(tiling.leap, tiling.rounds) != 1) ++tiling.leap;
}

}  // namespace

PairsTiling plan_tiled(const Request& request, const PairsShape& shape, const TileShape& tile, Plan& plan) {
  const Device& device = request.device;
  request.settle_fixed_threads(plan, tile.rows / tile.micro_rows * (tile.columns / tile.micro_columns));
  if (device.is_gpu) {
    plan.tile_rows = tile.rows;
    plan.tile_columns = tile.columns;
  } else {
    choose_cpu_tile(request, shape, tile, plan);
  }
  PairsTiling tiling{plan.tile_rows,
                     plan.tile_columns,
                     ceil_div(shape.rows, plan.tile_rows),
                     ceil_div(shape.columns, plan.tile_columns),
                     0,
                     0,
                     0,
                     0,
                     0,
                     0,
                     0,
                     0,
                     0};
  tiling.depth = device.is_gpu ? tile.depth : static_cast<int>(std::clamp<Index>(shape.depth, 1, tile.depth));
  tiling.steps = std::max<Index>(ceil_div(shape.depth, tiling.depth), 1);

  if (shape.reduces) {
    deal_groups(device, shape, tile, tiling, plan);
  } else {
    deal_tiles(device, tile, plan.splits > 0 ? plan.splits : choose_splits(device, shape, tile, tiling), tiling, plan);
    plan.splits = tiling.splits;
  }
  plan.items = tile.micro_rows * tile.micro_columns;
  plan.lanes = 0;
  return tiling;
}

int pack_group(const Device& device, Index panels) {
  constexpr int most = 16;
  return device.is_gpu ? most : static_cast<int>(cpu_share(panels, 1, most));
}

Index pack_blocks(const Device& device, const PairsShape& shape, Index units, bool gated) {
  if (!device.is_gpu && (shape.rows + shape.columns) * shape.depth <= 4096) return 1;
  // Behind a gate the launch is mostly for nothing, so it is kept small.
  return blocks_for(gated ? std::min<Index>(units, 2048) : units);
}

LineTiling plan_direct(const Request& request, const PairsShape& shape, int vector_width, Plan& plan) {
  const bool gpu = request.device.is_gpu;
  const Index vectors = ceil_div(shape.columns, vector_width);
  request.settle_fixed_threads(plan, direct_threads);
  const Index bands = ceil_div(shape.rows, direct_rows);
  request.settle_lanes(plan, plan.threads, gpu ? direct_lanes(request.device, bands, vectors) : 1);
  // A CPU thread goes over a few rows of b with many rows of a, or the other way, so that both stay in cache.
  const Index across = gpu ? plan.lanes : std::min(vectors, cpu_share(vectors * bands, 1, 16));
  const Index down = gpu ? 1 : std::clamp<Index>(bands / 64, 1, 16);
  plan.tile_rows = static_cast<int>(plan.threads / plan.lanes * down * direct_rows);
  plan.tile_columns = static_cast<int>(across * vector_width);
  plan.items = direct_rows * vector_width;
  const LineTiling tiling = line_tiling(plan, shape.rows, shape.columns);
  plan.splits = 1;
  const bool trifling = !gpu && terms_of({shape.rows, shape.columns, shape.depth + 4}) <= 9e4;
  const bool brief = !gpu && terms_of(shape) <= 4e6;
  settle(
      plan.blocks,
      trifling ? 1 : blocks_for(brief ? std::min<Index>(tiling.tiles, request.device.multiprocessors) : tiling.tiles));
  return tiling;
}

}  // namespace gridstride::detail
