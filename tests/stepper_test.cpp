// The cheaper steps that the tiles take in place of an operation's own.
#include <gtest/gtest.h>
#include <gridstride/ops/metrics.hpp>

namespace suite {
namespace {

struct Doubled : gridstride::Minkowski {
  template <class V>
  V step(V sum, V a, V b) const {
    return Minkowski::step(sum, 2 * a, 2 * b);
  }
};

template <class Op>
double step_of(const Op& op) {
  double sum = 0;
  gridstride::detail::with_stepper(op, [&](const auto& stepper) { sum = stepper.step(1.0, 5.0, 7.0); });
  return sum;
}

TEST(Stepper, TakesMinkowskisWholePowers) {
  EXPECT_EQ(step_of(gridstride::Minkowski{3}), 9);
  EXPECT_EQ(step_of(gridstride::Minkowski{4}), 17);
}

TEST(Stepper, KeepsADerivedTypesOwnStep) {
  EXPECT_EQ(step_of(Doubled{{3}}), 65);
  EXPECT_EQ(step_of(Doubled{{4}}), 257);
}

}  // namespace
}  // namespace suite
