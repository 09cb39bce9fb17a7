#include <gridstride/backends/segments.hpp>

#include "precompile.hpp"

namespace gridstride::detail {

GRIDSTRIDE_SEGMENT_PROBLEMS(GRIDSTRIDE_INSTANTIATE)

}  // namespace gridstride::detail
