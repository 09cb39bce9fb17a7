#include <gridstride/backends/centring.hpp>
#include <gridstride/backends/filter.hpp>
#include <gridstride/backends/rank.hpp>

#include "precompile.hpp"

namespace gridstride::detail {

GRIDSTRIDE_RANK_PROBLEMS(GRIDSTRIDE_INSTANTIATE)
GRIDSTRIDE_FILTER_PROBLEMS(GRIDSTRIDE_INSTANTIATE)

}  // namespace gridstride::detail
