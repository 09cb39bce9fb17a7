// A team moves a block of a matrix.
#pragma once

#include <gridstride/thread/team.hpp>

namespace gridstride::detail {

/// Whether every row is contiguous and starts on a multiple of `Bytes`.
template <int Bytes, class T>
GRIDSTRIDE_FUNCTION bool starts_lines_on(const Matrix<T>& m) {
  return m.column_stride == 1 && is_aligned(m.data, Bytes) && m.row_stride * sizeof(T) % Bytes == 0;
}

/// out = f(in...) over a tile, in the order that suits `out`.
template <Team T, class F, class Out, class... In>
GRIDSTRIDE_FUNCTION void map_tile(const T& team, const F& f, Matrix<Out> out, bool bypass, Matrix<In>... in) {
  if (out.column_major()) {
    out = out.transposed();
    ((in = in.transposed()), ...);
  }
  // Eight lanes with packs, or a warp without, cover a 128-byte line.
  const Seat seat = seat_in(team, !T::Walk::gpu ? 1 : starts_lines_on<access_bytes>(out) ? 8 : 32);
  GRIDSTRIDE_ROLLED
  for (int row = seat.group; row < out.rows; row += seat.groups) {
    map_line<typename T::Walk>(f, out.row(row), static_cast<int>(out.columns), seat.lane, seat.lanes, bypass,
                               in.row(row)...);
  }
  finish_stores(bypass);
}

/// A block or its transpose, whichever has contiguous rows. It has no rows if neither does.
template <class Element>
GRIDSTRIDE_FUNCTION Matrix<Element> contiguous_rows(Matrix<Element> block) {
  if (block.column_major()) block = block.transposed();
  if (block.column_stride != 1 || block.columns == 0) block.rows = 0;
  return block;
}

/// A CPU asks for one of `parts` of a block, so that it can spread its requests over its arithmetic.
template <class Element>
GRIDSTRIDE_FUNCTION void prefetch_part(Matrix<Element> block, int part, int parts) {
  block = contiguous_rows(block);
  const Index bytes = block.columns * Index{sizeof(Element)};
  for (Index row = part; row < block.rows; row += parts) {
    for (Index at = 0; at < bytes; at += cache_line_bytes) prefetch(block.row(row).data, at);
    prefetch(block.row(row).data, bytes - 1);
  }
}

/// Asks for all of a block of an operand at once.
template <Team T, class Element>
GRIDSTRIDE_FUNCTION void prefetch_block(const T& team, Matrix<const Element> block) {
  block = contiguous_rows(block);
  if (block.row_stride == block.columns) block = row_major(block.data, 1, block.rows * block.columns);
  constexpr int line = cache_line_bytes / sizeof(Element);
  const Index lines = ceil_div(block.columns, line);
  for (Index item = team.rank(); item < block.rows * lines; item += team.size()) {
    const auto [row, at] = divide(item, lines);
    prefetch(&block(row, at * line));
  }
}

}  // namespace gridstride::detail
