// copy, add and axpy.
#include <cmath>

#include "support/fixture.hpp"

namespace suite {
namespace {

class Elementwise : public BackendTest {
 protected:
  Expected sum(Real alpha, const Array& x, const Array& y) const {
    Expected expected(x.size());
    for (Index i = 0; i < x.size(); ++i) expected[i].value = alpha * x.values[i] + y.values[i];
    return expected;
  }

  void check(const Shape& shape, const Layouts& layouts, const Plan& plan = {}) {
    SCOPED_TRACE(describe(shape, layouts, plan));
    // Short significands, so that the reference's sums are exact and need no tolerance.
    const auto short_random = [&] {
      const Array full = random(shape);
      return is_integer(type) ? full : tabulated(type, shape, [&](Index i) { return Index(full.values[i] * 1e6L); });
    };
    const Array a = short_random();
    const Array b = short_random();
    const Placed x = input(a, layouts[0]);
    const Placed y = input(b, layouts[1]);

    const Placed copied = output(shape, layouts[2]);
    call::copy(session, x, copied, plan);
    EXPECT_TRUE(matches(copied.read(), exactly(a.values))) << "copy";

    const Placed added = output(shape, layouts[2]);
    call::add(session, x, y, added, plan);
    EXPECT_TRUE(matches(added.read(), sum(1, a, b))) << "add";

    call::axpy(session, -3, y, copied, plan);
    EXPECT_TRUE(matches(copied.read(), sum(-3, b, a))) << "axpy";
  }
};

TEST_P(Elementwise, AwkwardLengths) {
  for (const Index n : {1, 2, 3, 5, 15, 16, 17, 255, 1023, 1025, 4099}) check({n}, all_row_major);
}

TEST_P(Elementwise, EveryMisalignment) {
  for (const Index a : {0, 1, 2, 3}) {
    for (const Index out : {0, 1, 2, 3}) check({1031}, {Layout{.offset = a}, {.offset = a}, {.offset = out}});
  }
  check({2}, {misaligned, misaligned, misaligned});
}

TEST_P(Elementwise, EveryLayout) {
  for (const Layouts& layouts : layout_mixes()) {
    for (const Shape& shape : {Shape{19, 37}, {3, 5, 7}}) check(shape, layouts);
  }
}

TEST_P(Elementwise, CallerSetLaunchShapes) {
  const Layout padded{.name = "padded", .pitch = 16};
  for (const Plan& plan : stream_plans()) {
    check({9001}, all_row_major, plan);
    check({5, 601}, {padded, padded, padded}, plan);
    check({3, 43, 11}, all_different, plan);
  }
}

TEST_P(Elementwise, EmptyArraysAreValid) {
  for (const Shape& shape : {Shape{0}, {0, 5}, {5, 0}, {2, 0, 3}}) check(shape, all_different);
}

TEST_P(Elementwise, WorksInPlace) {
  const Array a = tabulated(type, {23, 45}, [](Index i) { return i; });
  for (const Layout& layout : all_layouts()) {
    SCOPED_TRACE(layout.name);
    const Placed x = output(a, layout);
    call::copy(session, x, x);
    call::add(session, x, x, x);
    call::axpy(session, 2, x, x);
    EXPECT_TRUE(matches(x.read(), sum(5, a, a)));
  }
}

TEST_P(Elementwise, CopyKeepsExtremeValues) {
  std::vector<Real> values{lowest(type), highest(type), highest(type) / 3};
  if (!is_integer(type))
    values.insert(values.end(), {infinity, -infinity, not_a_number, extreme_scales().back(), -0.0L});
  const Placed x = input(array({static_cast<Index>(values.size())}, values));
  const Placed copied = output(x.shape);
  call::copy(session, x, copied);
  EXPECT_TRUE(copied.bytes() == x.bytes());
}

TEST_P(Elementwise, BigArrays) {
  check({300'007}, {misaligned, misaligned, misaligned});
  check({301, 499}, {row_major, column_major, row_major});
}

RUN_SUITE_ON(Elementwise, targets(all_types));

}  // namespace
}  // namespace suite
