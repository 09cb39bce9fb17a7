#include <gridstride/backends/stream.hpp>

namespace gridstride::detail {

GRIDSTRIDE_STREAM_PROBLEMS(GRIDSTRIDE_INSTANTIATE)

}  // namespace gridstride::detail
