#include <gridstride/backends/distances.hpp>

#include "precompile.hpp"

namespace gridstride::detail {

GRIDSTRIDE_PAIR_REDUCE_PROBLEMS(GRIDSTRIDE_INSTANTIATE)

}  // namespace gridstride::detail
