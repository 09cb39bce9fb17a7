#include <gridstride/native/pairs.cuh>
#include <gridstride/native/rank.cuh>

#include "precompile.cuh"

namespace gridstride::native {

GRIDSTRIDE_RANK_PROBLEMS(GRIDSTRIDE_RANK_JOB)
GRIDSTRIDE_SCORE_PROBLEMS(GRIDSTRIDE_TILED_JOB)

}  // namespace gridstride::native
