#include <gridstride/native/stream.cuh>

#include "precompile.cuh"

namespace gridstride::native {

GRIDSTRIDE_STREAM_PROBLEMS(GRIDSTRIDE_STREAM_JOB)

}  // namespace gridstride::native
