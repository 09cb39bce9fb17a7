// A CPU thread copies a few rows of any layout into a panel, in which vectors run across the rows.
#pragma once

#include <gridstride/base/simd.hpp>
#include <gridstride/base/strided.hpp>

namespace gridstride::detail {

/// Interleaving the upper half's rows with the lower half's, log2(Side) times over, transposes a square. Compilers
/// make one shuffle of each new row.
template <int Size, class T, int Side>
GRIDSTRIDE_FUNCTION void transpose_square(Pack<T, Side> (&square)[Side]) {
  Pack<T, 2 * Side> mixed[Side / 2];
  GRIDSTRIDE_UNROLL
  for (int row = 0; row < Side / 2; ++row) {
    GRIDSTRIDE_VECTOR_LOOP
    for (int i = 0; i < Side; ++i) {
      mixed[row][2 * i] = square[row][i];
      mixed[row][2 * i + 1] = square[row + Side / 2][i];
    }
  }
  GRIDSTRIDE_UNROLL
  for (int row = 0; row < Side; ++row) square[row] = load<Pack<T, Side>>(&mixed[row / 2][row % 2 * Side]);
  if constexpr (Size > 2) transpose_square<Size / 2>(square);
}

/// The first `Count` of N values, which are converted.
template <int Count, class To, int N, class From>
GRIDSTRIDE_FUNCTION Pack<To, Count> leading(const Pack<From, N>& values) {
#if !defined(GRIDSTRIDE_DEVICE_PASS)
  if constexpr ((Count == 4 || Count == 8) && std::same_as<From, float> && std::same_as<To, double>) {
    // GCC would convert two halves, and stall on reading them back from memory as one.
    const auto narrow = load<Simd<From, Count>>(&values);
    const auto wide = __builtin_convertvector(narrow.lanes, typename Simd<To, Count>::Lanes);
    Pack<To, Count> whole;
    std::memcpy(&whole, &wide, sizeof whole);
    return whole;
  }
#endif
  Pack<To, Count> converted;
  GRIDSTRIDE_VECTOR_LOOP
  for (int i = 0; i < Count; ++i) converted[i] = values[i];
  return converted;
}

/// Rows `First` to `Width` of a panel, from contiguous rows that have `Side` columns or more.
template <int Side, int First, int Width, class From, class To>
GRIDSTRIDE_FUNCTION void fill_by_squares(const Matrix<const From>& from, To* to, int pitch) {
  constexpr int height = Width - First < Side ? Width - First : Side;
  const auto columns = static_cast<int>(from.columns);
  for (int next = 0; next < columns; next += Side) {
    const int left = next + Side <= columns ? next : columns - Side;  // The last square overlaps the one before.
    Pack<To, Side> square[Side];
    GRIDSTRIDE_UNROLL
    for (int i = 0; i < Side; ++i) {
      square[i] = i < height && First + i < from.rows
                      ? leading<Side, To>(load<Pack<From, Side>>(from.row(First + i).data + left))
                      : Pack<To, Side>{};
    }
    transpose_square<Side>(square);
    GRIDSTRIDE_UNROLL
    for (int k = 0; k < Side; ++k) store(to + (left + k) * pitch + First, leading<height, To>(square[k]));
  }
  if constexpr (First + Side < Width) fill_by_squares<Side, First + Side, Width>(from, to, pitch);
}

/// to[k * pitch + i] = from(i, k) for i < Width, and zero past the last row. `Owner` keeps the copies of different
/// instruction sets apart.
template <int Width, class Owner, class From, class To>
GRIDSTRIDE_COLD_FUNCTION void fill_panel(Matrix<const From> from, To* to, int pitch) {
  constexpr int widest = cache_line_bytes / sizeof(To);
  constexpr int side = Width > widest / 2 ? widest : Width > widest / 4 ? widest / 2 : widest / 4;
  const auto columns = static_cast<int>(from.columns);
  if (from.row_stride == 1 && from.rows >= Width) {
    for (int k = 0; k < columns; ++k)
      store(to + k * pitch, leading<Width, To>(load<Pack<From, Width>>(from.column(k).data)));
  } else if (from.row_stride == 1) {
    const auto rows = static_cast<int>(from.rows);
    for (int k = 0; k < columns; ++k) {
      const From* column = from.column(k).data;
      Pack<To, Width> values;
      GRIDSTRIDE_VECTOR_LOOP
      for (int i = 0; i < Width; ++i) values[i] = i < rows ? column[i] : From{};
      store(to + k * pitch, values);
    }
  } else if (from.column_stride == 1 && columns >= side && from.rows > Width / 4) {
    fill_by_squares<side, 0, Width>(from, to, pitch);
  } else {
    for (int k = 0; k < columns; ++k) store(to + k * pitch, Pack<To, Width>{});
    for (int i = 0; i < clipped(0, Width, from.rows); ++i) {
      for (int k = 0; k < columns; ++k) to[k * pitch + i] = from(i, k);
    }
  }
}

}  // namespace gridstride::detail
