#include <gridstride/native/stream.cuh>

namespace gridstride::native {

#define GRIDSTRIDE_JOBS(...) GRIDSTRIDE_INSTANTIATE_NATIVE(StreamJob<__VA_ARGS__>)
GRIDSTRIDE_STREAM_PROBLEMS(GRIDSTRIDE_JOBS)

}  // namespace gridstride::native
