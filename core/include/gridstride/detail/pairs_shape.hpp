// What the planners need to know of an operation on all pairs of rows.
#pragma once

#include <gridstride/base/strided.hpp>
#include <gridstride/ops/metrics.hpp>
#include <gridstride/plan/pairs_plan.hpp>

namespace gridstride::detail {

template <class Op, class T>
PairsShape shape_of_pairs(const Matrix<const T>& a, const Matrix<const T>& b) {
  constexpr int instructions = std::same_as<Op, Dot> ? 1 : Costly<Op> ? 16 : 2;
  constexpr bool framed = std::same_as<Op, HalfChord>;
  return {.rows = a.rows,
          .columns = b.rows,
          .depth = a.columns,
          .element_bytes = sizeof(T),
          .instructions = instructions,
          .a_column_major = a.column_major(),
          .b_column_major = b.column_major(),
          .inspects = Suspects<Op, T> || framed,
          .framed = framed,
          .compares = std::derived_from<Op, MergeByMin> || std::derived_from<Op, MergeByMax>};
}

}  // namespace gridstride::detail
