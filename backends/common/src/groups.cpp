#include <gridstride/backends/groups.hpp>

#include "precompile.hpp"

namespace gridstride::detail {

GRIDSTRIDE_GROUP_PROBLEMS(GRIDSTRIDE_INSTANTIATE)

}  // namespace gridstride::detail
