#include "calls/semiring_calls.hpp"

#include <gridstride/gemm.hpp>
#include <gridstride/shortest_paths.hpp>

#include "support/kokkos_bridge.hpp"

namespace suite::call {

void semiring_gemm(const Session& session, const Operand& a, const Operand& b, const Operand& c, Semiring semiring,
                   bool accumulate, const Plan& plan) {
  if (semiring == Semiring::max_minus) return max_minus_gemm(session, a, b, c, accumulate, plan);
  with_context(session, a.type, [&](auto& context, auto zero) {
    // The View refuses an i64 operand.
    using T = std::conditional_t<std::is_integral_v<decltype(zero)>, std::int32_t, decltype(zero)>;
    const auto left = view<T**>(context, a);
    const auto right = view<T**>(context, b);
    const auto product = view<T**>(context, c);
    const auto multiply = [&](auto operation) {
      gridstride::gemm(context, left, right, product, operation, gridstride::SemiringOptions{accumulate},
                       session.on_backend(plan));
    };
    if (semiring == Semiring::min_plus) multiply(gridstride::MinPlus{});
    if (semiring == Semiring::max_plus) multiply(gridstride::MaxPlus{});
    if (semiring == Semiring::max_min) multiply(gridstride::MaxMin{});
  });
}

void shortest_paths(const Session& session, const Operand& weights, const Operand& distances,
                    const std::optional<Operand>& predecessors, const Plan& plan) {
  with_floating_context(session, weights.type, [&](auto& context, auto zero) {
    using T = decltype(zero);
    const auto edges = view<T**>(context, weights);
    const auto lengths = view<T**>(context, distances);
    if (predecessors) {
      gridstride::shortest_paths(context, edges, lengths, view<Index**>(context, *predecessors),
                                 session.on_backend(plan));
    } else {
      gridstride::shortest_paths(context, edges, lengths, session.on_backend(plan));
    }
  });
}

void check_paths(const Session& session, const Operand& distances) {
  with_floating_context(session, distances.type, [&](auto& context, auto zero) {
    using T = decltype(zero);
    gridstride::check_paths(context, view<T**>(context, distances));
  });
}

}  // namespace suite::call
