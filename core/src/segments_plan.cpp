#include <gridstride/plan/segments_plan.hpp>

#include <algorithm>
#include <bit>

namespace gridstride::detail {
namespace {

constexpr Index staged_bytes_limit = 32768;

int team_for(const SegmentsShape& shape) {
  const Index mean_length = shape.values / std::max<Index>(shape.segments, 1);
  return static_cast<int>(
      std::clamp<Index>(power_of_two(mean_length / 4), shape.values > 32768 ? 128 : 64, max_segment_threads));
}

double cpu_ns(const SegmentsShape& shape) {
  const auto values = double(shape.values);
  const auto segments = double(shape.segments);
  const auto columns = double(shape.columns);
  const double segment_ns = shape.masks && values < 32 * segments ? 5 : 10;
  if (!shape.whole_rows) return columns * (values * std::max(0.75 * shape.step_ns, 0.1) + segments * segment_ns + 8);
  const double step_ns = shape.row_pack > 1 ? std::max(1.5 * shape.step_ns, 0.3) : std::max(shape.step_ns, 0.8);
  return values * (1 + columns * step_ns) + segments * (25 + columns * 1.2);
}

/// A piece for each thread, and more where the time allows threads to even out their speeds.
Index cpu_pieces(const Request& request, const SegmentsShape& shape) {
  const double ns = cpu_ns(shape);
  if (request.stays_solo(0.9 * ns)) return 1;
  if (ns < 2e6) return fitted_cpu_threads;
  return nominal_cpu_threads * std::clamp<Index>(Index(ns / 2e6), 2, 256);
}

/// Shares leave carries, so the bands of columns count first.
Index cpu_share_length(const Request& request, const SegmentsShape& shape, Index bands) {
  const Index pieces = cpu_pieces(request, shape);
  const Index shares = 4 * bands >= 3 * pieces || bands >= 4 * nominal_cpu_threads ? 1 : ceil_div(pieces, bands);
  // Joining a share's carries takes as long as reading a few hundred rows.
  const Index length = shape.values + shape.segments;
  const Index least = std::min<Index>(shape.whole_rows ? 2048 : 32768, ceil_div(length * bands, fitted_cpu_threads));
  const Index wanted = std::max({ceil_div(length, shares), std::min(least, length), Index{1}});
  // A share that is too long for a plan is cut into equal ones.
  return ceil_div(wanted, ceil_div(wanted, 1 << 16));
}

/// Balancing takes three launches, which are wasted where no lengths could leave much of the machine idle.
Strategy preferred_strategy(const Request& request, const SegmentsShape& shape) {
  const Index results = shape.segments * shape.columns;
  if (!request.device.is_gpu) {
    // Where blocks take whole columns there is nothing to balance, and in a brief call little.
    const bool whole_columns = cpu_share_length(request, shape, std::max<Index>(shape.columns, 1)) > shape.values;
    const bool brief = !whole_columns && cpu_ns(shape) < 20 * cpu_launch_ns && results >= fitted_cpu_threads;
    const bool few_steps =
        shape.values <= 8 || shape.segments <= 6 || shape.values >= (shape.masks ? 32 : 14) * shape.segments;
    const bool simple =
        whole_columns ? few_steps && (shape.columns > 1 || shape.segments <= 4) : brief && (few_steps || !shape.masks);
    return simple && !shape.whole_rows ? Strategy::team_per_segment : Strategy::balanced;
  }
  if (shape.values <= 320 && results >= 2048) return Strategy::thread_per_segment;
  // Even if one segment holds all the values, its team takes a few dozen batches of loads.
  const bool small = shape.values <= 512 * Index{team_for(shape)} && results <= 8192 &&
                     shape.values * shape.columns <= (shape.values > 4096 ? 1 << 18
                                                      : shape.whole_rows  ? 1 << 19
                                                                          : 1 << 22);
  return small ? Strategy::team_per_segment : Strategy::balanced;
}

constexpr int staging_threads = 128;
constexpr int least_staged_rows = 32;  // Each column of a share leaves carries.

Index staged_bytes(const SegmentsShape& shape, Index elements) {
  return elements * staged_slot_bytes(shape.element_bytes);
}

/// Lanes across a narrow row would mostly idle, and read it in small accesses.
bool stages_rows(const Request& request, const SegmentsShape& shape, const Plan& plan) {
  const int threads = plan.threads == 0 ? staging_threads : plan.threads;
  const Index asked = Index{threads} * plan.items;
  const bool long_enough =
      asked == 0 || asked >= std::min<Index>(least_staged_rows, shape.values + shape.segments) * shape.columns;
  const bool possible = request.device.is_gpu && shape.columns <= threads &&
                        staged_bytes(shape, shape.columns) <= 256 && long_enough &&
                        staged_bytes(shape, asked) <= staged_bytes_limit;
  // Gathered rows are staged entry by entry, and large states leave large carries.
  const bool pays = shape.columns <= 4 || (!shape.gathers && shape.columns * shape.state_bytes <= 512);
  return possible && (plan.lanes == 1 || (plan.lanes == 0 && pays));
}

/// A thread follows one column through a segment, and a block takes `width` columns.
void plan_columns(const Request& request, const SegmentsShape& shape, int width, Plan& plan, SegmentTiling& tiling) {
  const bool gpu = request.device.is_gpu;
  settle(plan.threads, gpu ? staging_threads : 1);
  const Index length = shape.values + shape.segments;
  // A GPU's share is the whole if scratch holds that, and otherwise shrinks until the machine is full.
  const Index most = staged_bytes_limit / 2 / staged_bytes(shape, plan.threads);
  const Index to_fill =
      power_of_two(length * shape.columns / (4 * Index{request.device.multiprocessors} * plan.threads));
  const Index least = std::max(4, ceil_div(least_staged_rows * width, plan.threads));
  const Index all = ceil_div(length * width, plan.threads);
  const bool whole = staged_bytes(shape, all * plan.threads) <= staged_bytes_limit;
  const Index gpu_items = whole ? all : std::min(std::max(to_fill, least), most);
  settle(plan.items,
         std::max<Index>(gpu ? gpu_items : cpu_share_length(request, shape, std::max<Index>(shape.columns, 1)), 1));
  if (gpu && staged_bytes(shape, Index{plan.threads} * plan.items) > staged_bytes_limit) {
    request.refuse("plan.threads x plan.items is " + std::to_string(Index{plan.threads} * plan.items) +
                   " but scratch holds at most " + std::to_string(staged_bytes_limit / staged_bytes(shape, 1)) +
                   " values");
  }
  plan.lanes = 1;
  tiling.lanes = static_cast<int>(std::bit_floor(static_cast<unsigned>(std::min(plan.threads / width, 32))));
  tiling.share = plan.threads * plan.items / width;
  tiling.band = width;
  tiling.short_limit = gpu ? 32 : tiling.share;
}

void plan_whole_rows(const Request& request, const SegmentsShape& shape, Plan& plan, SegmentTiling& tiling) {
  const bool gpu = request.device.is_gpu;
  // With the threads that `stages_rows` assumed, the completed plan comes here again.
  const int gpu_threads = plan.lanes == 1 ? staging_threads : max_segment_threads;
  request.settle_lanes(plan, gpu ? gpu_threads : 1,
                       gpu ? std::min<Index>(ceil_div(shape.columns, shape.row_pack), 32) : 1);
  const int groups = plan.threads / plan.lanes;
  // Few enough rows that a small problem fills the machine; enough that the carries are few.
  const Index length = shape.values + shape.segments;
  tiling.band = plan.lanes * shape.lane_columns;
  // A CPU's bands stay long runs of memory, unless the values are in its cache.
  const bool cached = length * shape.columns <= 1 << 19;
  if (!gpu && cpu_pieces(request, shape) > 1 && (cached || length <= 16 * shape.columns)) {
    tiling.band = round_up(static_cast<int>(cpu_share(shape.columns, cached ? 16 : 64, tiling.band)), 16);
    tiling.band = std::min(tiling.band, plan.lanes * shape.lane_columns);
  }
  const Index bands = ceil_div(shape.columns, tiling.band);
  // Where the bands alone fill a GPU, one share spares the search and the carries.
  const bool one_share = bands >= 2 * Index{request.device.multiprocessors} && length <= 128 * Index{groups};
  const Index gpu_items =
      one_share ? ceil_div(length + 1, groups) : std::clamp<Index>(length * bands / (Index{groups} * 1024), 8, 64);
  settle(plan.items, gpu ? gpu_items : cpu_share_length(request, shape, bands));
  tiling.share = groups * plan.items;
  tiling.lanes = plan.lanes;
  tiling.row_pack = shape.row_pack;
  tiling.short_limit = groups == 1 ? tiling.share : std::max(2 * plan.items, 16);
}

}  // namespace

SegmentTiling plan_segments(const Request& request, const SegmentsShape& shape, Plan& plan) {
  const bool gpu = request.device.is_gpu;
  plan = request.start(request.plan.items == 0 ? preferred_strategy(request, shape) : Strategy::balanced,
                       {Strategy::balanced, Strategy::thread_per_segment, Strategy::team_per_segment},
                       max_segment_threads);
  const auto settle_blocks = [&](Index units) {
    settle(plan.blocks, blocks_for(gpu ? units : std::min(units, cpu_pieces(request, shape))));
  };
  SegmentTiling tiling{};
  if (plan.strategy != Strategy::balanced) {
    settle(plan.threads, !gpu ? 1 : plan.strategy == Strategy::team_per_segment ? team_for(shape) : 128);
    plan.lanes = tiling.lanes = plan.strategy == Strategy::team_per_segment ? plan.threads : 1;
    plan.items = 1;
    settle_blocks(ceil_div(shape.segments * shape.columns, plan.threads / plan.lanes));
    return tiling;
  }
  if (shape.whole_rows && !stages_rows(request, shape, plan)) {
    plan_whole_rows(request, shape, plan, tiling);
  } else {
    plan_columns(request, shape, shape.whole_rows ? static_cast<int>(shape.columns) : 1, plan, tiling);
  }
  tiling.shares = std::max<Index>(ceil_div(shape.values + shape.segments, tiling.share), 1);
  tiling.bands = ceil_div(shape.columns, tiling.band);
  tiling.queue_size = tiling.share / tiling.short_limit + 1;
  tiling.threads = gpu ? max_segment_threads : 1;
  const auto blocks_to_cover = [&](Index items) {
    return !gpu && is_brief(25 * double(items)) ? 1 : blocks_for(ceil_div(items, tiling.threads));
  };
  tiling.carry_blocks = blocks_to_cover(tiling.shares * shape.columns);
  plan.tile_rows = tiling.share;
  plan.tile_columns = static_cast<int>(std::min<Index>(tiling.band, shape.columns));
  plan.splits = 1;
  const Index units = tiling.shares * tiling.bands;
  settle_blocks(units);
  // Blocks that all run at once lose less to a search each than a GPU does to another launch.
  const bool one_wave = gpu && plan.blocks == units && units <= 8 * Index{request.device.multiprocessors};
  tiling.search_blocks = tiling.shares == 1 || one_wave ? 0 : blocks_to_cover(tiling.shares + 1);
  return tiling;
}

}  // namespace gridstride::detail
