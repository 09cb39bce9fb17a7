#include <gridstride/plan/gram_plan.hpp>

#include <algorithm>
#include <cmath>

namespace gridstride::detail {
namespace {

/// The count ignores the pool, so that sums keep their order. The more blocks there are already, the longer a split
/// must be to repay its merge.
Index choose_cpu_splits(const GramShape& shape, Index width, Index tiles) {
  if (shape.length * width * std::max<Index>(width, 8) * tiles <= 40000) return 1;
  if (tiles == 1 && shape.length * width * width <= 1 << 24) {
    // One thread merges a narrow result, in a time that grows with the splits.
    const auto most = width <= 32 ? static_cast<Index>(std::sqrt(double(shape.length) / 32)) : shape.length / 22;
    return std::clamp<Index>(most, 1, nominal_cpu_threads / 2);
  }
  const auto up_to = [&](Index blocks, Index least_length) {
    return std::min(shape.length / least_length, std::max<Index>(blocks / tiles, 1));
  };
  const Index long_ones = up_to((tiles == 1 ? 6 : 16) * nominal_cpu_threads, std::max<Index>(65536 / width, 700));
  // Tiles that follow one another find a short split's rows in the cache, which is worth partial results as large as
  // the operands.
  const Index cached = std::min({shape.length / 400, Index{16}, shape.length / std::min(shape.rows, shape.columns)});
  return std::max(
      {up_to(tiles > 8 ? nominal_cpu_threads * 5 / 4 : nominal_cpu_threads / 2, std::max<Index>(1024 / width, 22)),
       cached, up_to(tiles == 1 ? nominal_cpu_threads : nominal_cpu_threads * 3 / 4, std::max<Index>(4096 / width, 76)),
       up_to((tiles == 1    ? 1
              : tiles <= 21 ? 3
                            : 5) *
                 nominal_cpu_threads,
             std::max<Index>(8192 / width, tiles <= 6 ? 480 : 192)),
       tiles == 1 ? long_ones / nominal_cpu_threads * nominal_cpu_threads : long_ones, Index{1}});
}

Index choose_splits(const Device& device, const GramShape& shape, const GramKernelShape& kernel,
                    const GramTiling& tiling) {
  // A split is long enough that reading it outweighs writing and merging its partial result.
  const Index width = std::min<Index>(std::max(shape.rows, shape.columns), kernel.panel);
  if (!device.is_gpu) return choose_cpu_splits(shape, width, tiling.tiles);
  const Index most = std::max<Index>(ceil_div(shape.length, std::max<Index>(1024 / width, 32)), 1);
  const Index resident = Index{device.multiprocessors} * kernel.blocks_per_multiprocessor;
  if (tiling.tiles == 1) {
    if (width <= 32 && shape.length * std::max<Index>(width, 8) <= 8192) return 1;
    return std::min(most, width > 32 && shape.length < 512 * resident ? Index{device.multiprocessors} : resident);
  }
  // A short tile that is not split finishes itself.
  if (shape.length <= 64 || (shape.length <= 1400 && 2 * tiling.tiles > resident)) return 1;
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

bool product_beats_split(const Device& device, const GramShape& shape, int element_bytes) {
  // It computes both triangles, and a GPU's doubles without the tensor cores.
  const bool dear = device.is_gpu && element_bytes == sizeof(double) && shape.rows > 768;
  const bool one_small_tile = device.is_gpu && shape.rows > 4 && shape.rows <= 16;
  return shape.length <= (one_small_tile     ? 8
                          : dear             ? 16
                          : !device.is_gpu   ? max_unsplit_length
                          : shape.rows <= 32 ? 32
                                             : 64);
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

  settle(plan.splits, choose_splits(request.device, shape, kernel, tiling));
  // The widest tiling also serves the half-precision pass, which takes 64 rows at a time.
  const Index aligned_length = kernel.panel > 64 ? 64 : 32;
  tiling.split_length = round_up(std::max<Index>(ceil_div(shape.length, plan.splits), 1), aligned_length);
  tiling.splits = plan.splits = std::max<Index>(ceil_div(shape.length, tiling.split_length), 1);

  constexpr Index micro = gram_patch;
  tiling.partial_pitch = round_up(shape.columns, micro);
  // The extra cache line keeps the same entry of successive splits out of one cache set.
  tiling.partial_size = round_up(shape.rows, micro) * tiling.partial_pitch + 8;
  const bool gpu = request.device.is_gpu;
  const Index entries = shape.rows * shape.columns;
  const Index lanes = std::clamp<Index>(gram_finish_threads * 4 / power_of_two(tiling.splits), 4, gram_finish_threads);
  const bool patches = tiling.fold == 1 && (!gpu || tiling.splits <= 8 || entries >= 192 * 192);
  tiling.finish_lanes = patches ? 0 : gpu ? static_cast<int>(lanes) : 1;
  const Index units = patches ? ceil_div(shape.rows, gram_patch) * ceil_div(shape.columns, gram_patch)
                              : ceil_div(entries, tiling.finish_lanes);
  const bool trifling = !gpu && entries * tiling.fold * (tiling.splits + 2) <= (patches ? 16384 : 4096);
  // A CPU's blocks stride over the patches, so each gets its part of the triangle.
  tiling.finish_blocks = trifling ? 1 : blocks_for(gpu ? units : std::min<Index>(units, 251));

  plan.tile_rows = static_cast<int>(std::min<Index>(shape.rows, kernel.panel));
  plan.tile_columns = static_cast<int>(std::min<Index>(shape.columns, kernel.panel));
  plan.items = plan.lanes = 0;
  settle(plan.blocks, blocks_for(tiling.tiles * tiling.splits));
  return tiling;
}

}  // namespace gridstride::detail
