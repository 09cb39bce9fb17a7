#include <gridstride/native/rows.cuh>
#include <gridstride/ops/row_metric_problems.hpp>

#include "precompile.cuh"

namespace gridstride::native {

GRIDSTRIDE_ROW_DISTANCE_PROBLEMS(GRIDSTRIDE_ROWS_JOB)

}  // namespace gridstride::native
