#include <gridstride/plan/bins_plan.hpp>

#include <algorithm>
#include <bit>

namespace gridstride::detail {
namespace {

constexpr Index gpu_scratch = gpu_scratch_bytes;
constexpr Index cpu_scratch = 1 << 20;  // Half of a core's own cache.
constexpr Index longest_chunk = Index{1} << 29;

Index tallies_offset(const BinsShape& shape, Index band) {
  return round_up(shape.groups * band * shape.state_bytes, 16);
}

Index set_bytes(const BinsShape& shape, Index band) {
  return tallies_offset(shape, band) + round_up(shape.groups * tally_bytes, 16);
}

/// Lanes across a row read whole sectors, and more where the bins leave room for many warps.
Index gpu_band(const BinsShape& shape) {
  Index band = shape.column_major ? 1 : std::min<Index>(power_of_two(shape.columns), shape.warp);
  while (band > 1 && set_bytes(shape, band) > gpu_scratch / (band * shape.element_bytes > 32 ? 8 : 3)) band /= 2;
  // With few rows, emptying and finishing the bins is the work, and more blocks share it.
  while (band > 1 && shape.rows * band <= 1024 && shape.columns < 192 * band) band /= 2;
  return band;
}

double cpu_ns(const BinsShape& shape) {
  const bool vectors = !shape.column_major && shape.columns >= 8;
  const double step_ns = vectors ? 2 * shape.step_ns : std::max(shape.step_ns, 0.5);
  return double(shape.rows) * (0.8 + double(shape.columns) * step_ns) +
         3 * double(shape.groups) * double(shape.columns + 1);
}

Index cpu_pieces(const Request& request, const BinsShape& shape) {
  const double ns = cpu_ns(shape);
  if (request.stays_solo(0.66 * ns)) return 1;
  return ns < 1e7 ? fitted_cpu_threads : 4 * nominal_cpu_threads;
}

/// Each chunk leaves all of its bins to be merged, so it must have several rows for each; and many, once every thread
/// has a chunk.
Index most_cpu_chunks(const BinsShape& shape) {
  const Index needed = std::clamp<Index>(shape.rows / (6 * shape.groups + 16), 1, fitted_cpu_threads);
  return std::max(needed, shape.rows / (64 * shape.groups + 16) / fitted_cpu_threads * fitted_cpu_threads);
}

/// The columns whose bins a core's own cache holds.
Index cached_columns(const BinsShape& shape) {
  return std::max<Index>(cpu_scratch / 2 / (std::max<Index>(shape.groups, 1) * shape.state_bytes), 1);
}

Index cpu_band(const Request& request, const BinsShape& shape) {
  const Index columns = std::max<Index>(shape.columns, 1);
  const Index pieces = cpu_pieces(request, shape);
  if (shape.column_major) return std::min({ceil_div(columns, pieces), cached_columns(shape), Index{8}});
  // Short runs of a row are slow to read, so they are cut only to give every thread a piece.
  const Index chunks = most_cpu_chunks(shape);
  const Index bands = std::min(std::max(columns * shape.element_bytes / 2048, ceil_div(fitted_cpu_threads, chunks)),
                               ceil_div(pieces, chunks));
  return std::min({round_up(ceil_div(columns, bands), 16), columns, cached_columns(shape), Index{4096}});
}

bool cpu_prefers_sorting(const BinsShape& shape) {
  if (shape.column_major) return false;
  // It would spend its time on emptying and reading bins that hold a few rows.
  if (shape.rows < 6 * shape.groups && shape.columns >= 1024) return true;
  // Or on reading parts of long rows.
  return cached_columns(shape) < shape.columns && shape.columns * shape.element_bytes >= 256 &&
         shape.rows * shape.columns >= 1 << 21;
}

Index band_for(const Request& request, const BinsShape& shape) {
  return request.device.is_gpu ? gpu_band(shape) : cpu_band(request, shape);
}

Index choose_chunks(const Request& request, const BinsShape& shape, const BinTiling& tiling, const Plan& plan) {
  const Device& device = request.device;
  if (!device.is_gpu) {
    const Index wanted =
        4 * tiling.bands >= 3 * cpu_pieces(request, shape) ? 1 : ceil_div(cpu_pieces(request, shape), tiling.bands);
    return std::min(wanted, most_cpu_chunks(shape));
  }
  const Index rows_at_once = plan.threads / tiling.band;
  // A second launch costs as much as a dozen rounds, and a multiprocessor's further blocks repay their merging from
  // eight on.
  if (shape.rows <= 12 * rows_at_once) return 1;
  const Index spread = std::min(shape.rows / rows_at_once, device.multiprocessors / tiling.bands);
  const Index sharing =
      std::clamp<Index>(Index(device.shared_bytes / (plan.scratch_bytes + 1024)), 1, 1024 / plan.threads);
  const Index full = std::min(shape.rows / (8 * rows_at_once), device.multiprocessors * sharing / tiling.bands);
  return std::clamp<Index>(std::max(spread, full), 1, std::max<Index>(shape.rows / (2 * shape.groups + 1), 1));
}

}  // namespace

bool takes_bins(const Request& request, const BinsShape& shape) {
  if (request.plan.strategy == Strategy::binned) return true;
  const Device& device = request.device;
  const Plan open{.variant = request.plan.variant, .blocks = request.plan.blocks};
  if (request.plan != open || (device.is_gpu && shape.warp == 1)) return false;
  const Index band = band_for(request, shape);
  if (set_bytes(shape, band) > (device.is_gpu ? gpu_scratch / 2 : cpu_scratch)) return false;
  if (!device.is_gpu && cpu_prefers_sorting(shape)) return false;
  // Sorting is then small beside reading the rows, which it leaves whole.
  const bool wide = (band < shape.columns && band * shape.element_bytes < 32) || (device.is_gpu && shape.columns > 32);
  // So it is where a GPU has thousands of columns, each with a few rows for a bin.
  if (device.is_gpu && shape.rows < 16 * shape.groups && shape.rows * shape.columns > 1 << 23) return false;
  return shape.column_major || !wide || shape.rows * shape.columns <= 3 << 23;
}

BinTiling plan_bins(const Request& request, const BinsShape& shape, Plan& plan) {
  const Device& device = request.device;
  plan = request.start(Strategy::binned, {Strategy::binned}, max_bins_threads);
  if (device.is_gpu && shape.warp == 1) request.refuse("the binned strategy cannot run on " + device.name);
  if (plan.lanes > shape.warp || (plan.lanes != 0 && !std::has_single_bit(unsigned(plan.lanes)))) {
    request.refuse("plan.lanes is " + std::to_string(plan.lanes) + " but must be a power of two up to " +
                   std::to_string(shape.warp));
  }
  const Index band = device.is_gpu && plan.lanes != 0 ? plan.lanes : band_for(request, shape);
  const Index bytes = set_bytes(shape, band);
  const Index room = device.is_gpu ? gpu_scratch : 8 * cpu_scratch;
  // Each warp's set is emptied and merged, which a few rows do not repay once the machine is full.
  const Index useful = shape.columns > 4 * Index{device.multiprocessors} * band ? ceil_div(shape.rows * band, 512) + 1
                                                                                : max_bins_threads;
  const Index sets = std::min({room / std::max<Index>(bytes, 1), useful, Index{max_bins_threads / shape.warp}});
  settle(plan.threads, device.is_gpu ? shape.warp * std::max<Index>(sets, 1) : 1);
  if (bytes * (plan.threads / shape.warp) > room) {
    request.refuse("the bins of " + std::to_string(shape.groups) + " groups need " +
                   std::to_string(bytes * (plan.threads / shape.warp)) + " bytes of scratch, but there are " +
                   std::to_string(room));
  }
  plan.scratch_bytes = bytes * (plan.threads / shape.warp);

  BinTiling tiling{};
  tiling.band = static_cast<int>(band);
  tiling.bands = std::max<Index>(ceil_div(shape.columns, band), 1);
  tiling.tallies_offset = static_cast<int>(tallies_offset(shape, band));
  tiling.set_bytes = static_cast<int>(bytes);

  settle(plan.splits, choose_chunks(request, shape, tiling, plan));
  tiling.chunk = std::clamp<Index>(round_up(ceil_div(shape.rows, plan.splits), 32), 1, longest_chunk);
  tiling.chunks = plan.splits = std::max<Index>(ceil_div(shape.rows, tiling.chunk), 1);
  tiling.merge = plan_merge(device, shape.groups * std::max<Index>(shape.columns, 1), tiling.chunks);

  plan.lanes = device.is_gpu ? tiling.band : 1;
  plan.items = 0;
  plan.tile_rows = static_cast<int>(tiling.chunk);
  plan.tile_columns = tiling.band;
  const Index units = tiling.chunks * tiling.bands;
  settle(plan.blocks, blocks_for(device.is_gpu ? units : std::min(units, cpu_pieces(request, shape))));
  return tiling;
}

}  // namespace gridstride::detail
