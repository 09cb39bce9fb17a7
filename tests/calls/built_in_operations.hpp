// From the tests' names for operations to the library's types.
#pragma once

#include <stdexcept>
#include <type_traits>

#include <gridstride/ops/reductions.hpp>

#include "calls/calls.hpp"

namespace suite::call {

// Calls f with the library's operation, among those precompiled for axes and segments.
template <class T, class F>
decltype(auto) with_axis_operation(Reduction reduction, const F& f) {
  if (reduction == Reduction::min) return f(gridstride::Min{});
  if (reduction == Reduction::max) return f(gridstride::Max{});
  if constexpr (std::is_floating_point_v<T>) {
    if (reduction == Reduction::mean) return f(gridstride::Mean{});
    if (reduction == Reduction::variance) return f(gridstride::Variance{});
    if (reduction == Reduction::sample_variance) return f(gridstride::Variance{.ddof = 1});
  }
  if (reduction != Reduction::sum)
    throw std::invalid_argument(name_of(reduction) + " is not precompiled for this call");
  return f(gridstride::Sum{});
}

}  // namespace suite::call
