#include <gridstride/native/gram.cuh>

#include "precompile.cuh"

namespace gridstride::native {

GRIDSTRIDE_GRAM_PROBLEMS(GRIDSTRIDE_GRAM_JOB)

}  // namespace gridstride::native
