// Times in cycles of an H100's multiprocessor, fitted to the tuner's timings of random shapes.
#include <algorithm>
#include <bit>
#include <cmath>

#include "pairs_costs.hpp"
#include "remembered.hpp"

namespace gridstride::detail {
namespace {

constexpr double cycle_ns = 0.57;
constexpr double first_launch_cycles = 4700;
constexpr double next_launch_cycles = 7300;

/// Doubles issue at half the rate. Choosing one of two takes two more instructions, and the NaN rule a comparison.
double step_cycles(const PairsShape& shape, bool relaxed) {
  const bool slow = shape.compares && shape.element_bytes == sizeof(double) && shape.instructions == 2;
  return slow ? (relaxed ? 5 : 6) : shape.instructions * shape.element_bytes / 4.0;
}

double sink_cycles(const PairsShape& shape, Index splits) {
  return shape.reduces && splits == 1 ? 4.2 * shape.element_bytes : 4;
}

/// The launches after the main one.
double finish_cycles(const PairsShape& shape, Index column_tiles, Index splits) {
  const double merge =
      double(splits) * (32 + 0.004 * result_bytes(shape)) + 3 * double(shape.rows) * double(column_tiles);
  const double groups = (60 + 6.0 * shape.element_bytes) * double(std::min(column_tiles, shape.most_groups));
  return (splits > 1 ? next_launch_cycles + merge : 0) +
         (shape.reduces && column_tiles > 1 ? next_launch_cycles + groups : 0);
}

/// Parts of a length, for a size that is a power of two.
Index parts_of(Index length, Index size) { return (length + size - 1) >> std::countr_zero(std::uint64_t(size)); }

double fused_cycles(int multiprocessors, const PairsShape& shape, Index rows, Index columns, Index splits) {
  const Index column_tiles = parts_of(shape.columns, columns);
  const auto units = double(parts_of(shape.rows, rows) * column_tiles * splits);
  const Index depth = splits == 1 ? shape.depth : ceil_div(shape.depth, splits);
  const auto entries = double(rows * columns);
  const double steps = double(parts_of(depth * rows * columns, fused_entries)) * (14 * step_cycles(shape, false) + 2);
  const double copies = double((rows + columns) * depth) / fused_threads * (shape.framed ? 20 : 4);
  const auto stages = double(parts_of(depth, fused_stage_depth(shape, rows, columns)));
  // A storing sink goes through the rows, a warp at a time.
  const double sink = entries / fused_threads * sink_cycles(shape, splits) +
                      double(std::min(rows, shape.rows)) * ((shape.reduces ? 0 : 20) + (shape.inspects ? 8 : 0));
  const double issued = 1150 + steps + copies + 430 * stages + sink + 5 * fused_entries / entries;
  // A block alone is bound by its latencies, and many by the rate of issue.
  const double sharing = std::ceil(units / multiprocessors);
  const double latency = 2.2 * std::ceil(sharing / fused_blocks(shape));
  return issued * (std::max(latency, sharing) + 0.2 * std::min(latency, sharing)) +
         finish_cycles(shape, column_tiles, splits);
}

TileChoice search_fused_tiles(const PairsShape& shape, int multiprocessors) {
  const Index most_rows = std::clamp<Index>(power_of_two(shape.rows), fused_micro, fused_threads);
  const Index most_columns = std::clamp<Index>(power_of_two(shape.columns), 2 * fused_micro, fused_threads);
  TileChoice best;
  const auto consider = [&](Index rows, Index columns, Index splits) {
    const double ns = cycle_ns * (first_launch_cycles + fused_cycles(multiprocessors, shape, rows, columns, splits));
    if (ns < best.ns) best = {rows, columns, 1, splits, 0, ns};
  };
  for (Index columns = most_columns; columns >= 2 * fused_micro; columns /= 2) {
    // Nearly square tiles copy least. One that spans the result's width spares a fold its last launch, and a
    // low one shortens a brief call.
    const bool spans = shape.reduces && columns >= shape.columns;
    const bool brief = shape.depth <= 32 && columns <= 32;
    const Index tallest = std::min(
        most_rows, columns == most_columns ? fused_entries / columns : std::min(columns, fused_entries / columns));
    const Index lowest = spans || brief ? fused_micro : std::max<Index>(std::min(tallest, columns / 2), fused_micro);
    for (Index rows = tallest; rows >= lowest; rows /= 2) {
      consider(rows, columns, 1);
      const Index column_tiles = parts_of(shape.columns, columns);
      const Index tiles = parts_of(shape.rows, rows) * column_tiles;
      const Index stages = parts_of(shape.depth, fused_stage_depth(shape, rows, columns));
      if (stages < 4 || shape.searches || (shape.reduces && column_tiles > shape.most_groups)) continue;
      for (const int each : {2, fused_blocks(shape), 2 * fused_blocks(shape)}) {
        const Index splits = std::min(each * Index{multiprocessors} / tiles, stages);
        if (splits > 1) consider(rows, columns, splits);
      }
    }
  }
  return best;
}

}  // namespace

bool is_fused_tile(const Plan& plan) {
  const Index rows = power_of_two(plan.tile_rows);
  const Index columns = power_of_two(plan.tile_columns);
  return std::max(rows, columns) <= fused_threads && rows * columns <= fused_entries;
}

int fused_stage_depth(const PairsShape& shape, Index rows, Index columns) {
  // Two stages fit in scratch, and a run of 256 steps ends with one.
  const int fit = int{gpu_scratch_bytes / 2} / (int(rows + columns + fused_micro) * shape.element_bytes);
  return static_cast<int>(
      std::min({Index(std::bit_floor(std::uint64_t(fit))), Index{fused_threads}, power_of_two(shape.depth)}));
}

TileChoice choose_fused_gpu_tiles(const Device& device, const PairsShape& shape) {
  return remembered<search_fused_tiles>(shape, device.multiprocessors);
}

Index choose_tiled_gpu_splits(const Device& device, const PairsShape& shape, Index tiles, int stage_depth) {
  if (shape.depth < 32 || shape.searches) return 1;
  const Index steps = ceil_div(shape.depth, stage_depth);
  // In the time of a step. A multiprocessor's second block adds little speed, so it has to fill a gap.
  const auto cost = [&](Index waves) {
    const Index splits = std::clamp<Index>(waves * device.multiprocessors / tiles, 1, steps);
    const Index taken = ceil_div(tiles * splits, device.multiprocessors);
    const double merge = 2 + double(splits) / 40 + double(splits * shape.rows * shape.columns) / 5e4 / stage_depth;
    return std::pair(
        (double(ceil_div(steps, splits)) + 0.5) * (taken == 1 ? 1 : 0.9 * double(taken)) + (splits == 1 ? 0 : merge),
        splits);
  };
  return std::min({cost(0), cost(1), cost(2), cost(4), cost(8)}).second;
}

double tiled_gpu_ns(const Device& device, const PairsShape& shape) {
  const Index columns = 512 / shape.element_bytes;
  const Index column_tiles = parts_of(shape.columns, columns);
  const Index tiles = parts_of(shape.rows, 128) * column_tiles;
  const Index splits = choose_tiled_gpu_splits(device, shape, tiles, 64 / shape.element_bytes);
  const double steps = 1.1 * double(ceil_div(shape.depth, splits)) * step_cycles(shape, true);
  const double tile = double(columns) * (steps + (shape.reduces ? 10 : 55) + sink_cycles(shape, splits)) + 500;
  const auto waves = double(ceil_div(tiles * splits, device.multiprocessors));
  const Index groups =
      std::min(column_tiles, std::max<Index>(8 * Index{device.multiprocessors} * column_tiles / tiles, 1));
  return cycle_ns * (first_launch_cycles + next_launch_cycles + 0.002 * operand_bytes(shape) + waves * tile +
                     finish_cycles(shape, groups, splits));
}

}  // namespace gridstride::detail
