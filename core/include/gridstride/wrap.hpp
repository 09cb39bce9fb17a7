// Views of memory that the caller owns, for programs that have only pointers. Nothing is copied or kept alive.
#pragma once

#include <gridstride/base/arguments.hpp>
#include <gridstride/context.hpp>

namespace gridstride {

template <class Data, class Exec, class Layout = Kokkos::LayoutStride>
using Wrapped = Kokkos::View<Data, Layout, typename Exec::memory_space, Kokkos::MemoryTraits<Kokkos::Unmanaged>>;

namespace detail {

template <class Exec, class T>
void require_memory(const char* call, const Context<Exec>& context, const T* data, bool empty) {
  if (empty) return;
  if (data == nullptr) throw Error(call, "data is null but the array is not empty");
  if (!can_reach(context.execution_space(), data)) {
    throw Error(call, "data is host memory, which " + context.device().name + " cannot read");
  }
}

template <class Exec, class T>
Wrapped<T**, Exec> wrap_matrix(const char* call, const Context<Exec>& context, T* data, Index rows, Index columns,
                               Index row_stride, Index column_stride) {
  require_at_least(call, "rows", rows, 0);
  require_at_least(call, "columns", columns, 0);
  require_memory(call, context, data, rows == 0 || columns == 0);
  return Wrapped<T**, Exec>(data, Kokkos::LayoutStride(rows, row_stride, columns, column_stride));
}

}  // namespace detail

/// One value, as the rank-0 View into which a reduction writes without waiting.
template <class Exec, class T>
Wrapped<T, Exec, Kokkos::LayoutRight> wrap_scalar(const Context<Exec>& context, T* data) {
  detail::require_memory("wrap_scalar", context, data, false);
  return Wrapped<T, Exec, Kokkos::LayoutRight>(data);
}

/// Element i is data[i * stride].
template <class Exec, class T>
Wrapped<T*, Exec> wrap_vector(const Context<Exec>& context, T* data, Index size, Index stride = 1) {
  detail::require_at_least("wrap_vector", "size", size, 0);
  detail::require_at_least("wrap_vector", "stride", stride, 1);
  detail::require_memory("wrap_vector", context, data, size == 0);
  return Wrapped<T*, Exec>(data, Kokkos::LayoutStride(size, stride));
}

/// Element (i, j) is data[i * leading + j]. A `leading` of 0 stands for `columns`.
template <class Exec, class T>
Wrapped<T**, Exec> wrap_row_major(const Context<Exec>& context, T* data, Index rows, Index columns, Index leading = 0) {
  if (leading == 0) leading = columns;
  detail::require_at_least("wrap_row_major", "leading", leading, columns);
  return detail::wrap_matrix("wrap_row_major", context, data, rows, columns, leading, 1);
}

/// Element (i, j) is data[i + j * leading], as in BLAS. A `leading` of 0 stands for `rows`.
template <class Exec, class T>
Wrapped<T**, Exec> wrap_column_major(const Context<Exec>& context, T* data, Index rows, Index columns,
                                     Index leading = 0) {
  if (leading == 0) leading = rows;
  detail::require_at_least("wrap_column_major", "leading", leading, rows);
  return detail::wrap_matrix("wrap_column_major", context, data, rows, columns, 1, leading);
}

}  // namespace gridstride
