#include <gridstride/plan/paths_plan.hpp>

#include <algorithm>
#include <limits>
#include <utility>

namespace gridstride::detail {

PivotTiling tile_pivot_step(const Device& device, Index rows, Index columns, int element_bytes) {
  const Index strips = ceil_div(rows, closure_side);
  const Index passes = ceil_div(columns, pass_columns(element_bytes));
  std::pair best(std::numeric_limits<double>::infinity(), passes);
  for (Index chunks = 1; chunks <= std::min<Index>(passes, 16); ++chunks) {
    // In the time of a pass. Closing mostly waits, so blocks that share a multiprocessor overlap much of it.
    const Index each = ceil_div(passes, chunks);
    const auto sharing = double(ceil_div(strips * ceil_div(passes, each), device.multiprocessors));
    best = std::min(best, std::pair(1.4 + sharing * (1.2 + double(each)), each));
  }
  const Index chunks = ceil_div(passes, best.second);
  return {best.second * pass_columns(element_bytes), chunks, strips * chunks};
}

bool steps_over_whole_graph(const Request& request, Index size) {
  if (!request.device.is_gpu) return false;
  // Beyond this a strip is no longer shared by two multiprocessors, and the products' larger tiles win.
  const bool pays = size <= 8 * Index{request.device.multiprocessors};
  // So small a graph needs no product, whichever the plan names, if the plan has these steps' threads.
  const bool small = size <= 64 && request.plan.threads == closure_threads;
  return request.plan.strategy == Strategy::direct || small || (pays && leaves_launch_open(request.plan));
}

}  // namespace gridstride::detail
