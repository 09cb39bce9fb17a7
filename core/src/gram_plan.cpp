#include <gridstride/plan/gram_plan.hpp>

#include <algorithm>
#include <utility>

#include "remembered.hpp"

namespace gridstride::detail {
namespace {

// A CPU's times are in nanoseconds, on a pool of a nominal size: sums must keep their order on any.
constexpr double cpu_threads = fitted_cpu_threads;

double cpu_tile_ns(const GramShape& shape, const GramKernelShape& kernel, const GramTiling& tiling, Index length) {
  const auto side = [&](Index columns) {
    return double(round_up(std::min<Index>(columns, kernel.panel), kernel.fold_width));
  };
  const double rows = side(shape.rows);
  const double columns = side(shape.columns);
  const bool triangle = shape.symmetric && tiling.tiles == 1;
  const double entries = triangle ? rows * (columns + kernel.fold_width) / 2 : rows * columns;
  // The tiles of a short split find its rows in the cache.
  const bool cached =
      double(length) * double(shape.rows + (shape.symmetric ? 0 : shape.columns)) * shape.element_bytes <= 1e6;
  const double staging = (triangle ? columns : rows + columns) * (0.08 + (cached ? 0 : 0.012 * shape.element_bytes));
  // Narrow rows that do not fill their places are staged element by element.
  const double gathering = shape.rows < tiling.stride ? double(length * shape.rows) : 0;
  return 100 + 2 * entries + gathering +
         double(ceil_div(length, tiling.fold)) * (0.0065 * entries * shape.element_bytes + staging);
}

/// Tiles on the diagonal and at the edges are cheaper than a whole one.
double busy_share(const GramShape& shape, const GramKernelShape& kernel, const GramTiling& tiling) {
  const double entries = double(shape.rows) * double(shape.columns) / (shape.symmetric ? 1.7 : 1);
  return tiling.tiles == 1 ? 1 : std::min(entries / double(tiling.tiles * kernel.panel * kernel.panel), 1.0);
}

/// For one core to merge the splits.
double cpu_finish_ns(const GramShape& shape, const GramTiling& tiling, Index splits) {
  if (splits == 1 && tiling.fold == 1) return 0;
  const double entries = double(shape.rows) * double(shape.columns);
  const double lines =
      double(round_up(shape.rows * tiling.fold, 8) * ceil_div(shape.columns, 8)) / (shape.symmetric ? 1.5 : 1);
  const double far_line_ns = tiling.tiles > 1 ? 26 : 16;  // From another core.
  return entries * 2.5 +
         double(splits) * (lines * (splits > 1 ? far_line_ns : 1) + (tiling.fold > 1 ? entries * tiling.fold / 2 : 0));
}

double cpu_solo_ns(const GramShape& shape, const GramKernelShape& kernel, const GramTiling& tiling) {
  // It counts for less, since sharing it out ends in a merge, or in a result that is slow for the next step to read.
  const double discount = tiling.tiles > 1 ? 0.45 : 0.75;
  return discount * double(tiling.tiles) * busy_share(shape, kernel, tiling) *
         cpu_tile_ns(shape, kernel, tiling, shape.length);
}

Index choose_cpu_splits(const GramShape& shape, const GramKernelShape& kernel, const GramTiling& tiling) {
  // Merging so wide a result takes longer than so few rows do.
  if (tiling.tiles <= 3 && std::min(shape.rows, shape.columns) > 48 && shape.length <= 128) return 1;
  const auto ns = [&](Index splits) {
    const double tile = cpu_tile_ns(shape, kernel, tiling, ceil_div(shape.length, splits));
    const auto units = double(tiling.tiles * splits);
    const double waves = units <= cpu_threads
                             ? 1 + 0.25 * units / cpu_threads
                             : std::max(1.0, units * busy_share(shape, kernel, tiling) / cpu_threads) + 0.4;
    const double finish = cpu_finish_ns(shape, tiling, splits);
    return (units > 1 ? cpu_launch_ns : 0) + tile * (waves + 0.1) +
           std::min(finish, cpu_launch_ns + finish / std::min(cpu_threads, double(shape.rows * shape.columns) / 256));
  };
  std::pair best(ns(1), Index{1});
  const auto consider = [&](Index splits) {
    // Partial results stay smaller than the operands, or small.
    const bool fits = splits * std::min(shape.rows, shape.columns) <= std::max<Index>(shape.length, 4096);
    if (splits > 1 && splits * 16 <= shape.length && fits) best = std::min(best, std::pair(ns(splits), splits));
  };
  consider(fitted_cpu_threads / tiling.tiles);
  for (Index splits = 2; splits <= 8 * nominal_cpu_threads; splits *= 2) consider(splits);
  return best.second;
}

/// The mean time of a steady tile over that of a whole one. Those on the diagonal or at a narrow edge skip some
/// products.
double steady_share(const GramShape& shape, const GramTiling& tiling) {
  const Index diagonal = shape.symmetric ? tiling.row_tiles : 0;
  const bool narrow_edge = (shape.columns - 1) % tiling.panel < tiling.panel / 2;
  const Index narrow = narrow_edge ? tiling.row_tiles - Index{shape.symmetric} : 0;
  return 1 - (0.25 * double(diagonal) + 0.45 * double(narrow)) / double(tiling.tiles);
}

/// Steady tiles take nearly as long together on a multiprocessor as in turn. Times are in microseconds, on an H100.
Index choose_steady_splits(int multiprocessors, const GramShape& shape, const GramTiling& tiling, Index most) {
  const Index tiles = tiling.tiles;
  const double share = steady_share(shape, tiling);
  const auto us = [&](Index splits) {
    const double load = double(tiles * splits) / multiprocessors;
    // Many blocks are dealt out as others end, which evens out their costs but leaves a tail.
    const double turns = load <= 1 ? 1.15 : load <= 2 ? 2.2 : share * load + 1;
    const double finish = splits == 1 ? 0 : 4 + double(tiles) * (0.04 + 0.012 * double(splits));
    return turns * (1.5 + 0.018 * double(round_up(ceil_div(shape.length, splits), 32))) + finish;
  };
  std::pair best(us(1), Index{1});
  for (Index turns = 1; turns <= 64; ++turns) {
    const Index splits = std::clamp<Index>(turns * multiprocessors / tiles, 1, most);
    best = std::min(best, std::pair(us(splits), splits));
  }
  return best.second;
}

Index choose_gpu_splits(const Device& device, const GramShape& shape, const GramKernelShape& kernel,
                        const GramTiling& tiling) {
  // A split is long enough that reading it outweighs writing and merging its partial result.
  const Index width = std::min<Index>(std::max(shape.rows, shape.columns), kernel.panel);

  const Index most = std::max<Index>(ceil_div(shape.length, std::max<Index>(1024 / width, 32)), 1);
  const Index resident = Index{device.multiprocessors} * kernel.blocks_per_multiprocessor;
  if (tiling.tiles == 1) {
    if (width <= 32 && shape.length * std::max<Index>(width, 8) <= 8192) return 1;
    return std::min(most, width > 32 && shape.length < 512 * resident ? Index{device.multiprocessors} : resident);
  }
  if (kernel.steady) return remembered<choose_steady_splits>(device.multiprocessors, shape, tiling, most);
  // A short tile that is not split finishes itself.
  if (shape.length <= (4 * tiling.tiles > resident ? 300 : 64) || (shape.length <= 1400 && 2 * tiling.tiles > resident))
    return 1;
  // Tiles differ in cost, so there are several waves of them for the hardware to balance.
  const Index one_wave = std::max<Index>(resident / tiling.tiles, 1);
  // Long splits can afford more of them, which shortens the last wave.
  return std::max({std::min(most, one_wave), std::min(most / 14, 6 * resident / tiling.tiles),
                   std::min(most / 64, 16 * resident / tiling.tiles)});
}

}  // namespace

bool tensor_gram_pays(const GramShape& shape) {
  // Smaller ones are short sums in single precision too, and so err less than the split does.
  const bool long_sums = shape.length >= 65536 || (shape.length >= 1024 && shape.rows * shape.columns >= 2048 * 2048);
  // The split operands are a copy, which a matrix that fills the GPU has no room for.
  const bool fits = shape.length * (shape.rows + (shape.symmetric ? 0 : shape.columns)) <= Index{1} << 31;
  return std::min(shape.rows, shape.columns) > 256 && long_sums && fits;
}

bool suits_steady_gram(const GramShape& shape) { return !shape.weighted && std::min(shape.rows, shape.columns) > 32; }

bool small_gram_tiles_pay(const GramShape& shape) {
  // With few rows, one block's stores must overlap another's products.
  if (shape.length <= 256 || suits_steady_gram(shape)) return true;
  // A small problem is bound by the time of one tile, and a narrow one wastes much of a large tile.
  const Index width = std::max(shape.rows, shape.columns);
  const bool one_wave = shape.rows * shape.columns <= (shape.symmetric ? 1408 * 1408 : 1024 * 1024);
  return one_wave &&
         shape.length <=
             (width > 128 && width <= 192 ? 32768 : std::max<Index>(200'000'000 / (shape.rows * shape.columns), 800));
}

bool wide_cpu_gram_tiles_pay(const GramShape& shape) {
  // There must be work enough to share out, in spite of the fewer tiles.
  return std::min(shape.rows, shape.columns) >= 256 && shape.length >= 64 &&
         double(shape.length) * double(shape.rows) * double(shape.columns) >= 2e8;
}

bool portable_gram_pays(const Device& device, const GramShape& shape) {
  if (shape.element_bytes == sizeof(float)) return !device.fast_doubles;
  // The native kernel's warps take turns to hand in a triangle of 64, which a short split does not repay.
  return shape.symmetric && shape.rows > 32 && shape.rows <= 64 && shape.length > 32 && shape.length <= 4096;
}

bool product_beats_split(const Request& request, const GramShape& shape) {
  // It computes both triangles, and a GPU's doubles without the tensor cores.
  const double bytes = double(shape.length) * double(shape.rows) * double(shape.rows) * shape.element_bytes;
  const bool single = shape.element_bytes == sizeof(float);
  if (request.device.is_gpu) {
    const bool rivalled = !single && shape.rows > 64 && shape.length > 400 && has_f64_tensor_cores(request);
    const bool small = bytes <= (rivalled ? 1.5e8 : 2.5e8) && (shape.rows > 16 || shape.length <= 256);
    // The native kernel is the faster at writing lines of floats that do not start on a pack.
    const bool ragged = single && shape.rows % 4 != 0 && has_f64_tensor_cores(request);
    return small || (shape.length <= (single ? 40 : 16) && !ragged);
  }
  // Staging gathers rows that do not fill a vector or half of one.
  if (single && shape.rows > 4 && shape.rows < 16) return shape.length <= 128;
  if (shape.rows <= 8) return shape.length <= 8;
  // Then half the arithmetic counts for more than the dearer stores.
  if (wide_cpu_gram_tiles_pay(shape) && shape.rows >= 2048 && shape.length >= 96) return false;
  const bool few_tiles = shape.rows > 32 && bytes > 2e6 && bytes <= 4e8;
  return few_tiles || shape.length <= (shape.rows > 64 ? 128 : single ? 48 : 16);
}

bool sampled_centre_pays(const Device& device, Index length, Index columns) {
  return length * columns >= (device.is_gpu ? 1 << 23 : 1 << 17);
}

GramTiling plan_gram(const Request& request, const GramShape& shape, const GramKernelShape& kernel, Plan& plan) {
  request.settle_fixed_threads(plan, kernel.threads);
  GramTiling tiling{};
  tiling.panel = kernel.panel;
  tiling.stride =
      static_cast<int>(std::min<Index>(power_of_two(std::max(shape.rows, shape.columns)), kernel.fold_width));
  tiling.fold = kernel.fold_width / tiling.stride;
  tiling.row_tiles = ceil_div(shape.rows, kernel.panel);
  tiling.column_tiles = ceil_div(shape.columns, kernel.panel);
  tiling.tiles =
      shape.symmetric ? tiling.row_tiles * (tiling.row_tiles + 1) / 2 : tiling.row_tiles * tiling.column_tiles;

  const bool gpu = request.device.is_gpu;
  const bool brief = !gpu && request.stays_solo(cpu_solo_ns(shape, kernel, tiling));
  if (brief) settle(plan.splits, 1);
  if (plan.splits == 0) {
    plan.splits = gpu ? choose_gpu_splits(request.device, shape, kernel, tiling)
                      : remembered<choose_cpu_splits>(shape, kernel, tiling);
  }
  // The widest tiling also serves the half-precision pass, which takes 64 rows at a time.
  const Index aligned_length = kernel.panel > 64 ? 64 : 32;
  tiling.split_length = round_up(std::max<Index>(ceil_div(shape.length, plan.splits), 1), aligned_length);
  tiling.splits = plan.splits = std::max<Index>(ceil_div(shape.length, tiling.split_length), 1);

  constexpr Index micro = gram_patch;
  tiling.partial_pitch = round_up(shape.columns, gpu ? micro : std::max<Index>(micro, kernel.fold_width));
  // The extra cache line keeps the same entry of successive splits out of one cache set.
  tiling.partial_size = round_up(shape.rows, micro) * tiling.partial_pitch + 8;
  const Index entries = shape.rows * shape.columns;
  const Index lanes = std::clamp<Index>(gram_finish_threads * 4 / power_of_two(tiling.splits), 4, gram_finish_threads);
  const bool patches = tiling.fold == 1 && (!gpu || tiling.splits <= 8 || entries >= 192 * 192);
  tiling.finish_lanes = patches ? 0 : gpu ? static_cast<int>(lanes) : 1;
  const Index units = patches ? ceil_div(shape.rows, gram_patch) * ceil_div(shape.columns, gram_patch)
                              : ceil_div(entries, tiling.finish_lanes);
  const bool trifling = !gpu && is_brief(0.8 * cpu_finish_ns(shape, tiling, tiling.splits));
  // A CPU's blocks stride over the patches, so each gets its part of the triangle.
  tiling.finish_blocks = trifling ? 1 : blocks_for(gpu ? units : std::min<Index>(units, 251));
  // Setting out on a patch takes a warp longer than an entry does, so many patches get few warps each.
  const int patch_threads = units > 4096 ? 64 : units > 1024 ? 128 : gram_finish_threads;
  tiling.finish_threads = !gpu ? 1 : patches ? patch_threads : gram_finish_threads;

  plan.tile_rows = static_cast<int>(std::min<Index>(shape.rows, kernel.panel));
  plan.tile_columns = static_cast<int>(std::min<Index>(shape.columns, kernel.panel));
  plan.items = plan.lanes = 0;
  settle(plan.blocks, brief && tiling.splits == 1 ? 1 : blocks_for(tiling.tiles * tiling.splits));
  return tiling;
}

}  // namespace gridstride::detail
