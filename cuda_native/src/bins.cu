#include <gridstride/native/bins.cuh>

#include "precompile.cuh"

namespace gridstride::native {

GRIDSTRIDE_GROUP_PROBLEMS(GRIDSTRIDE_BINS_JOB)

}  // namespace gridstride::native
