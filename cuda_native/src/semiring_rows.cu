#include <gridstride/native/rows.cuh>
#include <gridstride/native/stream.cuh>
#include <gridstride/ops/semiring_problems.hpp>

#include "precompile.cuh"

namespace gridstride::native {

GRIDSTRIDE_SEMIRING_ROWS(GRIDSTRIDE_ROWS_JOB)
GRIDSTRIDE_SEMIRING_BLENDS(GRIDSTRIDE_STREAM_JOB)

}  // namespace gridstride::native
