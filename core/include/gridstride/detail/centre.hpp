#pragma once

#include <gridstride/detail/run.hpp>
#include <gridstride/ops/neighbour_problems.hpp>

#include <utility>

namespace gridstride::detail {

/// A problem's two sets about the centre of the second, which is not empty. The centre lives in the caller's scope.
template <class T, class Exec, class Problem>
std::pair<CentredRows<T>, CentredRows<T>> centre_sets(const Call<Exec>& call, Variant variant, const Problem& problem) {
  T* centre = call.workspace().template take<T>(problem.b.columns + 1);
  T* scale = centre + problem.b.columns;
  const CentredRows<T> b{problem.b, problem.b_frames, 1, centre, scale};
  run(call.with({.variant = variant}), CentringProblem<T>{b, centre, scale});
  return {{problem.a, problem.a_frames, 1, centre, scale}, b};
}

}  // namespace gridstride::detail
