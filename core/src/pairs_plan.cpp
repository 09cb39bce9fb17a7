#include <gridstride/plan/pairs_plan.hpp>

#include <algorithm>
#include <numeric>

#include "pairs_costs.hpp"

namespace gridstride::detail {
namespace {

void settle_cpu_tile(const Request& request, const TileChoice& choice, const TileShape& tile, Plan& plan) {
  settle(plan.tile_rows, choice.rows);
  settle(plan.tile_columns, choice.columns);
  constexpr int most = 1024;
  if (plan.tile_rows > most || plan.tile_columns > most) {
    request.refuse("plan.tile_rows and plan.tile_columns are " + std::to_string(plan.tile_rows) + " and " +
                   std::to_string(plan.tile_columns) + " but may be at most " + std::to_string(most));
  }
  plan.tile_rows = round_up(plan.tile_rows, tile.micro_rows);
  plan.tile_columns = round_up(plan.tile_columns, tile.micro_columns);
}

/// A side that the caller leaves open gives way to the one that they set.
TileShape settle_fused_tile(const Request& request, const PairsShape& shape, const TileChoice& choice, Plan& plan) {
  const auto side = [](int asked, Index least) { return asked == 0 ? 0 : std::max(power_of_two(asked), least); };
  Index rows = side(plan.tile_rows, fused_micro);
  Index columns = side(plan.tile_columns, 2 * fused_micro);
  if (!is_fused_tile(plan)) {
    request.refuse("plan.tile_rows and plan.tile_columns are " + std::to_string(plan.tile_rows) + " and " +
                   std::to_string(plan.tile_columns) + " but, as powers of two, may be at most " +
                   std::to_string(fused_threads) + " each and " + std::to_string(fused_entries) + " multiplied");
  }
  settle(rows, std::min(choice.rows, fused_entries / std::max<Index>(columns, 1)));
  settle(columns, std::min(choice.columns, fused_entries / rows));
  plan.tile_rows = static_cast<int>(rows);
  plan.tile_columns = static_cast<int>(columns);
  return {plan.tile_rows,
          plan.tile_columns,
          fused_micro,
          fused_micro,
          fused_stage_depth(shape, rows, columns),
          fused_blocks(shape),
          false};
}

void settle_blocks(const TileChoice& choice, Index units, Plan& plan) {
  settle(plan.blocks, blocks_for(choice.blocks > 0 ? std::min(units, choice.blocks) : units));
}

void deal_tiles(const TileChoice& choice, Index splits, PairsTiling& tiling, Plan& plan) {
  tiling.period = tiling.row_tiles * tiling.column_tiles;
  tiling.split_steps = ceil_div(tiling.steps, std::max<Index>(splits, 1));
  tiling.splits = ceil_div(tiling.steps, tiling.split_steps);
  tiling.units = tiling.period * tiling.splits;
  settle_blocks(choice, tiling.units, plan);
}

/// Blocks share a row's columns, in just enough groups to balance the load. A group's first tiles are its dearest,
/// above all in a search.
Index choose_groups(const Device& device, const PairsShape& shape, int sharing, const PairsTiling& tiling) {
  const Index resident = Index{device.multiprocessors} * sharing;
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

void deal_groups(const PairsShape& shape, const TileChoice& choice, PairsTiling& tiling, Plan& plan) {
  settle(plan.splits, std::clamp<Index>(choice.groups, 1, shape.most_groups));
  tiling.groups = plan.splits = std::min(plan.splits, tiling.column_tiles);
  tiling.rounds = ceil_div(tiling.column_tiles, tiling.groups);
  if (tiling.rounds == 1 && choice.splits > 1) return deal_tiles(choice, choice.splits, tiling, plan);
  tiling.splits = 1;
  tiling.split_steps = tiling.steps;
  settle_blocks(choice, tiling.row_tiles * tiling.groups, plan);
  tiling.period = round_up(tiling.row_tiles * tiling.groups, plan.blocks);
  tiling.units = tiling.period * tiling.rounds;
  // Steps of the golden ratio spread out most evenly.
  tiling.leap = tiling.rounds * 618 / 1000;
  while (std::gcd(tiling.leap, tiling.rounds) != 1) ++tiling.leap;
}

void plan_merge(const Device& device, const PairsShape& shape, PairsTiling& tiling) {
  const auto bands = [&] { return ceil_div(shape.rows, tiling.merge_rows) * tiling.column_tiles; };
  tiling.merge_rows = 2;
  tiling.merge_lanes = 1;
  if (device.is_gpu) {
    // Threads that a narrow tile leaves over take more of its rows, or if there are many splits, a share of those.
    const int spare = pack_threads / tiling.columns;
    tiling.merge_lanes = static_cast<int>(std::min<Index>(power_of_two(tiling.splits / 16), spare));
    tiling.merge_rows = std::min(spare / tiling.merge_lanes, tiling.rows);
    while (bands() > 4 * Index{device.multiprocessors} && tiling.merge_rows < std::min(tiling.rows, 32))
      tiling.merge_rows *= 2;
  }
  const bool trifling = !device.is_gpu && double(shape.rows) * double(shape.columns) * double(tiling.splits) <= 4096;
  tiling.merge_blocks = trifling ? 1 : blocks_for(bands());
}

}  // namespace

PairsTiling plan_tiled(const Request& request, const PairsShape& shape, TileShape tile, Plan& plan) {
  const Device& device = request.device;
  const bool fused = plan.strategy == Strategy::fused;
  request.settle_fixed_threads(
      plan, fused ? fused_threads : tile.rows / tile.micro_rows * (tile.columns / tile.micro_columns));
  TileChoice choice;
  if (!device.is_gpu) {
    choice = choose_cpu_tiles(pool_of(request), shape, tile, fused);
    settle_cpu_tile(request, choice, tile, plan);
    tile.depth = static_cast<int>(std::clamp<Index>(shape.depth, 1, tile.depth));
  } else if (fused) {
    choice = choose_fused_gpu_tiles(device, shape);
    tile = settle_fused_tile(request, shape, choice, plan);
  } else {
    plan.tile_rows = tile.rows;
    plan.tile_columns = tile.columns;
    if (tile.persistent) choice.blocks = Index{device.multiprocessors} * tile.blocks_per_multiprocessor;
  }
  PairsTiling tiling{};
  tiling.rows = plan.tile_rows;
  tiling.columns = plan.tile_columns;
  tiling.row_tiles = ceil_div(shape.rows, tiling.rows);
  tiling.column_tiles = ceil_div(shape.columns, tiling.columns);
  tiling.depth = tile.depth;
  tiling.steps = std::max<Index>(ceil_div(shape.depth, tiling.depth), 1);
  tiling.fused = fused;
  if (device.is_gpu && !fused)
    choice.splits = choose_tiled_gpu_splits(device, shape, tiling.row_tiles * tiling.column_tiles, tile.depth);

  if (shape.reduces) {
    if (device.is_gpu)
      choice.groups = fused && choice.splits > 1 ? tiling.column_tiles
                                                 : choose_groups(device, shape, tile.blocks_per_multiprocessor, tiling);
    deal_groups(shape, choice, tiling, plan);
  } else {
    deal_tiles(choice, plan.splits > 0 ? plan.splits : choice.splits, tiling, plan);
    plan.splits = tiling.splits;
  }
  plan_merge(device, shape, tiling);
  plan.items = tile.micro_rows * tile.micro_columns;
  plan.lanes = 0;
  return tiling;
}

PairsTiling plan_points(const Request& request, const PairsShape& shape, Plan& plan) {
  request.settle_fixed_threads(plan, points_threads);
  PairsTiling tiling{};
  tiling.rows = tiling.columns = plan.tile_rows = plan.tile_columns = points_threads;
  tiling.row_tiles = ceil_div(shape.rows, points_threads);
  tiling.column_tiles = ceil_div(shape.columns, points_threads);
  tiling.depth = static_cast<int>(shape.depth);
  TileChoice choice;
  choice.groups = shape.searches ? point_search_groups(request.device, shape)
                                 : choose_groups(request.device, shape, points_blocks(shape.element_bytes), tiling);
  deal_groups(shape, choice, tiling, plan);
  plan.items = plan.lanes = 0;
  return tiling;
}

int pack_group(const Device& device, Index panels) {
  constexpr int most = 16;
  return device.is_gpu ? most : static_cast<int>(cpu_share(panels, 1, most));
}

Index pack_blocks(const Device& device, const PairsShape& shape, Index units, bool gated) {
  if (!device.is_gpu && (shape.rows + shape.columns) * shape.depth <= 16384) return 1;
  // Behind a gate the launch is mostly for nothing, so it is kept small.
  return blocks_for(gated ? std::min<Index>(units, 2048) : units);
}

LineTiling plan_direct(const Request& request, const PairsShape& shape, int vector_width, Plan& plan) {
  const Device& device = request.device;
  request.settle_fixed_threads(plan, direct_threads);
  TileChoice choice;
  if (device.is_gpu) {
    request.settle_lanes(
        plan, plan.threads,
        direct_lanes(device, ceil_div(shape.rows, direct_rows), ceil_div(shape.columns, vector_width)));
    choice.rows = plan.threads / plan.lanes * direct_rows;
    choice.columns = plan.lanes * vector_width;
  } else {
    request.settle_lanes(plan, plan.threads, 1);
    choice = choose_direct_cpu_tiles(pool_of(request), shape, vector_width, false);
    choice.rows = round_up(choice.rows, plan.threads / plan.lanes * direct_rows);
  }
  plan.tile_rows = static_cast<int>(choice.rows);
  plan.tile_columns = static_cast<int>(choice.columns);
  plan.items = direct_rows * vector_width;
  const LineTiling tiling = line_tiling(plan, shape.rows, shape.columns);
  plan.splits = 1;
  settle_blocks(choice, tiling.tiles, plan);
  return tiling;
}

}  // namespace gridstride::detail
