// Times in cycles of an H100's multiprocessor, whose four schedulers each issue one instruction of a warp a cycle.
#include <algorithm>
#include <bit>
#include <cmath>

#include "pairs_costs.hpp"

namespace gridstride::detail {
namespace {

constexpr double cycle_ns = 0.57;
constexpr double launch_cycles = 4500;
constexpr double cache_bytes_per_cycle = 2200;
constexpr double memory_bytes_per_cycle = 1500;

/// Doubles issue at half the rate.
double step_cycles(const PairsShape& shape) { return shape.instructions * shape.element_bytes / 4.0; }

double sink_cycles(const PairsShape& shape) { return shape.reduces ? 12.0 * shape.element_bytes : 8; }

double fused_cycles(const Device& device, const PairsShape& shape, Index rows, Index columns, Index splits) {
  const Index column_tiles = ceil_div(shape.columns, columns);
  const Index units = ceil_div(shape.rows, rows) * column_tiles * splits;
  const Index depth = ceil_div(shape.depth, splits);
  const auto stages = double(ceil_div(depth, fused_stage_depth(shape, rows, columns)));
  const auto elements = double((rows + columns) * depth);
  const double steps = double(ceil_div(depth * rows * columns, fused_entries)) * (16 * step_cycles(shape) + 5);
  const double issued =
      400 + steps + 100 * stages + (10 * elements + double(rows * columns) * sink_cycles(shape)) / fused_threads;
  const Index machine = device.multiprocessors;
  const double latency = (2.5 * issued + 500 * stages) * double(ceil_div(units, fused_blocks(shape) * machine));
  const double traffic = double(units) * elements * shape.element_bytes / cache_bytes_per_cycle;
  const double merge = launch_cycles + double(splits) * (40 + double(shape.rows * shape.columns) / 100);
  return std::max({latency, 1.2 * issued * double(ceil_div(units, machine)), traffic}) + (splits > 1 ? merge : 0) +
         (shape.reduces && column_tiles > 1 ? launch_cycles : 0);
}

}  // namespace

bool is_fused_tile(const Plan& plan) {
  const Index rows = power_of_two(plan.tile_rows);
  const Index columns = power_of_two(plan.tile_columns);
  return std::max(rows, columns) <= fused_threads && rows * columns <= fused_entries;
}

int fused_stage_depth(const PairsShape& shape, Index rows, Index columns) {
  // Two stages fit the 40 KiB that Kokkos 4 allows, and a run of 256 steps ends with one.
  const Index fit = (19 << 10) / ((rows + columns + fused_micro) * shape.element_bytes);
  return static_cast<int>(std::min({Index(std::bit_floor(std::uint64_t(fit))), Index{256}, power_of_two(shape.depth)}));
}

TileChoice choose_fused_gpu_tiles(const Device& device, const PairsShape& shape) {
  Index rows = std::clamp<Index>(power_of_two(shape.rows), fused_micro, fused_threads);
  Index columns = std::clamp<Index>(power_of_two(shape.columns), 2 * fused_micro, fused_threads);
  TileChoice best;
  // From the largest tile to the smallest, each time with its longer side halved.
  for (; rows >= fused_micro && columns >= 2 * fused_micro; (rows >= columns ? rows : columns) /= 2) {
    if (rows * columns > fused_entries) continue;
    const Index column_tiles = ceil_div(shape.columns, columns);
    const Index tiles = ceil_div(shape.rows, rows) * column_tiles;
    const bool may_split = !shape.searches && (!shape.reduces || column_tiles <= shape.most_groups);
    const Index most_splits = may_split ? ceil_div(shape.depth, fused_stage_depth(shape, rows, columns)) : 1;
    for (const int each : {0, 1, fused_blocks(shape)}) {
      const Index splits = std::max<Index>(std::min(each * Index{device.multiprocessors} / tiles, most_splits), 1);
      if (each > 0 && splits == 1) continue;
      const double ns = cycle_ns * (launch_cycles + fused_cycles(device, shape, rows, columns, splits));
      if (ns < best.ns) best = {rows, columns, 1, splits, 0, ns};
    }
  }
  return best;
}

double tiled_gpu_ns(const Device& device, const PairsShape& shape) {
  const Index columns = 512 / shape.element_bytes;
  const double tiles = double(ceil_div(shape.rows, 128)) * double(ceil_div(shape.columns, columns));
  const double waves = tiles / device.multiprocessors;
  // Splits spread few tiles over the machine, down to one step of 16 each.
  const auto depth = double(shape.depth);
  const double steps =
      waves >= 0.5 || shape.searches ? std::ceil(waves) * depth : std::max(waves * depth, std::min(depth, 16.0));
  const double sinks = std::ceil(waves) * (double(columns) * sink_cycles(shape) + 1500);
  const int launches = 3 + int{shape.reduces} + int{waves < 0.5};
  return cycle_ns * (launches * launch_cycles + 2 * operand_bytes(shape) / memory_bytes_per_cycle +
                     1.2 * steps * double(columns) * step_cycles(shape) + sinks);
}

}  // namespace gridstride::detail
