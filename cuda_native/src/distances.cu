#include <gridstride/native/pairs.cuh>

#include "precompile.cuh"

namespace gridstride::native {

GRIDSTRIDE_DISTANCE_PROBLEMS(GRIDSTRIDE_TILED_JOB)

}  // namespace gridstride::native
