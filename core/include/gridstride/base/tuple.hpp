// An aggregate tuple that device code can use.
#pragma once

#include <gridstride/base/config.hpp>

namespace gridstride::detail {

template <class... Ts>
struct Tuple {
  template <class F, class... Before>
  GRIDSTRIDE_FUNCTION decltype(auto) apply(F&& f, Before&... before) const {
    return f(before...);
  }
  template <class F, class... Before>
  decltype(auto) apply_on_host(F&& f, Before&... before) const {
    return f(before...);
  }
};

template <class First, class... Rest>
struct Tuple<First, Rest...> {
  First first;
  Tuple<Rest...> rest;

  /// Calls f(elements...).
  template <class F, class... Before>
  GRIDSTRIDE_FUNCTION decltype(auto) apply(F&& f, Before&... before) const {
    return rest.apply(f, before..., first);
  }
  /// The same for an f that device code may not call.
  template <class F, class... Before>
  decltype(auto) apply_on_host(F&& f, Before&... before) const {
    return rest.apply_on_host(f, before..., first);
  }
};

GRIDSTRIDE_FUNCTION Tuple<> tuple_of() { return {}; }

template <class First, class... Rest>
GRIDSTRIDE_FUNCTION Tuple<First, Rest...> tuple_of(const First& first, const Rest&... rest) {
  return {first, tuple_of(rest...)};
}

}  // namespace gridstride::detail
