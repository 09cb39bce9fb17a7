#include <gridstride/native/points.cuh>

#include "precompile.cuh"

namespace gridstride::native {

GRIDSTRIDE_PAIR_REDUCE_PROBLEMS(GRIDSTRIDE_POINTS_JOB)

}  // namespace gridstride::native
