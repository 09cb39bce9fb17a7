#include <gridstride/native/pairs.cuh>
#include <gridstride/ops/semiring_problems.hpp>

#include "precompile.cuh"

namespace gridstride::native {

GRIDSTRIDE_PATH_PRODUCTS(GRIDSTRIDE_TILED_JOB)

}  // namespace gridstride::native
