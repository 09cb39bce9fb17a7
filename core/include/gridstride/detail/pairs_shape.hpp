// What the planners need to know of an operation on all pairs of rows.
#pragma once

#include <gridstride/base/strided.hpp>
#include <gridstride/ops/metrics.hpp>
#include <gridstride/plan/pairs_plan.hpp>

namespace gridstride::detail {

template <class Op, class T>
PairsShape shape_of_pairs(const Matrix<const T>& a, const Matrix<const T>& b) {
  constexpr int instructions = std::same_as<Op, Dot> ? 1 : Costly<Op> ? 16 : 2;
  return {a.rows,       b.rows,           a.columns,        sizeof(T),
          instructions, a.column_major(), b.column_major(), Suspects<Op, T> || std::same_as<Op, HalfChord>};
}

}  // namespace gridstride::detail
