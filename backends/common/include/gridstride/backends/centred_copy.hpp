// Writes out centred rows, in the orientation of their source, for the products that stand in for distances.
#pragma once

#include <gridstride/backends/stream.hpp>
#include <gridstride/ops/centring.hpp>
#include <gridstride/ops/rows_problems.hpp>

namespace gridstride::detail {

template <class T, class Out>
struct WriteCentred {
  static constexpr int run = 4;
  CentredRows<T> set;
  Matrix<Out> out;

  GRIDSTRIDE_FUNCTION void operator()(Index unit) const {
    const bool down = set.rows.column_major();
    const auto [line, part] = divide(unit, ceil_div(down ? out.rows : out.columns, run));
    for (Index at = part * run; at < gridstride::min((part + 1) * run, down ? out.rows : out.columns); ++at) {
      const Index row = down ? at : line;
      const Index column = down ? line : at;
      out(row, column) = static_cast<Out>(set.mapping(row)(set.rows(row, column), column));
    }
  }
};

/// Returns the copy, which is in the workspace, and fills in its rows' squared `norms`.
template <class Out, class Exec, class T>
Matrix<const Out> copy_centred(const Call<Exec>& call, Variant variant, const CentredRows<T>& set, Out* norms) {
  const bool down = set.rows.column_major();
  const Index lines = down ? set.rows.columns : set.rows.rows;
  const Index length = down ? set.rows.rows : set.rows.columns;
  const Index pitch = round_up(length, Index{access_bytes / sizeof(Out)});
  const Matrix<Out> by_lines{call.workspace().template take<Out>(lines * pitch), lines, length, pitch, 1};
  const Matrix<Out> out = down ? by_lines.transposed() : by_lines;
  for_each_index(call, lines * ceil_div(length, WriteCentred<T, Out>::run), WriteCentred<T, Out>{set, out});
  run(call.with({.variant = variant}),
      RowPairsProblem<Dot, Out>{Fold<Dot, Out>({}), out.read_only(), out.read_only(), {norms, 1}});
  return out.read_only();
}

}  // namespace gridstride::detail
