#include <gridstride/plan/neighbours_plan.hpp>
#include <gridstride/plan/pairs_plan.hpp>

#include <algorithm>
#include <limits>

namespace gridstride::detail {

namespace {

constexpr Index most_stored = Index{1} << 27;

/// The heaps of the tiled search have a thread each, and lie in device memory. That suits many queries and a small k.
Strategy direct_strategy(const Device& device, const SearchShape& shape) {
  if (shape.base > most_stored / 64) return Strategy::tiled;
  // Only stored distances can be split among a CPU's threads by their columns.
  if (!device.is_gpu)
    return shape.queries * shape.base <= 8192 && shape.columns >= 768 ? Strategy::stored : Strategy::tiled;
  // A small base fits one tile, and the search then takes one launch.
  if (shape.base <= fused_threads && shape.columns <= 256 && warps_answer_at_once(shape.queries, shape.k, device.warp))
    return Strategy::tiled;
  const bool small = shape.queries * shape.base <= most_stored / 4 &&
                     (shape.k > 1 || shape.queries <= 2048 || shape.base >= 512 || shape.columns >= 512);
  return small || shape.k >= 64 || (shape.k > 1 && shape.base <= 64 * shape.k) ? Strategy::stored : Strategy::tiled;
}

}  // namespace

bool warps_answer_at_once(Index queries, Index k, int warp) { return warp > 1 && k <= warp && queries <= 1024; }

Index stored_batch(Index queries, Index base) {
  const Index fit = std::max<Index>(most_stored / std::max<Index>(base, 1), 1);
  const Index most = fit > 128 ? fit / 128 * 128 : fit;
  return queries <= most ? std::max<Index>(queries, 1) : ceil_div(queries, ceil_div(queries, most));
}

Strategy search_strategy(const Device& device, const SearchShape& shape, bool filterable, bool tensor) {
  const Strategy direct = direct_strategy(device, shape);
  const bool long_base = shape.base * shape.columns >= Index{1} << 21;
  if (shape.queries <= (long_base ? 2 : 1)) return Strategy::rows;
  if (!filterable || shape.base > std::numeric_limits<int>::max()) return direct;
  // The filter's many small launches and its preparation of both sets must be small beside the direct search.
  const double elements = double(shape.base) * double(shape.columns);
  // So must the time that one thread takes to measure a candidate.
  const double least_terms = 1e9 + 6e5 * double(shape.columns);
  if (device.is_gpu && direct == Strategy::stored &&
      (shape.queries <= 16 || double(shape.queries) * elements < least_terms))
    return direct;
  const double terms = double(std::max<Index>(shape.queries, device.is_gpu ? 128 : 1)) * elements;
  if (terms < (device.is_gpu ? 2e9 : 1e8)) return direct;
  const bool pays = tensor ? shape.columns >= 8 && shape.base >= std::max<Index>(128 * shape.k, 256)
                           : shape.columns >= 24 && shape.queries >= 256 && shape.base >= 1024 * shape.k;
  return pays ? Strategy::filtered : direct;
}

FilterPlan plan_filter(const Device& device, const SearchShape& shape, bool tensor) {
  constexpr Index sets_per_group = 128;
  FilterPlan plan{};
  // The single pass cannot share a query among blocks, so the queries alone must fill the machine.
  plan.one_pass =
      tensor && shape.k == 1 && shape.base <= max_one_pass_rows && shape.queries >= 32 * Index{device.multiprocessors};
  // A sample one step wide lets about k x step candidates through, each some twenty times as dear as a tiled pair.
  plan.sample_step = plan.one_pass ? 1 : std::clamp<Index>(shape.base / ((tensor ? 1024 : 128) * shape.k), 1, 8);
  plan.sample_size = ceil_div(shape.base, plan.sample_step);
  const Index expected = 2 * (shape.k + 8) * plan.sample_step;
  plan.capacity =
      static_cast<int>(std::min(shape.base, std::max(expected + expected / 2, std::min<Index>(shape.base / 32, 8192))));
  constexpr Index batch_bytes = Index{1} << 30;
  // Candidates; then minima, their least and the direct search's heap.
  const Index query_bytes = 4 * Index{std::max(plan.capacity, 128)} + 48 * shape.k;
  const Index batches = ceil_div(shape.queries, std::max<Index>(batch_bytes / query_bytes, 1));
  plan.batch = std::min(shape.queries, round_up(ceil_div(shape.queries, batches), 128));
  // With four sets for each neighbour, the k-th least of their minima is close to the k-th least score.
  const Index to_fill = device.is_gpu ? (tensor ? 4 : 2) * Index{device.multiprocessors} / ceil_div(plan.batch, 128)
                                      : 64 / ceil_div(plan.batch, 96);
  plan.groups = std::max(ceil_div(4 * shape.k, sets_per_group), std::min<Index>(to_fill, 256));
  return plan;
}

Index most_search_groups(const SearchShape& shape) {
  constexpr Index most_entries = Index{1} << 26;
  return std::max<Index>(
      std::min(most_entries / std::max<Index>(shape.queries * shape.k, 1), shape.base / (2 * shape.k)), 1);
}

Plan plan_rank(const Request& request, Index queries, Index candidates, Index k, int warp) {
  const Device& device = request.device;
  Plan plan = request.start(Strategy::rows, {Strategy::rows}, 256);
  const double cpu_ns = double(queries) * double(2 * candidates + 15 * k);
  const auto settle_blocks = [&](Index units) {
    plan.blocks = blocks_for(device.is_gpu ? units : is_brief(cpu_ns) ? 1 : std::min(units, 8 * nominal_cpu_threads));
  };
  // A candidate may cost a long distance, so few queries get a warp each even if they have few candidates.
  const bool by_thread = k == 1 && (!device.is_gpu || queries >= (candidates <= 32 ? 8192 : 65536));
  if (by_thread || (k <= warp && (queries >= 512 || candidates <= (k <= 4 ? 512 : 256)))) {
    settle(plan.threads, device.is_gpu ? 128 : 1);
    plan.items = 0;
    plan.lanes = by_thread ? 1 : warp;
    settle_blocks(ceil_div(queries, plan.threads / plan.lanes));
    return plan;
  }
  const Index useful = queries >= 4096 ? std::max(k, candidates / 16) : std::max(k, candidates / 2);
  settle(plan.threads, device.is_gpu ? std::clamp<Index>(power_of_two(useful), 32, 256) : 1);
  plan.items = static_cast<int>(2 * power_of_two(std::max<Index>({k, plan.threads, 8})));
  plan.lanes = plan.threads;
  settle_blocks(queries);
  return plan;
}

}  // namespace gridstride::detail
