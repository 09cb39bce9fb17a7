#include <gridstride/backends/rows.hpp>
#include <gridstride/backends/weights.hpp>
#include <gridstride/ops/row_metric_problems.hpp>

#include "precompile.hpp"

namespace gridstride::detail {

GRIDSTRIDE_COLUMN_SCALES_PROBLEMS(GRIDSTRIDE_INSTANTIATE)
GRIDSTRIDE_WEIGHTED_ROW_PROBLEMS(GRIDSTRIDE_INSTANTIATE)

}  // namespace gridstride::detail
