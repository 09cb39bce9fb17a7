#include <gridstride/plan/segments_plan.hpp>

#include <algorithm>

namespace gridstride::detail {
namespace {

constexpr Index staged_bytes_limit = 32768;

void plan_columns(const Request& request, const SegmentsShape& shape, Plan& plan, SegmentTiling& tiling) {
  const bool gpu = request.device.is_gpu;
  settle(plan.threads, gpu ? 128 : 1);
  const int bytes = std::max<int>(shape.element_bytes, sizeof(int));
  settle(plan.items, std::max<Index>(gpu ? 16384 / bytes / plan.threads
                                         : std::clamp<Index>((shape.values + shape.segments) / 1024, 8192, 65536),
                                     1));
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
  const Index spread = (shape.values + shape.segments) / (Index{groups} * (gpu ? 1024 : 256));
  settle(plan.items, gpu ? std::clamp<Index>(spread, 8, 64) : std::clamp<Index>(spread, 64, 1024));
  tiling.share = groups * plan.items;
  tiling.band = plan.lanes * shape.lane_columns;
  tiling.row_pack = shape.row_pack;
  tiling.short_limit = groups == 1 ? tiling.share : std::max(2 * plan.items, 16);
}

}  // namespace

SegmentTiling plan_segments(const Request& request, const SegmentsShape& shape, Plan& plan) {
  const bool gpu = request.device.is_gpu;
  // Balancing takes three launches, which on a small problem cost more than any imbalance can.
  const bool small =
      gpu && shape.values <= 32768 && shape.values * shape.columns <= 262144 && shape.segments * shape.columns <= 4096;
  plan = request.start(small && request.plan.items == 0 ? Strategy::team_per_segment : Strategy::balanced,
                       {Strategy::balanced, Strategy::thread_per_segment, Strategy::team_per_segment},
                       max_segment_threads);
  SegmentTiling tiling{};
  if (plan.strategy != Strategy::balanced) {
    settle(plan.threads, gpu ? 128 : 1);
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
  tiling.search_blocks = blocks_for(ceil_div(tiling.shares + 1, tiling.threads));
  tiling.carry_blocks = blocks_for(ceil_div(tiling.shares * shape.columns, tiling.threads));
  plan.tile_rows = tiling.share;
  plan.tile_columns = static_cast<int>(std::min<Index>(tiling.band, shape.columns));
  plan.splits = 1;
  settle(plan.blocks, blocks_for(tiling.shares * tiling.bands));
  return tiling;
}

}  // namespace gridstride::detail
