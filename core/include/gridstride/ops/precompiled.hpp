// Each kind of problem lists, in a macro, the instances that the library holds ready.
#pragma once

namespace gridstride::detail {

template <class Problem>
inline constexpr bool precompiled = false;

}  // namespace gridstride::detail

#define GRIDSTRIDE_MARK_PRECOMPILED(...) \
  template <>                            \
  inline constexpr bool precompiled<__VA_ARGS__> = true;
