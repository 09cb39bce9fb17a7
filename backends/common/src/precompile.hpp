#pragma once

#include <gridstride/detail/run.hpp>

/// Compiles a problem's kernels for GRIDSTRIDE_SPACE, which the build defines. It is a specialisation, as the template
/// has no definition: so no other file can compile the same kernels again.
#define GRIDSTRIDE_INSTANTIATE(...)                                                      \
  template <>                                                                            \
  Plan run_precompiled(const Call<GRIDSTRIDE_SPACE>& call, const __VA_ARGS__& problem) { \
    return choose_plan_and_run(call, problem);                                           \
  }
