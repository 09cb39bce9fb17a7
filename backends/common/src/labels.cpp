#include <gridstride/backends/labels.hpp>

#include "precompile.hpp"

namespace gridstride::detail {

GRIDSTRIDE_LABEL_PROBLEMS(GRIDSTRIDE_INSTANTIATE)

}  // namespace gridstride::detail
