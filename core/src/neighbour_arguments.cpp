#include <gridstride/base/error.hpp>
#include <gridstride/ops/neighbour_arguments.hpp>
#include <gridstride/plan/neighbours_plan.hpp>

#include <limits>

namespace gridstride::detail {

void require_few_neighbours(const char* call, const Argument& indices) {
  if (indices.extent[1] <= max_neighbours) return;
  throw Error(call, describe(indices) + " but k may be at most " + std::to_string(max_neighbours));
}

void require_index_offset(const char* call, Index offset, Index rows) {
  const Index most = std::numeric_limits<Index>::max() - rows;
  if (offset >= 0 && offset <= most) return;
  throw Error(call, "index_offset is " + std::to_string(offset) + " but must be between 0 and " + std::to_string(most));
}

}  // namespace gridstride::detail
