#include <gridstride/backends/distances.hpp>

#include "precompile.hpp"

namespace gridstride::detail {

GRIDSTRIDE_WEIGHTED_DISTANCE_PROBLEMS(GRIDSTRIDE_INSTANTIATE)

}  // namespace gridstride::detail
