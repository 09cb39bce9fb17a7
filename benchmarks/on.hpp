// What an operation's `call` runs on: the Context, and Views of the harness's arrays.
#pragma once

#include <Kokkos_Core.hpp>
#include <concepts>
#include <gridstride/context.hpp>

#include "harness/operation.hpp"

namespace gridstride::program {

template <class Exec, std::floating_point T>
struct On {
  template <class Data, class Layout = Kokkos::LayoutRight>
  using View = Kokkos::View<Data, Layout, typename Exec::memory_space, Kokkos::MemoryTraits<Kokkos::Unmanaged>>;

  Context<Exec>& context;

  static View<T> scalar(const Array& array) { return View<T>(array.data<T>()); }

  // The type of `zero` is that of the elements.
  template <class Element = T>
  static View<Element*> vector(const Array& array, Element /*zero*/ = 0) {
    return View<Element*>(array.data<Element>(), array.shape.size());
  }

  template <class Element = T>
  static View<Element**, Kokkos::LayoutStride> matrix(const Array& array, Element /*zero*/ = 0) {
    const Shape& shape = array.shape;
    const Kokkos::LayoutStride layout(shape.rows, shape.row_stride(), shape.columns, shape.column_stride());
    return View<Element**, Kokkos::LayoutStride>(array.data<Element>(), layout);
  }
};

}  // namespace gridstride::program
