#include <gridstride/native/pairs.cuh>
#include <gridstride/ops/semiring_problems.hpp>

#include "precompile.cuh"

namespace gridstride::native {

GRIDSTRIDE_SEMIRING_PROBLEMS(GRIDSTRIDE_TILED_JOB)
GRIDSTRIDE_SEMIRING_PROBLEMS(GRIDSTRIDE_DIRECT_JOB)

}  // namespace gridstride::native
