// Reductions and rankings start from infinity or NaN. A compiler that may assume there are none breaks them even on
// finite data, so a file with such flags compiles no kernel but maps. The library's own kernels are not affected.
#pragma once

#include <gridstride/detail/run.hpp>

#if __FINITE_MATH_ONLY__
namespace gridstride::detail {

template <class Problem>
concept OnlyMaps = requires(const Problem& problem) {
  problem.f;
};

template <class Exec, class Problem>
requires(!OnlyMaps<Problem>) Plan choose_plan_and_run(const Call<Exec>& /*call*/, const Problem& /*problem*/) {
  static_assert(sizeof(Problem) == 0,
                "gridstride: this call compiles a kernel that needs infinity and NaN; add -fno-finite-math-only to "
                "this file's flags, after -ffast-math or -Ofast");
  return {};
}

}  // namespace gridstride::detail
#endif
