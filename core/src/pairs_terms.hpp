#pragma once

#include <gridstride/plan/pairs_plan.hpp>

namespace gridstride::detail {

/// In floating point, since the count may not fit an Index.
inline double terms_of(const PairsShape& shape) {
  return double(shape.rows) * double(shape.columns) * double(shape.depth);
}

}  // namespace gridstride::detail
