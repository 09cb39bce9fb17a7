#include <gridstride/plan/segments_plan.hpp>

#include <algorithm>

namespace gridstride::detail {
namespace {

constexpr Index staged_bytes_limit = 32768;

int team_for(const SegmentsShape& shape) {
  const Index mean_length = shape.values / std::max<Index>(shape.segments, 1);
  return static_cast<int>(
      std::clamp<Index>(power_of_two(mean_length / 4), shape.values > 32768 ? 128 : 64, max_segment_threads));
}

/// Balancing takes three launches, which are wasted where no lengths could leave much of the machine idle.
Strategy preferred_strategy(const Device& device, const SegmentsShape& shape) {
  const Index results = shape.segments * shape.columns;
  if (!device.is_gpu) {
    if ((shape.whole_rows && shape.values * shape.columns <= 2048 && results <= 4096) || shape.values <= 8)
      return Strategy::thread_per_segment;
    // Each thread gets whole columns.
    const bool even =
        !shape.whole_rows && shape.columns >= 4 * nominal_cpu_threads && shape.values >= 64 * shape.segments;
    return even ? Strategy::team_per_segment : Strategy::balanced;
  }
  if (shape.values <= 320 && results >= 2048) return Strategy::thread_per_segment;
  // Even if one segment holds all the values, its team takes a few dozen batches of loads.
  const bool small = shape.values <= 512 * Index{team_for(shape)} && results <= 8192 &&
                     shape.values * shape.columns <= (shape.values > 4096 ? 1 << 18
                                                      : shape.whole_rows  ? 1 << 19
                                                                          : 1 << 22);
  return small ? Strategy::team_per_segment : Strategy::balanced;
}

void plan_columns(const Request& request, const SegmentsShape& shape, Plan& plan, SegmentTiling& tiling) {
  const bool gpu = request.device.is_gpu;
  settle(plan.threads, gpu ? 128 : 1);
  const int bytes = std::max<int>(shape.element_bytes, sizeof(int));
  const Index length = shape.values + shape.segments;
  // Short segments cost more than long ones, so where there are both, there must be shares enough to even that out.
  const Index cpu_most = shape.segments * 256 < length ? 65536 : std::clamp<Index>(length / 128, 4096, 65536);
  // Columns are independent, so many of them need no further cuts.
  const Index work = length * shape.columns;
  // A segment costs a CPU as much as 64 values in long runs.
  const Index density = 1 + 64 * shape.segments / std::max<Index>(length, 1);
  const Index cpu_least = work * density <= 12288 ? work : 4096 / std::min<Index>(density, 8);
  const Index cpu_items =
      std::min(cpu_share(work, std::max(cpu_least, std::min<Index>(work / 16 + 1, 16384)), cpu_most * shape.columns),
               work * density <= 12288 ? work : cpu_most);
  // A GPU's share is the whole if scratch holds that, and otherwise shrinks until the machine is full.
  const Index most = 16384 / bytes / plan.threads;
  const Index to_fill = power_of_two(work / (4 * Index{request.device.multiprocessors} * plan.threads));
  const bool whole = ceil_div(length, plan.threads) * plan.threads * bytes <= staged_bytes_limit;
  const Index gpu_items = whole ? ceil_div(length, plan.threads) : std::min(std::max<Index>(to_fill, 4), most);
  settle(plan.items, std::max<Index>(gpu ? gpu_items : cpu_items, 1));
  if (gpu && Index{plan.threads} * plan.items * bytes > staged_bytes_limit) {
    request.refuse("plan.threads x plan.items is " + std::to_string(Index{plan.threads} * plan.items) +
                   " but scratch holds at most " + std::to_string(staged_bytes_limit / bytes) + " values");
  }
  plan.lanes = 1;
  tiling.share = plan.threads * plan.items;
  tiling.band = 1;
  tiling.short_limit = gpu ? 32 : tiling.share;
}

void plan_whole_rows(const Request& request, const SegmentsShape& shape, Plan& plan, SegmentTiling& tiling) {
  const bool gpu = request.device.is_gpu;
  request.settle_lanes(plan, gpu ? 256 : 1, gpu ? std::min<Index>(ceil_div(shape.columns, shape.row_pack), 32) : 1);
  const int groups = plan.threads / plan.lanes;
  // Few enough rows that a small problem fills the machine; enough that the carries are few.
  const Index length = shape.values + shape.segments;
  tiling.band = plan.lanes * shape.lane_columns;
  // Shares leave carries, so a CPU's threads get bands of the columns first, as far as these stay long runs.
  const bool cached = length * shape.columns <= 1 << 19;
  if (!gpu && (cached || length <= 16 * shape.columns)) {
    tiling.band = round_up(static_cast<int>(cpu_share(shape.columns, cached ? 16 : 64, tiling.band)),
                           cached ? 16 : shape.row_pack);
  }
  const Index bands = ceil_div(shape.columns, tiling.band);
  const Index cpu_items = cpu_share(
      length * bands,
      std::max<Index>(std::min<Index>(length * bands / 16 + 1, 1024), shape.segments <= 32 ? 2048 / shape.columns : 16),
      1024);
  // One share needs no search and no carries.
  const bool alone = 2 * cpu_items > length || (cached && shape.segments <= 48 && length * tiling.band <= 32768) ||
                     (bands >= nominal_cpu_threads * 3 / 8 && length <= 65536);
  settle(plan.items, gpu     ? std::clamp<Index>(length / (Index{groups} * 1024), 8, 64)
                     : alone ? std::max<Index>(length, 1)
                             : cpu_items);
  tiling.share = groups * plan.items;
  tiling.row_pack = shape.row_pack;
  tiling.short_limit = groups == 1 ? tiling.share : std::max(2 * plan.items, 16);
}

}  // namespace

SegmentTiling plan_segments(const Request& request, const SegmentsShape& shape, Plan& plan) {
  const bool gpu = request.device.is_gpu;
  plan = request.start(request.plan.items == 0 ? preferred_strategy(request.device, shape) : Strategy::balanced,
                       {Strategy::balanced, Strategy::thread_per_segment, Strategy::team_per_segment},
                       max_segment_threads);
  SegmentTiling tiling{};
  if (plan.strategy != Strategy::balanced) {
    settle(plan.threads, !gpu ? 1 : plan.strategy == Strategy::team_per_segment ? team_for(shape) : 128);
    plan.lanes = tiling.lanes = plan.strategy == Strategy::team_per_segment ? plan.threads : 1;
    plan.items = 1;
    settle(plan.blocks, blocks_for(ceil_div(shape.segments * shape.columns, plan.threads / plan.lanes)));
    return tiling;
  }
  if (shape.whole_rows) {
    plan_whole_rows(request, shape, plan, tiling);
  } else {
    plan_columns(request, shape, plan, tiling);
  }
  tiling.lanes = plan.lanes;
  tiling.shares = std::max<Index>(ceil_div(shape.values + shape.segments, tiling.share), 1);
  tiling.bands = ceil_div(shape.columns, tiling.band);
  tiling.queue_size = tiling.share / tiling.short_limit + 1;
  tiling.threads = gpu ? max_segment_threads : 1;
  const auto blocks_to_cover = [&](Index items) {
    return !gpu && items <= 4 * nominal_cpu_threads ? 1 : blocks_for(ceil_div(items, tiling.threads));
  };
  tiling.search_blocks = blocks_to_cover(tiling.shares + 1);
  tiling.carry_blocks = blocks_to_cover(tiling.shares * shape.columns);
  plan.tile_rows = tiling.share;
  plan.tile_columns = static_cast<int>(std::min<Index>(tiling.band, shape.columns));
  plan.splits = 1;
  // So little work is not worth dealing out.
  const Index work = (shape.values + shape.segments) * shape.columns;
  const Index units = tiling.shares * tiling.bands;
  settle(plan.blocks,
         blocks_for(!gpu && work <= 1 << 17 ? std::min<Index>(units, request.device.multiprocessors) : units));
  return tiling;
}

}  // namespace gridstride::detail
