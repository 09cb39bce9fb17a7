#include <gridstride/native/rows.cuh>

namespace gridstride::native {

#define GRIDSTRIDE_JOBS(...) GRIDSTRIDE_INSTANTIATE_NATIVE(RowsJob<__VA_ARGS__>)
GRIDSTRIDE_ROW_DISTANCE_PROBLEMS(GRIDSTRIDE_JOBS)

}  // namespace gridstride::native
