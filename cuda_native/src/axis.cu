#include <gridstride/native/rows.cuh>

#include "precompile.cuh"

namespace gridstride::native {

GRIDSTRIDE_AXIS_PROBLEMS(GRIDSTRIDE_ROWS_JOB)

}  // namespace gridstride::native
