#include "calls/calls.hpp"

#include <gridstride/elementwise.hpp>
#include <gridstride/gemm.hpp>
#include <gridstride/reduce.hpp>
#include <gridstride/rows.hpp>

#include "calls/built_in_operations.hpp"
#include "support/kokkos_bridge.hpp"

namespace suite::call {
namespace {

template <class T, class F>
decltype(auto) with_operation(Reduction reduction, const F& f) {
  if (reduction == Reduction::argmin) return f(gridstride::ArgMin{});
  if (reduction == Reduction::argmax) return f(gridstride::ArgMax{});
  if constexpr (std::is_floating_point_v<T>) {
    if (reduction == Reduction::norm) return f(gridstride::Norm{});
  }
  return with_axis_operation<T>(reduction, f);
}

template <class T>
Reduced widened(T value) {
  return {static_cast<Real>(value)};
}

template <class T>
Reduced widened(gridstride::Located<T> found) {
  return {static_cast<Real>(found.value), found.index};
}

}  // namespace

void copy(const Session& session, const Operand& a, const Operand& out, const Plan& plan) {
  with_context(session, a.type, [&](auto& context, auto zero) {
    using T = decltype(zero);
    gridstride::copy(context, view<T***>(context, a), view<T***>(context, out), session.on_backend(plan));
  });
}

void add(const Session& session, const Operand& a, const Operand& b, const Operand& out, const Plan& plan) {
  with_context(session, a.type, [&](auto& context, auto zero) {
    using T = decltype(zero);
    gridstride::add(context, view<T***>(context, a), view<T***>(context, b), view<T***>(context, out),
                    session.on_backend(plan));
  });
}

void axpy(const Session& session, Real alpha, const Operand& x, const Operand& y, const Plan& plan) {
  with_context(session, x.type, [&](auto& context, auto zero) {
    using T = decltype(zero);
    gridstride::axpy(context, static_cast<T>(alpha), view<T***>(context, x), view<T***>(context, y),
                     session.on_backend(plan));
  });
}

Reduced reduce(const Session& session, const Operand& a, Reduction reduction, const Plan& plan) {
  return with_context(session, a.type, [&](auto& context, auto zero) {
    using T = decltype(zero);
    const auto input = view<T***>(context, a);
    return with_operation<T>(reduction, [&](auto operation) {
      return widened(gridstride::reduce(context, input, operation, session.on_backend(plan)));
    });
  });
}

void reduce(const Session& session, const Operand& a, const Operand& out, Reduction reduction, const Plan& plan) {
  with_context(session, a.type, [&](auto& context, auto zero) {
    using T = decltype(zero);
    const auto input = view<T***>(context, a);
    with_operation<T>(reduction, [&](auto operation) {
      using Result = gridstride::ResultOf<decltype(operation), T>;
      gridstride::reduce(context, input, scalar_view<Result>(context, out), operation, session.on_backend(plan));
    });
  });
}

Reduced stored_location(const Session& session, Type type, const Operand& out) {
  return with_type(type, [&](auto zero) {
    gridstride::Located<decltype(zero)> found{};
    session.transfer(&found, out.data, sizeof found);
    return widened(found);
  });
}

Real dot(const Session& session, const Operand& a, const Operand& b, const Plan& plan) {
  return with_floating_context(session, a.type, [&](auto& context, auto zero) -> Real {
    using T = decltype(zero);
    return gridstride::dot(context, view<T***>(context, a), view<T***>(context, b), session.on_backend(plan));
  });
}

void dot(const Session& session, const Operand& a, const Operand& b, const Operand& out, const Plan& plan) {
  with_floating_context(session, a.type, [&](auto& context, auto zero) {
    using T = decltype(zero);
    gridstride::dot(context, view<T***>(context, a), view<T***>(context, b), scalar_view<T>(context, out),
                    session.on_backend(plan));
  });
}

Real norm(const Session& session, const Operand& a, const Plan& plan) {
  return with_floating_context(session, a.type, [&](auto& context, auto zero) -> Real {
    using T = decltype(zero);
    return gridstride::norm(context, view<T***>(context, a), session.on_backend(plan));
  });
}

void norm(const Session& session, const Operand& a, const Operand& out, const Plan& plan) {
  with_floating_context(session, a.type, [&](auto& context, auto zero) {
    using T = decltype(zero);
    gridstride::norm(context, view<T***>(context, a), scalar_view<T>(context, out), session.on_backend(plan));
  });
}

void reduce_axis(const Session& session, const Operand& a, int axis, const Operand& out, Reduction reduction,
                 const Plan& plan) {
  with_floating_context(session, a.type, [&](auto& context, auto zero) {
    using T = decltype(zero);
    const auto matrix = view<T**>(context, a);
    const auto results = view<T*>(context, out);
    with_axis_operation<T>(reduction, [&](auto operation) {
      gridstride::reduce_axis(context, matrix, axis, results, operation, session.on_backend(plan));
    });
  });
}

void gemm(const Session& session, const Operand& a, const Operand& b, const Operand& c, Scaling scaling,
          const Plan& plan) {
  with_floating_context(session, a.type, [&](auto& context, auto zero) {
    using T = decltype(zero);
    gridstride::gemm(context, view<T**>(context, a), view<T**>(context, b), view<T**>(context, c),
                     {.alpha = scaling.alpha, .beta = scaling.beta}, session.on_backend(plan));
  });
}

}  // namespace suite::call
