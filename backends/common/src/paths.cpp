#include <gridstride/backends/paths.hpp>

#include "precompile.hpp"

namespace gridstride::detail {

GRIDSTRIDE_PATH_PROBLEMS(GRIDSTRIDE_INSTANTIATE)

}  // namespace gridstride::detail
