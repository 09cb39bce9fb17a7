// Products over semirings, and shortest paths.
#pragma once

#include <optional>

#include "support/session.hpp"

namespace suite {

// The last is an application's own, for f64: the greatest a - b, so it notices operands that change places.
enum class Semiring { min_plus, max_plus, max_min, max_minus };

inline std::string name_of(Semiring semiring) {
  const std::vector names{"min-plus", "max-plus", "max-min", "max-minus"};
  return names[static_cast<int>(semiring)];
}

namespace call {

// For f32, f64 and i32.
void semiring_gemm(const Session& session, const Operand& a, const Operand& b, const Operand& c, Semiring semiring,
                   bool accumulate = false, const Plan& plan = {});
void max_minus_gemm(const Session& session, const Operand& a, const Operand& b, const Operand& c, bool accumulate,
                    const Plan& plan);

// Predecessors are i64.
void shortest_paths(const Session& session, const Operand& weights, const Operand& distances,
                    const std::optional<Operand>& predecessors = {}, const Plan& plan = {});
void check_paths(const Session& session, const Operand& distances);

}  // namespace call
}  // namespace suite
