// The cheaper steps that the tiles take in place of an operation's own.
#include <gtest/gtest.h>
#include <gridstride/ops/metrics.hpp>
#include <gridstride/thread/ordered_steps.hpp>

namespace suite {
namespace {

template <class Op>
struct Doubled : Op {
  template <class V>
  V step(V sum, V a, V b) const {
    return Op::step(sum, 2 * a, 2 * b);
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
  EXPECT_EQ(step_of(Doubled<gridstride::Minkowski>{{3}}), 65);
  EXPECT_EQ(step_of(Doubled<gridstride::Minkowski>{{4}}), 257);
}

TEST(Stepper, TakesNoShortcutThatWasInherited) {
  using gridstride::Chebyshev;
  using gridstride::MinPlus;
  using gridstride::detail::HasOrderedSteps;
  using gridstride::detail::HasRelaxed;
  EXPECT_TRUE((HasRelaxed<Chebyshev> && HasRelaxed<MinPlus> && HasOrderedSteps<MinPlus, float>));
  EXPECT_FALSE(HasRelaxed<Doubled<Chebyshev>>);
  EXPECT_FALSE(HasRelaxed<Doubled<MinPlus>>);
  EXPECT_FALSE((HasOrderedSteps<Doubled<MinPlus>, float>));
}

}  // namespace
}  // namespace suite
