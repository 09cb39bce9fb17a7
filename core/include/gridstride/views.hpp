// What the calls ask of a View, and how they reduce one to a pointer and strides.
#pragma once

#include <gridstride/base/arguments.hpp>

#include <Kokkos_Core.hpp>

#include <concepts>

namespace gridstride {

template <class View>
using ValueOf = typename View::non_const_value_type;

/// A View that kernels on Exec can read.
template <class View, class Exec>
concept ViewFor = Kokkos::is_view_v<View> &&(View::rank() <= detail::max_rank) &&
                  bool(Kokkos::SpaceAccessibility<Exec, typename View::memory_space>::accessible);

template <class View, class Exec>
concept OutputFor = ViewFor<View, Exec> && !std::is_const_v<typename View::value_type>;

/// A View of the given rank and element type, const or not.
template <class View, int Rank, class T>
concept Holding = (View::rank() == Rank) && std::same_as<ValueOf<View>, T>;

template <class View, class Exec>
concept MatrixFor = ViewFor<View, Exec> &&(View::rank() == 2);

template <class View, class Exec>
concept VectorFor = ViewFor<View, Exec> &&(View::rank() == 1);

/// The transpose of a matrix, in the same memory, which it does not keep alive.
template <class View>
requires Kokkos::is_view_v<View> &&(View::rank() == 2) auto transposed(const View& view) {
  return Kokkos::View<typename View::value_type**, Kokkos::LayoutStride, typename View::device_type,
                      Kokkos::MemoryTraits<Kokkos::Unmanaged>>(
      view.data(), Kokkos::LayoutStride(view.extent(1), view.stride(1), view.extent(0), view.stride(0)));
}

namespace detail {

template <class View>
Argument argument(const char* name, const View& view) {
  Argument described{name, view.data(), sizeof(typename View::value_type), View::rank(), {1, 1, 1}, {0, 0, 0}};
  if constexpr (View::rank() > 0) {
    for (int d = 0; d < described.rank; ++d) {
      described.extent[d] = static_cast<Index>(view.extent(d));
      described.stride[d] = static_cast<Index>(view.stride(d));
    }
  }
  return described;
}

/// A vector becomes one column. A dimension of one element has no stride to speak of, so it gets the dense one.
template <class View>
Matrix<typename View::value_type> matrix_of(const View& view) {
  const Argument array = argument("", view);
  const Index column_stride = array.extent[1] > 1 ? array.stride[1] : 1;
  const Index row_stride = array.extent[0] > 1 ? array.stride[0] : column_stride == 1 ? array.extent[1] : 1;
  return {view.data(), array.extent[0], array.extent[1], row_stride, column_stride};
}

template <class View>
Matrix<const ValueOf<View>> input_of(const View& view) {
  return matrix_of(view).read_only();
}

template <class View>
Line<typename View::value_type> line_of(const View& view) {
  return matrix_of(view).column(0);
}

}  // namespace detail
}  // namespace gridstride
