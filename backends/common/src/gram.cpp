#include <gridstride/backends/gram.hpp>

#include "precompile.hpp"

namespace gridstride::detail {

GRIDSTRIDE_GRAM_PROBLEMS(GRIDSTRIDE_INSTANTIATE)

}  // namespace gridstride::detail
