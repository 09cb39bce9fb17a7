#include <gridstride/backends/rows.hpp>
#include <gridstride/backends/stream.hpp>
#include <gridstride/ops/semiring_problems.hpp>

#include "precompile.hpp"

namespace gridstride::detail {

GRIDSTRIDE_SEMIRING_ROWS(GRIDSTRIDE_INSTANTIATE)
GRIDSTRIDE_SEMIRING_BLENDS(GRIDSTRIDE_INSTANTIATE)

}  // namespace gridstride::detail
