#include <gridstride/backends/product.hpp>
#include <gridstride/ops/semiring_problems.hpp>

#include "precompile.hpp"

namespace gridstride::detail {

GRIDSTRIDE_SEMIRING_PROBLEMS(GRIDSTRIDE_INSTANTIATE)

}  // namespace gridstride::detail
