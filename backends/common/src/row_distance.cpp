#include <gridstride/backends/rows.hpp>
#include <gridstride/ops/row_metric_problems.hpp>

#include "precompile.hpp"

namespace gridstride::detail {

GRIDSTRIDE_ROW_DISTANCE_PROBLEMS(GRIDSTRIDE_INSTANTIATE)

}  // namespace gridstride::detail
