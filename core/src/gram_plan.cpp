#include <gridstride/plan/gram_plan.hpp>

#include <algorithm>

namespace gridstride::detail {
namespace {

Index choose_splits(const Device& device, const GramShape& shape, const GramKernelShape& kernel,
                    const GramTiling& tiling) {
  // A split is long enough that reading it outweighs writing and merging its partial result.
  const Index width = std::min<Index>(std::max(shape.rows, shape.columns), kernel.panel);
  const Index most = std::max<Index>(ceil_div(shape.length, std::max<Index>(1024 / width, device.is_gpu ? 32 : 64)), 1);
  if (!device.is_gpu) {
    // The count ignores the pool, so that sums keep their order. Past one for each thread, splits must be long.
    const Index long_ones =
        shape.length / std::max<Index>(65536 / width, 1024) / nominal_cpu_threads * nominal_cpu_threads;
    const Index to_fill = std::max<Index>(
        tiling.tiles == 1 ? nominal_cpu_threads
                          : ceil_div((shape.length >= 2048 ? 4 : 2) * nominal_cpu_threads, tiling.tiles),
        1);
    return std::max(std::min(most, to_fill), std::min(long_ones, ceil_div(6 * nominal_cpu_threads, tiling.tiles)));
  }
  const Index resident = Index{device.multiprocessors} * kernel.blocks_per_multiprocessor;
  if (tiling.tiles == 1) return std::min(most, resident);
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
  const bool dear = device.is_gpu && element_bytes == sizeof(double) && shape.rows > 256;
  return shape.length <= (dear ? 24 : device.is_gpu ? 48 : max_unsplit_length);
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
