#include <gridstride/backends/rows.hpp>

namespace gridstride::detail {

GRIDSTRIDE_AXIS_PROBLEMS(GRIDSTRIDE_INSTANTIATE)

}  // namespace gridstride::detail
