#include <gridstride/plan/block_dealer.hpp>
#include <gridstride/plan/lines_plan.hpp>

#include <algorithm>

namespace gridstride::detail {
namespace {

constexpr int gpu_threads = 256;
constexpr int gpu_batch = 4;  // Packs that a thread keeps in flight.
constexpr Index cached_bytes = 40 << 20;
constexpr Index max_tile_length = Index{1} << 30;

// Where a CPU cuts a sum depends on the shape alone, never on the pool, so that it has the same order at any thread
// count.
constexpr Index cpu_tile_elements = 16384;
constexpr Index cpu_least_elements = 512;  // Fewer are not worth handing to another core.
constexpr Index cpu_partials = 1024;
constexpr double with_merge = 0.75;  // Work counts for less where sharing it out would end in a merge.

Index resident_threads(const Device& device) { return Index{device.multiprocessors} * device.resident_threads; }

/// Cuts rows into `splits` pieces, or as few more as keep a piece's length in an int.
void cut_rows(Plan& plan, Index columns, Index splits, Index multiple) {
  settle(plan.splits, std::max<Index>(splits, 1));
  const Index length = round_up(std::max<Index>(ceil_div(columns, plan.splits), 1), multiple);
  plan.tile_columns = static_cast<int>(std::min(length, max_tile_length));
  plan.splits = std::max<Index>(ceil_div(columns, plan.tile_columns), 1);
}

/// Cuts each of a few long rows so that the pieces divide about evenly among a CPU's threads.
Index even_pieces(Index rows, Index columns, Index share) {
  Index pieces = std::max<Index>(std::min(columns / share, cpu_partials / rows), 1);
  const auto uneven = [&] { return 8 * round_up(rows * pieces, fitted_cpu_threads) > 9 * rows * pieces; };
  while (uneven() && columns / (pieces + 1) >= 6 * cpu_least_elements) ++pieces;
  return pieces;
}

void plan_along(const Request& request, const RowsShape& shape, Plan& plan) {
  const Index rows = std::max<Index>(shape.rows, 1);
  if (!request.device.is_gpu) {
    request.settle_lanes(plan, 1, 1);
    // Rows that interleave in memory go through the cache together, a short piece at a time.
    const Index share = cpu_share(rows * shape.columns, 4 * cpu_least_elements, cpu_tile_elements);
    const Index pieces =
        shape.column_major ? shape.columns * std::min<Index>(rows, 8) / share : even_pieces(rows, shape.columns, share);
    cut_rows(plan, shape.columns, pieces, shape.pack);
    const Index fit = cpu_share(rows, cpu_least_elements / plan.tile_columns, cpu_tile_elements / plan.tile_columns);
    settle(plan.items, shape.column_major ? std::min<Index>(rows, 8) : plan.splits > 1 ? 1 : fit);
  } else {
    // At most a batch of loads for each lane, up to a warp; more lanes only for long rows or an idle machine.
    const Index packs = ceil_div(shape.columns, std::max(shape.pack, 2));
    const Index machine = resident_threads(request.device);
    Index lanes = std::min<Index>(power_of_two(ceil_div(packs, shape.pack > 1 ? 3 : gpu_batch)), 32);
    while (lanes < gpu_threads && (lanes * gpu_batch * 8 <= packs || (rows * lanes < machine / (lanes < 32 ? 4 : 8) &&
                                                                      lanes * (lanes < 32 ? 2 : 4) <= packs))) {
      lanes *= 2;
    }
    // A small matrix that is read element by element takes as long as one lane's loads.
    while (shape.pack == 1 && lanes < gpu_threads && lanes < shape.columns && rows * lanes < machine / 32) lanes *= 2;
    // From the cache, threads with more to do beat more threads.
    const bool cached = rows * shape.columns * shape.element_bytes <= cached_bytes;
    while (cached && rows * lanes > machine / 2 && lanes > (shape.pack > 1 || packs <= 32 ? 4 : 8) &&
           packs <= 12 * lanes)
      lanes /= 2;
    // Merging two large states takes as long as several steps, so each lane must have many.
    const Index least_steps = shape.state_bytes >= 64 ? 32 : shape.state_bytes > 16 ? 8 : 0;
    while (lanes > 1 && shape.columns < least_steps * lanes && rows * lanes > machine / 8) lanes /= 2;
    request.settle_lanes(plan, gpu_threads, lanes);
    const Index batch = Index{plan.lanes} * gpu_batch;
    const Index to_fill = ceil_div(machine / 2, rows * plan.lanes);
    const Index to_balance = ceil_div(32 * machine, rows * plan.lanes);
    const Index splits = std::max(std::min(to_fill, packs / (shape.pack > 1 && rows > 16 ? 2 * batch : batch)),
                                  std::min(to_balance, packs / (3 * batch)));
    // Merging costs as much as halving a short row saves.
    cut_rows(plan, shape.columns, packs < (shape.column_major && rows < 64 ? 3 : 8) * batch ? 1 : splits,
             batch * std::max(shape.pack, 2));
    settle(plan.items, 1);
  }
  plan.tile_rows = plan.threads / plan.lanes * plan.items;
}

/// Returns the splits. They cost a merge, so the rows are shared out first, as far as runs of them stay long.
Index plan_across_cpu(const Request& request, const RowsShape& shape, Index packs, Plan& plan) {
  const Index elements = shape.rows * shape.columns;
  const Index blocks = std::min(ceil_div(elements, cpu_share(elements, 2 * cpu_least_elements, 16 * cpu_tile_elements)),
                                cpu_partials / 4);
  const Index most_items = shape.rows_per_lane / shape.rows_per_pack;
  // Short runs of rows cost little while the matrix is in the cores' caches.
  const Index cached = shape.rows >= 400 ? 72 : shape.rows >= 100 ? 16 : 4;
  const bool by_rows = shape.columns < 256 || elements <= cached * cpu_tile_elements || shape.rows >= 256 * blocks;
  const Index least_items = ceil_div(cpu_least_elements, std::max<Index>(shape.columns, 1) * shape.rows_per_pack);
  const Index items =
      by_rows ? cpu_share(packs, least_items, most_items) : ceil_div(packs, power_of_two(ceil_div(packs, most_items)));
  request.settle_lanes(plan, 1, plan.threads);
  settle(plan.items, shape.column_major ? items : std::min<Index>(items, 16));
  const Index row_tiles = ceil_div(packs, plan.items);
  if (by_rows && row_tiles >= nominal_cpu_threads / 4 && elements <= 72 * cpu_tile_elements) return 1;
  return std::min(std::min(blocks, (elements <= 512 * cpu_tile_elements ? fitted_cpu_threads : blocks)) / row_tiles,
                  shape.columns / 24);
}

Index plan_across_gpu(const Request& request, const RowsShape& shape, Index packs, Plan& plan) {
  // With rows to spare a thread takes whole ones; else a warp spans the rows and the block's warps share the columns.
  const Index machine = resident_threads(request.device);
  const bool plenty =
      !shape.mixed && (packs >= machine / (shape.columns <= 64 ? 32 : 1) || shape.columns <= 2 * gpu_batch);
  // Part of a warp still reads whole sectors, and its many blocks may spare the splits.
  const Index busy = Index{request.device.multiprocessors} * 3 / 4;
  const Index least_lanes = std::max(64 / (shape.rows_per_pack * shape.element_bytes), 4);
  // In mixed layouts a warp takes a patch, a sector of the column-major operand high.
  Index lanes = plenty ? gpu_threads : shape.mixed ? std::max(32 / shape.element_bytes, 4) : 32;
  const bool spares = !plenty && (packs >= busy * least_lanes || shape.columns <= 1024);
  while (spares && lanes > least_lanes && packs < request.device.multiprocessors * lanes &&
         shape.columns * lanes >= 8 * gpu_threads)
    lanes /= 2;
  request.settle_lanes(plan, plenty && packs < machine / 8 ? gpu_threads / 4 : gpu_threads, std::min(packs, lanes));
  settle(plan.items, 1);
  const Index row_tiles = ceil_div(packs, plan.lanes);
  const Index batches = shape.columns / (Index{plan.threads} / plan.lanes * gpu_batch);
  const Index plenty_of_splits = ceil_div(2 * resident_threads(request.device) / plan.threads, row_tiles);
  if (batches <= (row_tiles >= busy ? 32 : 8)) return 1;
  return std::max(std::min(4 * Index{request.device.multiprocessors} / row_tiles, batches / 3),
                  std::min(plenty_of_splits, batches / 12));
}

void plan_across(const Request& request, const RowsShape& shape, Plan& plan) {
  const Index packs = std::max<Index>(ceil_div(shape.rows, shape.rows_per_pack), 1);
  const Index splits = (request.device.is_gpu ? plan_across_gpu : plan_across_cpu)(request, shape, packs, plan);
  plan.items = std::min(plan.items, shape.rows_per_lane / shape.rows_per_pack);
  plan.tile_rows = plan.lanes * plan.items * shape.rows_per_pack;
  cut_rows(plan, shape.columns, splits, Index{plan.threads} / plan.lanes * gpu_batch);
}

/// A vector of a CPU's takes its elements one by one if they are not neighbours, or too few to fill it.
double cpu_rows_ns(const RowsShape& shape, Strategy strategy) {
  const auto rows = double(shape.rows);
  const auto columns = double(shape.columns);
  const double step_ns = std::max(0.8 * shape.step_ns, 0.1);
  const double gathered = std::max(4 * step_ns, 0.5);
  if (strategy == Strategy::narrow) return rows * columns * 2 * step_ns;
  if (strategy == Strategy::across) {
    const double steps = double(round_up(shape.rows, shape.rows_per_pack)) * columns;
    const double packed = (shape.element_bytes == sizeof(float) ? 3 : 2) * step_ns;  // Floats are widened.
    return steps * (shape.column_major && shape.rows_per_pack > 1 ? packed : gathered) + rows * 0.7 + columns;
  }
  const auto rest = double(shape.columns % shape.pack);
  return rows * ((columns - rest) * (shape.column_major ? gathered : step_ns) + rest * std::max(step_ns, 0.7) +
                 (shape.columns < shape.pack ? 2 : 10));
}

/// Summing a vector's lanes, and taking the rest of a row one by one, costs more than gathering from several rows.
bool gathers_on_cpu(const RowsShape& shape) {
  if (shape.element_bytes != sizeof(double)) {
    const bool plain_sum = shape.step_ns < 0.2;
    const bool vectorises = shape.step_ns < 1;
    return shape.columns <= (plain_sum ? 8 : 15) && shape.rows >= 48 && vectorises;
  }
  const Index least_rows = shape.columns <= 8 ? 8 : shape.columns < 16 ? 24 : 1024;
  return shape.columns <= 24 && shape.rows >= least_rows;
}

void plan_narrow(const Request& request, const RowsShape& shape, Plan& plan) {
  settle(plan.threads, request.device.is_gpu ? gpu_threads : 1);
  settle(plan.items, request.device.is_gpu ? 1 : cpu_share(ceil_div(shape.rows, shape.pack), 16, 256));
  plan.lanes = 1;
  plan.splits = 1;
  plan.tile_rows = plan.threads * plan.items * shape.pack;
  plan.tile_columns = static_cast<int>(shape.columns);
}

/// A lone core overlaps the chains of sums of successive tiles.
Index solo_share(const StreamShape& shape) {
  const Index elements = std::max<Index>(shape.lines * shape.length, 1);
  if (!shape.reduces) return std::min(elements, 4 * cpu_tile_elements);  // A pool of one takes any length alone.
  if (elements * shape.operands <= 768 * shape.pack) return 48 * shape.pack;
  return shape.operands == 1 ? 80 * shape.pack : elements;
}

/// Slow steps get tiles enough for the threads to even out their speeds, and the quickest get few to start and merge.
Index largest_share(const StreamShape& shape, Index threads) {
  if (shape.step_ns < 0.8) return shape.reduces && shape.operands == 1 ? 2 * cpu_tile_elements : cpu_tile_elements;
  const Index dealt = shape.lines * shape.length / ((shape.reduces ? 1 : 2) * most_undealt_blocks * threads);
  const Index longest = std::max<Index>(Index(20 * cpu_launch_ns / shape.step_ns), 1);
  return std::min(std::clamp(dealt, cpu_tile_elements / 4, cpu_tile_elements), longest);
}

/// Whole rows have the same sums in any tiles, so a few tiles are evened out over the real pool.
void fit_to_pool(const Request& request, const RowsShape& shape, Plan& plan) {
  const bool across = plan.strategy == Strategy::across;
  const bool interleaved = across != shape.column_major;
  if (plan.splits > 1 || plan.strategy == Strategy::narrow || interleaved ||
      ceil_div(shape.rows, plan.tile_rows) > 2 * nominal_cpu_threads) {
    return;
  }
  const int item_rows = plan.tile_rows / plan.items;
  const Index most = across ? shape.rows_per_lane / shape.rows_per_pack : std::max(plan.items, 1 << 16);
  plan.items =
      static_cast<int>(cpu_share(ceil_div(shape.rows, item_rows), plan.items, most, request.device.multiprocessors));
  plan.tile_rows = item_rows * plan.items;
}

}  // namespace

LineTiling line_tiling(const Plan& plan, Index lines, Index length) {
  const Index splits = std::max<Index>(ceil_div(length, plan.tile_columns), 1);
  return {
      lines, length, plan.tile_rows, plan.tile_columns, plan.lanes, splits, ceil_div(lines, plan.tile_rows) * splits};
}

Plan plan_stream(const Request& request, const StreamShape& shape) {
  Plan plan = request.start(Strategy::lines, {Strategy::lines}, max_stream_threads);
  const Index packs = std::max<Index>(ceil_div(shape.length, shape.pack), 1);
  Index most_blocks = blocks_for(max_tile_length);
  if (request.device.is_gpu) {
    // A transposing tile is 8 lanes wide, so that a warp reads and writes whole sectors.
    const Index lanes = shape.lines == 1 ? max_stream_threads : shape.transposing ? 8 : ceil_div(packs, gpu_batch);
    // One block that takes a short line whole has no partial results to merge.
    const bool one_block = shape.reduces && packs <= 16 * gpu_threads;
    const bool wide_block = one_block && plan.lanes == 0 && shape.lines == 1 && packs > 4 * gpu_threads;
    const bool cached = !shape.reduces && shape.pack > 1 && shape.lines * packs * shape.operands * 16 <= cached_bytes;
    // A brief launch lasts as long as starting its blocks does.
    const bool fewer_blocks =
        cached && plan.lanes == 0 && shape.lines == 1 && packs > 256 * gpu_threads && packs <= 2400 * gpu_threads;
    request.settle_lanes(
        plan, std::min(wide_block || fewer_blocks ? 2 * gpu_threads : gpu_threads, request.device.max_threads), lanes);
    const bool small = cached || shape.step_ns >= 1000 ||
                       shape.lines * packs < resident_threads(request.device) / (shape.reduces ? 4 : 1);
    const int long_line_items = shape.reduces || shape.pack == 1 ? gpu_batch : 2;
    const int line_items = one_block ? static_cast<int>(ceil_div(packs, plan.threads)) : small ? 1 : long_line_items;
    settle(plan.items, shape.transposing ? ceil_div(8, shape.pack) : shape.lines == 1 ? line_items : gpu_batch);
    plan.tile_rows = plan.threads / plan.lanes;
    if (shape.reduces) {
      const Index resident = resident_threads(request.device) / plan.threads;
      most_blocks = shape.lines * packs < 64 * resident_threads(request.device) ? resident / 2 : 8 * resident;
    } else if (cached) {
      // The cache serves these faster than the hardware can start blocks.
      most_blocks = resident_threads(request.device) / plan.threads;
    }
  } else {
    request.settle_lanes(plan, 1, shape.lines == 1 ? plan.threads : 1);
    const Index elements = shape.lines * shape.length;
    // Half of a copy's traffic is stores, which cost more than loads.
    const bool copies = !shape.reduces && shape.operands == 2 && shape.step_ns < 1;
    const double ns = double(elements) * std::max(shape.step_ns, shape.transposing ? 0.8 : 0.1) * (copies ? 1.3 : 1) +
                      12 * double(shape.lines);
    const bool brief = shape.reduces ? request.stays_solo(with_merge * ns) : request.stays_solo_in_pool(ns);
    const Index least =
        std::min<Index>((shape.reduces ? 4 : 1) * cpu_least_elements, Index(cpu_launch_ns / shape.step_ns));
    const Index threads = shape.reduces ? nominal_cpu_threads : request.device.multiprocessors;
    const Index share = brief ? solo_share(shape) : cpu_share(elements, least, largest_share(shape, threads), threads);
    const Index pieces = ceil_div(packs, ceil_div(shape.transposing ? turned_length : share, shape.pack));
    settle(plan.items, ceil_div(packs, pieces));
    const Index lines = round_up(share / (Index{plan.items} * shape.pack), shape.transposing ? shape.pack : 1);
    plan.tile_rows =
        plan.threads / plan.lanes * static_cast<int>(std::clamp<Index>(lines, 1, std::max<Index>(shape.lines, 1)));
    if (shape.reduces) most_blocks = 16 * cpu_partials;
    if (brief) most_blocks = 1;
  }
  plan.tile_columns = static_cast<int>(std::min(Index{plan.lanes} * plan.items * shape.pack, max_tile_length));
  const LineTiling tiling = line_tiling(plan, shape.lines, shape.length);
  plan.splits = tiling.splits;
  settle(plan.blocks, std::min(blocks_for(tiling.tiles), most_blocks));
  return plan;
}

Plan plan_rows(const Request& request, const RowsShape& shape) {
  // Too few interleaved rows to fill a CPU's vector are better read one by one.
  // On a GPU, a small matrix is in the cache anyway, and along needs one launch.
  const bool small = request.device.is_gpu && shape.columns >= 32 && shape.rows * shape.columns <= 1 << 19;
  const bool gathers = !request.device.is_gpu && gathers_on_cpu(shape);
  const bool patches = request.device.is_gpu && shape.mixed && shape.rows >= 8 && shape.columns >= 512;
  const bool across =
      (shape.column_major || gathers || patches) && !small && (request.device.is_gpu || shape.rows_per_pack > 1);
  const Strategy preferred = shape.narrow ? Strategy::narrow : across ? Strategy::across : Strategy::along;
  Plan plan = request.start(preferred, {Strategy::along, Strategy::across, preferred}, max_rows_threads);
  if (request.stays_solo(cpu_rows_ns(shape, plan.strategy) * (shape.rows < 16 ? with_merge : 1))) {
    settle(plan.blocks, 1);
    settle(plan.splits, 1);
    settle(plan.items, std::max<Index>(shape.rows, 1));
  }
  if (plan.strategy == Strategy::along) plan_along(request, shape, plan);
  if (plan.strategy == Strategy::across) plan_across(request, shape, plan);
  if (plan.strategy == Strategy::narrow) plan_narrow(request, shape, plan);
  if (!request.device.is_gpu && request.plan.items == 0 && plan.blocks == 0) fit_to_pool(request, shape, plan);
  settle(plan.blocks, blocks_for(line_tiling(plan, shape.rows, shape.columns).tiles));
  return plan;
}

Plan plan_merge(const Device& device, Index rows, Index splits) {
  const Index fit = std::max<Index>(4 * cpu_partials / splits, 1);
  Plan plan{.threads = 1, .lanes = 1, .tile_rows = static_cast<int>(rows <= fit ? fit : cpu_share(rows, 8, fit))};
  if (device.is_gpu) {
    plan.threads = gpu_threads;
    plan.lanes = static_cast<int>(std::min<Index>(power_of_two(ceil_div(splits, 2)), gpu_threads));
    plan.tile_rows = plan.threads / plan.lanes;
  }
  plan.tile_columns = static_cast<int>(splits);
  plan.blocks = blocks_for(ceil_div(rows, plan.tile_rows));
  return plan;
}

}  // namespace gridstride::detail
