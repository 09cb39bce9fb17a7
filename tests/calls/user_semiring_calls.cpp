#include <gridstride/gridstride.hpp>

#include "calls/semiring_calls.hpp"
#include "support/kokkos_bridge.hpp"

namespace suite::call {
namespace {

struct MaxMinus {
  template <class V>
  GRIDSTRIDE_FUNCTION V identity() const {
    return V(gridstride::lowest<double>);
  }
  template <class V>
  GRIDSTRIDE_FUNCTION V step(V most, V a, V b) const {
    return gridstride::max(most, a - b);
  }
  template <class V>
  GRIDSTRIDE_FUNCTION V merge(V x, V y) const {
    return gridstride::max(x, y);
  }
  template <class V>
  GRIDSTRIDE_FUNCTION V finish(V most) const {
    return most;
  }
};

}  // namespace

void max_minus_gemm(const Session& session, const Operand& a, const Operand& b, const Operand& c, bool accumulate,
                    const Plan& plan) {
  with_context(session, [&](auto& context) {
    gridstride::gemm(context, view<double**>(context, a), view<double**>(context, b), view<double**>(context, c),
                     MaxMinus{}, gridstride::SemiringOptions{accumulate}, session.on_backend(plan));
  });
}

}  // namespace suite::call
