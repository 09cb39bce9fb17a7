// Turns a Session back into a gridstride::Context and an Operand into a View.
#pragma once

#include <algorithm>
#include <memory>
#include <stdexcept>
#include <type_traits>
#include <variant>

#include <Kokkos_Core.hpp>
#include <gridstride/context.hpp>

#include "support/session.hpp"

namespace suite {

struct Session::State {
  template <class... Exec>
  using OneOf = std::variant<std::unique_ptr<gridstride::Context<Exec>>...>;

  std::shared_ptr<void> stream;  // first, so that it outlives the context
#ifdef KOKKOS_ENABLE_CUDA
  OneOf<Kokkos::DefaultHostExecutionSpace, Kokkos::Cuda> context;
#else
  OneOf<Kokkos::DefaultHostExecutionSpace> context;
#endif
};

template <class F>
decltype(auto) with_context(const Session& session, const F& f) {
  return std::visit([&](auto& context) -> decltype(auto) { return f(*context); }, session.state().context);
}

// Calls f(context, a zero of the element type).
template <class F>
decltype(auto) with_context(const Session& session, Type type, const F& f) {
  return with_context(session,
                      [&](auto& context) { return with_type(type, [&](auto zero) { return f(context, zero); }); });
}

// The same for calls that take only float and double.
template <class F>
decltype(auto) with_floating_context(const Session& session, Type type, const F& f) {
  if (is_integer(type)) throw std::invalid_argument("this call takes no " + name_of(type));
  return with_context(session, [&](auto& context) { return type == Type::f32 ? f(context, 0.0F) : f(context, 0.0); });
}

template <class Data, class Exec, class Order = Kokkos::LayoutStride>
using UnmanagedView = Kokkos::View<Data, Order, typename Exec::memory_space, Kokkos::MemoryTraits<Kokkos::Unmanaged>>;

// An operand of lower rank gains leading extents of 1, so that one View type serves all ranks.
template <class Data, class Exec>
UnmanagedView<Data, Exec> view(const gridstride::Context<Exec>& /*context*/, const Operand& operand) {
  using View = UnmanagedView<Data, Exec>;
  constexpr int rank = View::rank();
  const int missing = rank - static_cast<int>(operand.shape.size());
  if (missing < 0 || sizeof(typename View::value_type) != size_of(operand.type)) {
    throw std::invalid_argument("this call takes no " + name_of(operand.type) + name_of(operand.shape));
  }
  Kokkos::LayoutStride layout;
  for (int d = 0; d < rank; ++d) {
    layout.dimension[d] = d < missing ? 1 : operand.shape[d - missing];
    layout.stride[d] = d < missing ? 1 : operand.strides[d - missing];
  }
  return View(reinterpret_cast<typename View::pointer_type>(operand.data), layout);
}

// Calls f with the View of a vector of i32 or i64.
template <class Exec, class F>
void with_integers(const gridstride::Context<Exec>& context, const Operand& operand, const F& f) {
  operand.type == Type::i32 ? f(view<std::int32_t*>(context, operand)) : f(view<std::int64_t*>(context, operand));
}

// The rank-0 View of the T that starts where the operand does.
template <class T, class Exec>
UnmanagedView<T, Exec, Kokkos::LayoutRight> scalar_view(const gridstride::Context<Exec>& /*context*/,
                                                        const Operand& operand) {
  return UnmanagedView<T, Exec, Kokkos::LayoutRight>(reinterpret_cast<T*>(operand.data));
}

}  // namespace suite
