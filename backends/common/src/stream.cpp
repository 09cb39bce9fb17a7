#include <gridstride/backends/stream.hpp>

#include "precompile.hpp"

namespace gridstride::detail {

GRIDSTRIDE_STREAM_PROBLEMS(GRIDSTRIDE_INSTANTIATE)

}  // namespace gridstride::detail
