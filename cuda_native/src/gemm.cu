#include <gridstride/native/pairs.cuh>
#include <gridstride/native/rows.cuh>
#include <gridstride/native/stream.cuh>

#include "precompile.cuh"

namespace gridstride::native {

GRIDSTRIDE_ROW_DOT_PROBLEMS(GRIDSTRIDE_ROWS_JOB)
GRIDSTRIDE_GEMM_BLENDS(GRIDSTRIDE_STREAM_JOB)
GRIDSTRIDE_GEMM_PROBLEMS(GRIDSTRIDE_TILED_JOB)
GRIDSTRIDE_GEMM_PROBLEMS(GRIDSTRIDE_DIRECT_JOB)

}  // namespace gridstride::native
