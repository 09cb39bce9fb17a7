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

/// Asks for a block of an operand at once: all of it, unless its rows are longer than any cache would keep.
template <Team T, class Element>
GRIDSTRIDE_FUNCTION void prefetch_block(const T& team, Matrix<const Element> block) {
  block = contiguous_rows(block);
  if (block.row_stride == block.columns) block = row_major(block.data, 1, block.rows * block.columns);
  constexpr int longest = 1 << 24;
  const int bytes = clipped(0, longest, block.columns) * int{sizeof(Element)};
  const Seat seat = seat_in(team, block.rows == 1 || !T::Walk::gpu ? team.size() : bytes > 512 ? 16 : 4);
  GRIDSTRIDE_ROLLED
  for (Index row = seat.group; row < block.rows; row += seat.groups) {
    GRIDSTRIDE_ROLLED
    for (int at = seat.lane * cache_line_bytes; at < bytes; at += seat.lanes * cache_line_bytes)
      prefetch(block.row(row).data, at);
  }
}

}  // namespace gridstride::detail
