#include <gridstride/native/segments.cuh>

#include "precompile.cuh"

namespace gridstride::native {

GRIDSTRIDE_SEGMENT_PROBLEMS(GRIDSTRIDE_SEGMENTS_JOB)

}  // namespace gridstride::native
