#include <gridstride/backends/moments.hpp>

#include "precompile.hpp"

namespace gridstride::detail {

GRIDSTRIDE_MOMENTS_PROBLEMS(GRIDSTRIDE_INSTANTIATE)

}  // namespace gridstride::detail
