#include <gridstride/native/pairs.cuh>
#include <gridstride/native/stream.cuh>

#include "precompile.cuh"

namespace gridstride::native {

GRIDSTRIDE_GEMM_BLENDS(GRIDSTRIDE_STREAM_JOB)
GRIDSTRIDE_GEMM_PROBLEMS(GRIDSTRIDE_TILED_JOB)
GRIDSTRIDE_GEMM_PROBLEMS(GRIDSTRIDE_DIRECT_JOB)

}  // namespace gridstride::native
