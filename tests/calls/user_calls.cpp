#include "calls/user_calls.hpp"

#include <gridstride/gridstride.hpp>

#include "calls/user_operations.hpp"
#include "support/kokkos_bridge.hpp"

namespace suite::call {
namespace {

template <class T>
struct SquarePlus {
  T offset;
  KOKKOS_FUNCTION T operator()(T x) const { return x * x + offset; }
};

struct ScaleAndShift {
  KOKKOS_FUNCTION float operator()(float x, float row, float column, float scalar) const {
    return x * row + column - scalar;
  }
};

struct PlusHalfIndex {
  KOKKOS_FUNCTION double operator()(std::int32_t x, Index i) const { return x + 0.5 * static_cast<double>(i); }
};

template <class View>
struct CountVisit {
  View visits;
  // Atomic, so that two threads given the same index are sure to leave a 2.
  template <class... Indices>
  KOKKOS_FUNCTION void operator()(Indices... indices) const {
    Kokkos::atomic_add(&visits(indices...), 1);
  }
};

struct Gap {
  KOKKOS_FUNCTION float operator()(float x, float y) const { return Kokkos::abs(x - y); }
};

struct IsAtLeast {
  Index first;
  KOKKOS_FUNCTION Index operator()(Index i) const { return i >= first ? 1 : 0; }
};

struct ScaledCityblock {
  float factor;

  template <class V>
  GRIDSTRIDE_FUNCTION V identity() const {
    return V(0);
  }
  template <class V>
  GRIDSTRIDE_FUNCTION V step(V sum, V a, V b) const {
    return sum + gridstride::abs(a - b);
  }
  template <class V>
  GRIDSTRIDE_FUNCTION V merge(V x, V y) const {
    return x + y;
  }
  template <class V>
  GRIDSTRIDE_FUNCTION V finish(V sum) const {
    return sum * V(factor);
  }
};

template <class View>
CountVisit<View> visit_counter(const View& visits) {
  return {visits};
}

}  // namespace

void map_square(const Session& session, const Operand& a, Real offset, const Operand& out, const Plan& plan) {
  with_floating_context(session, a.type, [&](auto& context, auto zero) {
    using T = decltype(zero);
    gridstride::map(context, view<T***>(context, a), view<T***>(context, out), SquarePlus<T>{static_cast<T>(offset)},
                    session.on_backend(plan));
  });
}

void map_broadcast(const Session& session, const Operand& a, const Operand& row, const Operand& column,
                   const Operand& scalar, const Operand& out, const Plan& plan) {
  with_context(session, [&](auto& context) {
    gridstride::map(
        context,
        gridstride::inputs(view<float**>(context, a), gridstride::as_row(view<float*>(context, row)),
                           gridstride::as_column(view<float*>(context, column)), scalar_view<float>(context, scalar)),
        view<float**>(context, out), ScaleAndShift{}, session.on_backend(plan));
  });
}

void map_with_index(const Session& session, const Operand& a, const Operand& out, const Plan& plan) {
  with_context(session, [&](auto& context) {
    gridstride::map(context, gridstride::inputs(view<std::int32_t*>(context, a), gridstride::indices(a.shape[0])),
                    view<double*>(context, out), PlusHalfIndex{}, session.on_backend(plan));
  });
}

void count_visits(const Session& session, const Operand& visits, const Plan& plan) {
  const Shape& n = visits.shape;
  const Plan launch = session.on_backend(plan);
  with_context(session, [&](auto& context) {
    if (n.size() == 1) {
      gridstride::for_each(context, n[0], visit_counter(view<std::int32_t*>(context, visits)), launch);
    } else if (n.size() == 2) {
      gridstride::for_each(context, {n[0], n[1]}, visit_counter(view<std::int32_t**>(context, visits)), launch);
    } else {
      gridstride::for_each(context, {n[0], n[1], n[2]}, visit_counter(view<std::int32_t***>(context, visits)), launch);
    }
  });
}

Reduced greatest_gap(const Session& session, const Operand& a, const Operand& b, const Plan& plan) {
  return with_context(session, [&](auto& context) -> Reduced {
    const auto pair = gridstride::inputs(view<float***>(context, a), view<float***>(context, b));
    const auto found = gridstride::map_reduce(context, pair, Gap{}, gridstride::ArgMax{}, session.on_backend(plan));
    return {found.value, found.index};
  });
}

void greatest_gap(const Session& session, const Operand& a, const Operand& b, const Operand& out, const Plan& plan) {
  with_context(session, [&](auto& context) {
    const auto pair = gridstride::inputs(view<float***>(context, a), view<float***>(context, b));
    gridstride::map_reduce(context, pair, scalar_view<gridstride::Located<float>>(context, out), Gap{},
                           gridstride::ArgMax{}, session.on_backend(plan));
  });
}

Index count_indices(const Session& session, Index n, Index first, const Plan& plan) {
  return with_context(session, [&](auto& context) -> Index {
    return gridstride::map_reduce(context, gridstride::inputs(gridstride::indices(n)), IsAtLeast{first},
                                  gridstride::Sum{}, session.on_backend(plan));
  });
}

Real integer_mean(const Session& session, const Operand& a) {
  return with_context(session, [&](auto& context) -> Real {
    return gridstride::reduce(context, view<std::int32_t***>(context, a), gridstride::Mean{}, session.on_backend({}));
  });
}

void scaled_cityblock(const Session& session, const Operand& a, const Operand& b, const Operand& out, Real factor,
                      const Plan& plan) {
  with_context(session, [&](auto& context) {
    gridstride::row_distance(context, view<float**>(context, a), view<float**>(context, b), view<float*>(context, out),
                             ScaledCityblock{static_cast<float>(factor)}, session.on_backend(plan));
  });
}

Real centroid(const Session& session, const Operand& a, const Plan& plan) {
  return with_context(session, [&](auto& context) -> Real {
    return gridstride::reduce(context, view<double***>(context, a), Centroid{}, session.on_backend(plan));
  });
}

void centroid(const Session& session, const Operand& a, int axis, const Operand& out, const Plan& plan) {
  with_context(session, [&](auto& context) {
    gridstride::reduce_axis(context, view<double**>(context, a), axis, view<double*>(context, out), Centroid{},
                            session.on_backend(plan));
  });
}

}  // namespace suite::call
