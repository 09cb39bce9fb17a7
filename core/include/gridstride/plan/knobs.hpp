#pragma once

#include <gridstride/plan/plan.hpp>

#include <concepts>
#include <type_traits>

namespace gridstride {

/// Calls f(name, field) for each number of a plan that a caller can request.
template <class P, class F>
requires std::same_as<std::remove_const_t<P>, Plan>
void for_each_knob(P& plan, const F& f) {
  f("blocks", plan.blocks);
  f("threads", plan.threads);
  f("items", plan.items);
  f("lanes", plan.lanes);
  f("splits", plan.splits);
  f("tile_rows", plan.tile_rows);
  f("tile_columns", plan.tile_columns);
}

inline constexpr Strategy last_strategy = Strategy::expanded;

}  // namespace gridstride
