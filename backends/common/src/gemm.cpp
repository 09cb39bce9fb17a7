#include <gridstride/backends/product.hpp>

#include "precompile.hpp"

namespace gridstride::detail {

GRIDSTRIDE_ROW_DOT_PROBLEMS(GRIDSTRIDE_INSTANTIATE)
GRIDSTRIDE_GEMM_BLENDS(GRIDSTRIDE_INSTANTIATE)
GRIDSTRIDE_GEMM_PROBLEMS(GRIDSTRIDE_INSTANTIATE)

}  // namespace gridstride::detail
