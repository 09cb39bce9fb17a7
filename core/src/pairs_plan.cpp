#include <gridstride/plan/pairs_plan.hpp>

#include <algorithm>
#include <numeric>

namespace gridstride::detail {
namespace {

/// Shrinks the CPU's tile until every thread has several. A stored entry does not depend on the tile it lies in.
void choose_cpu_tile(const Request& request, const PairsShape& shape, const TileShape& tile, Plan& plan) {
  Index rows = std::min<Index>(tile.rows, round_up(shape.rows, tile.micro_rows));
  Index columns = std::min<Index>(tile.columns, round_up(shape.columns, tile.micro_columns));
  const Index wanted = 4 * (shape.reduces ? nominal_cpu_threads : Index{request.device.multiprocessors});
  // A tile has to outweigh handing it to a thread.
  const Index least_area = (Index{1} << 15) / std::max<Index>(shape.depth, 32);
  const auto tiles = [&] { return ceil_div(shape.rows, rows) * ceil_div(shape.columns, columns); };
  const auto halve = [](Index& size, int micro) { size = round_up(size / 2, micro); };
  // Each group of columns starts a row's fold afresh, which a short row does not repay.
  const bool whole_rows = shape.reduces && shape.columns <= 4096;
  while (whole_rows && ceil_div(shape.rows, rows) < wanted && rows > tile.micro_rows) halve(rows, tile.micro_rows);
  while (tiles() < (whole_rows ? nominal_cpu_threads / 2 : wanted) && rows * columns > least_area &&
         (rows > tile.micro_rows || columns > tile.micro_columns)) {
    if (columns == tile.micro_columns || (rows >= columns && rows > tile.micro_rows)) {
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
  if (!device.is_gpu)
    return std::min(nominal_cpu_threads / ceil_div(shape.rows * shape.columns, 2048), shape.depth / 1024);
  if (shape.depth < 64) return 1;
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

/// Blocks share a row's columns, in just enough groups to balance the load.
void deal_groups(const Device& device, const PairsShape& shape, const TileShape& tile, PairsTiling& tiling,
                 Plan& plan) {
  const Index resident = Index{device.multiprocessors} * tile.blocks_per_multiprocessor;
  const Index least = device.is_gpu ? resident / tiling.row_tiles : ceil_div(nominal_cpu_threads / 2, tiling.row_tiles);
  const Index plenty = (device.is_gpu ? 4 * resident : 8 * nominal_cpu_threads) / tiling.row_tiles;
  // A group's first tiles are its dearest, so more groups than fill the machine must be long ones.
  settle(plan.splits,
         std::clamp<Index>(std::max(least, std::min(plenty, tiling.column_tiles / (device.is_gpu ? 8 : 4))), 1,
                           shape.most_groups));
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

Strategy product_strategy(const Device& device, const PairsShape& shape, bool plain, bool column_major) {
  const Index thin = std::min(shape.rows, shape.columns);
  const Index wide = std::max(shape.rows, shape.columns);
  if (thin == 1) return Strategy::rows;
  // Packing pays only if each packed element is used many times.
  const bool small = thin * wide <= (device.is_gpu ? 512 * 512 : 64 * 64);
  const bool shallow = shape.depth <= 32 && thin * wide <= (device.is_gpu ? 1 << 20 : 1 << 19);
  if (shallow) return Strategy::direct;
  // A GPU thread takes a direct product's steps one after another, however idle the others are.
  if (device.is_gpu && shape.depth > 64 && thin * wide <= 16384) return plain ? Strategy::split : Strategy::tiled;
  if (shape.depth <= 128) return thin <= 64 || small ? Strategy::direct : Strategy::tiled;
  if (!device.is_gpu && !column_major && thin <= 32 && wide >= 1024 && shape.depth <= 16384) return Strategy::direct;
  if (!device.is_gpu && thin <= 12 && wide >= 64 && shape.depth <= 1024) return Strategy::direct;
  if (plain && (thin <= 64 || (wide <= 256 && shape.depth >= 16 * wide))) return Strategy::split;
  return thin <= 4 ? Strategy::rows : Strategy::tiled;
}

bool tensor_product_pays(const PairsShape& shape) {
  // Shorter sums in single precision err less than the split does, and with few tiles cuBLAS shortens them further.
  // The split operands and the plain kernel's are two copies, where cuBLAS needs none.
  const bool fits = (shape.rows + shape.columns) * shape.depth <= Index{1} << 31;
  return fits && shape.depth >= 1024 && std::min(shape.rows, shape.columns) >= 256 &&
         shape.rows * shape.columns >= 2048 * 2048;
}

bool tensor_distances_pay(const PairsShape& shape) {
  const double terms = double(shape.rows) * double(shape.columns) * double(shape.depth);
  return shape.depth >= 48 && std::min(shape.rows, shape.columns) >= 128 && shape.rows * shape.columns >= 1024 * 1024 &&
         terms >= 2e9;
}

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
  request.settle_lanes(plan, plan.threads, gpu ? std::min<Index>(vectors, 32) : 1);
  // A CPU thread goes over a few rows of b with many rows of a, or the other way, so that both stay in cache.
  const Index bands = ceil_div(shape.rows, direct_rows);
  const Index across = gpu ? plan.lanes : std::min(vectors, cpu_share(vectors * bands, 1, 16));
  const Index down = gpu ? 1 : std::clamp<Index>(bands / 64, 1, 16);
  plan.tile_rows = static_cast<int>(plan.threads / plan.lanes * down * direct_rows);
  plan.tile_columns = static_cast<int>(across * vector_width);
  plan.items = direct_rows * vector_width;
  const LineTiling tiling = line_tiling(plan, shape.rows, shape.columns);
  plan.splits = 1;
  settle(plan.blocks, blocks_for(tiling.tiles));
  return tiling;
}

}  // namespace gridstride::detail
