// What every View is reduced to before a kernel is chosen. Strides count elements.
#pragma once

#include <gridstride/base/config.hpp>

#include <type_traits>

namespace gridstride::detail {

/// Evenly spaced elements; whoever holds one knows how many.
template <class T>
struct Line {
  using Value = std::remove_const_t<T>;
  T* data;
  Index stride;

  GRIDSTRIDE_FUNCTION T& operator[](Index at) const { return data[at * stride]; }
  GRIDSTRIDE_FUNCTION Line from(Index at) const { return {data + at * stride, stride}; }
};

/// A line of evenly spaced integers that takes no memory.
struct Count {
  using Value = Index;
  Index first;
  Index stride;

  GRIDSTRIDE_FUNCTION Index operator[](Index at) const { return first + at * stride; }
};

template <class T>
struct Matrix {
  T* data;
  Index rows;
  Index columns;
  Index row_stride;
  Index column_stride;

  GRIDSTRIDE_FUNCTION T& operator()(Index row, Index column) const {
    return data[row * row_stride + column * column_stride];
  }
  GRIDSTRIDE_FUNCTION Line<T> row(Index index, Index first = 0) const {
    return {data + index * row_stride + first * column_stride, column_stride};
  }
  GRIDSTRIDE_FUNCTION Line<T> column(Index index, Index first = 0) const { return transposed().row(index, first); }
  GRIDSTRIDE_FUNCTION Matrix transposed() const { return {data, columns, rows, column_stride, row_stride}; }
  GRIDSTRIDE_FUNCTION Matrix block(Index row, Index column, Index height, Index width) const {
    return {data + row * row_stride + column * column_stride, height, width, row_stride, column_stride};
  }
  GRIDSTRIDE_FUNCTION Matrix<const T> read_only() const { return {data, rows, columns, row_stride, column_stride}; }

  /// Whether neighbours in a column lie closer in memory than neighbours in a row.
  GRIDSTRIDE_FUNCTION bool column_major() const { return rows > 1 && (columns == 1 || row_stride < column_stride); }
};

template <class T>
GRIDSTRIDE_FUNCTION Matrix<T> row_major(T* data, Index rows, Index columns) {
  return {data, rows, columns, columns, 1};
}

GRIDSTRIDE_FUNCTION bool is_aligned(const void* address, std::size_t bytes) {
  return reinterpret_cast<std::uintptr_t>(address) % bytes == 0;
}

}  // namespace gridstride::detail
