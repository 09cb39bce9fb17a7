#include <gridstride/native/pairs.cuh>
#include <gridstride/native/stream.cuh>

namespace gridstride::native {

#define GRIDSTRIDE_MAPS(...) GRIDSTRIDE_INSTANTIATE_NATIVE(StreamJob<__VA_ARGS__>)
GRIDSTRIDE_GEMM_BLENDS(GRIDSTRIDE_MAPS)

#define GRIDSTRIDE_JOBS(...) GRIDSTRIDE_INSTANTIATE_NATIVE(NativeTiledJob<__VA_ARGS__>) GRIDSTRIDE_INSTANTIATE_NATIVE(DirectJob<__VA_ARGS__>)
GRIDSTRIDE_GEMM_PROBLEMS(GRIDSTRIDE_JOBS)

}  // namespace gridstride::native
