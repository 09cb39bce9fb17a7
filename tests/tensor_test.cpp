// Products, Gram matrices and distances on tensor cores.
#include <cmath>

#include "distance_fixture.hpp"
#include "support/device.hpp"
#include "support/hard_data.hpp"
#include "support/reference_moments.hpp"

namespace suite {
namespace {

const Plan on_tensor_cores{.strategy = Strategy::tensor};
constexpr Scaling both_terms{.alpha = -1.5, .beta = 0.25};

using NoTensorCores = BackendTest;

TEST_P(NoTensorCores, ForcingThemIsRefused) {
  if (has_tensor_strategy(session, type)) GTEST_SKIP() << "this target has the tensor strategy";
  const Placed a = input(random({70, 70}));
  const Placed out = output(a.shape);
  EXPECT_TRUE(refuses([&] { call::gemm(session, a, a, out, {}, on_tensor_cores); }, {"gemm", "tensor"}));
  EXPECT_TRUE(refuses([&] { call::gram(session, a, out, {}, on_tensor_cores); }, {"gram", "tensor"}));
  for (const SecondSet& b : {SecondSet{a.operand()}, SecondSet{}}) {
    EXPECT_TRUE(refuses([&] { call::pairwise_distance(session, a, b, out, Metric::euclidean, on_tensor_cores); },
                        {"pairwise_distance", "tensor"}));
  }
  EXPECT_TRUE(out.unchanged());
}

RUN_SUITE_ON(NoTensorCores, targets(floating_types));

class Tensor : public DistanceTest {
 protected:
  void SetUp() override {
    if (!has_tensor_strategy(session, type)) GTEST_SKIP() << "needs the native variant on Hopper";
  }

  // Where beta is 0, it starts as poison.
  Placed result(const Array& initial, Scaling scaling, const Layout& layout) const {
    return scaling.beta == 0 ? output(initial.shape, layout) : output(initial, layout);
  }

  void check_gemm(Index m, Index n, Index k, Scaling scaling, const std::vector<Layouts>& mixes) {
    const Array a = random({m, k});
    const Array b = random({k, n});
    const Array c = random({m, n});
    const Expected expected = reference::gemm(a, b, c, scaling);
    for (const Layouts& layouts : mixes) {
      SCOPED_TRACE("m x n x k " + describe({m, n, k}, layouts, on_tensor_cores));
      const Placed out = result(c, scaling, layouts[2]);
      call::gemm(session, input(a, layouts[0]), input(b, layouts[1]), out, scaling, on_tensor_cores);
      EXPECT_EQ(session.last_plan().strategy, Strategy::tensor);
      EXPECT_TRUE(matches(out.read(), expected)) << "alpha " << scaling.alpha << ", beta " << scaling.beta;
    }
  }

  void check_gram(const Array& v, Scaling scaling = {}, const std::vector<Layouts>& mixes = both_orders) {
    const Array m = random({v.shape[1], v.shape[1]});
    const Expected expected = reference::gram(v, {}, m, scaling);
    for (const Layouts& layouts : mixes) {
      SCOPED_TRACE(describe(v.shape, layouts, on_tensor_cores));
      const Placed out = result(m, scaling, layouts[2]);
      call::gram(session, input(v, layouts[0]), out, scaling, on_tensor_cores);
      EXPECT_EQ(session.last_plan().strategy, Strategy::tensor);
      const Array found = out.read();
      EXPECT_TRUE(matches(found, expected));
      EXPECT_TRUE(scaling.beta != 0 || is_symmetric(found));
    }
  }

  // Between two sets, and within one set both square and condensed.
  void check_all_forms(const Array& points, const std::vector<Layouts>& mixes = {all_row_major}) const {
    for (const Metric metric : inner_product_metrics) {
      const PointSets sets(points, points.shape[0] / 3, metric);
      for (const Layouts& layouts : mixes) {
        check_two_sets(sets, layouts, on_tensor_cores);
        check_one_set(sets, layouts, on_tensor_cores);
        EXPECT_EQ(session.last_plan().strategy, Strategy::tensor);
      }
    }
  }

  HardData data{type};
};

TEST_P(Tensor, GemmOfAwkwardSizes) {
  for (const Shape& sizes : {Shape{1, 1, 1}, {2, 3, 5}, {129, 65, 3}, {128, 128, 64}, {130, 259, 67}, {3, 140, 2503}})
    check_gemm(sizes[0], sizes[1], sizes[2], {}, both_orders);
}

TEST_P(Tensor, GemmOfMoreTilesThanBlocks) { check_gemm(130, 9001, 9, {}, {all_row_major}); }

TEST_P(Tensor, GemmInEveryLayout) {
  check_gemm(37, 41, 19, both_terms, layout_mixes());
  check_gemm(132, 136, 72, {}, layout_mixes());
}

TEST_P(Tensor, GemmWithAlphaAndBeta) {
  for (const Scaling scaling : {Scaling{1, 1}, {2, 0}, {1, -1}, both_terms})
    check_gemm(35, 131, 70, scaling, both_orders);
}

TEST_P(Tensor, TheIdentityKeepsEveryBit) {
  const Array identity = tabulated(type, {64, 64}, [](Index i) { return i % 65 == 0; });
  for (const Array& x : {constant({64, 64}, 1 + 0x1p-12L), data.normal({64, 64}), data.wide_exponents({64, 64}, 30)}) {
    for (const bool on_the_left : {false, true}) {
      const Placed out = output(x.shape);
      call::gemm(session, input(on_the_left ? identity : x), input(on_the_left ? x : identity), out, {},
                 on_tensor_cores);
      EXPECT_TRUE(matches(out.read(), exactly(x.values))) << (on_the_left ? "I X" : "X I");
    }
  }
}

TEST_P(Tensor, GramOfAwkwardSizes) {
  for (const Shape& shape : {Shape{1, 65}, {333, 65}, {128, 128}, {2053, 70}, {131, 260}}) check_gram(random(shape));
  check_gram(random({67, 132}), {}, layout_mixes());
  check_gram(random({150, 131}), both_terms);
}

TEST_P(Tensor, GramOfUnsuitableData) {
  check_gram(data.wide_exponents({131, 70}, 30));
  Array v = random({131, 70});
  v(0, 0) = not_a_number;
  v(130, 69) = infinity;
  check_gram(v);
}

TEST_P(Tensor, BigGramSumsDoNotDrift) {
  constexpr Index repeats = 1024;
  const Array block = data.positive({127, 65});
  Expected expected = reference::gram(block);
  for (Bounded& entry : expected) entry = {repeats * entry.value, repeats * entry.allowed};
  const Array v = tabulated(type, {repeats * 127, 65}, [&](Index i) { return block.values[i % block.size()]; });
  const Placed out = output({65, 65});
  call::gram(session, input(v), out, {}, on_tensor_cores);
  const Array found = out.read();
  EXPECT_TRUE(matches(found, expected));
  EXPECT_TRUE(is_symmetric(found));
}

TEST_P(Tensor, DistancesOfNormalData) {
  check_all_forms(data.normal({261, 50}), {all_row_major, all_column_major, all_different});
  for (const Shape& shape : {Shape{3, 2}, {131, 7}, {40, 1024}}) check_all_forms(data.normal(shape));
}

TEST_P(Tensor, DistancesOfAFewNearDuplicates) { check_all_forms(data.near_duplicates({200, 50}, 40)); }

TEST_P(Tensor, DistancesOfClustersFarFromTheOrigin) {
  for (const Index count : {3, 70}) check_all_forms(data.clusters({140, 50}, count, 0.02L, 4e4L));
}

TEST_P(Tensor, DistancesOfEqualRowsAreZero) {
  // The reference allows no error between equal rows.
  for (const Index count : {1, 130}) check_all_forms(data.clusters({140, 50}, count, 0));
}

TEST_P(Tensor, DistancesAtExtremeScales) {
  for (const Real scale : extreme_scales()) check_all_forms(data.normal({40, 50}, 0, scale));
  check_all_forms(data.rows_of_many_scales({140, 50}, 40));
}

TEST_P(Tensor, NanStaysInTheDistancesOfItsRow) {
  for (const Index row : {0, 139}) {
    Array points = data.normal({140, 50});
    points(row, 49) = not_a_number;
    check_all_forms(points);
  }
}

RUN_SUITE_ON(Tensor, targets({Type::f32}));

// Products of a shape for which the library takes tensor cores unasked, beside the vendor's.
class TensorError : public Tensor {
 protected:
  static constexpr Index side = 2048;
  // Unsuitable data goes to the plain kernel, which differs from the vendor's only in the order of its sums.
  static constexpr Real plain_kernel_allowance = 1.5;
  const Shape a_shape{side, 1024};
  const Shape b_shape{1024, side};

  void compare(const Array& a, const Array& b, Real allowance = 1) const {
    const std::vector<Index> sampled_rows{0, 677, 1300, side - 1};
    const Expected expected = reference::gemm(rows_of(a, sampled_rows), b, {}, {});
    const Placed x = input(a);
    const Placed y = input(b);
    const auto error_of = [&](const Plan& plan) {
      const Placed c = output({side, side});
      call::gemm(session, x, y, c, {}, plan);
      return relative_error(rows_of(c.read(), sampled_rows), expected);
    };
    const Real own = error_of({});
    EXPECT_EQ(session.last_plan().strategy, Strategy::tensor);
    const Real vendor = error_of({.variant = Variant::vendor});
    ASSERT_TRUE(std::isfinite(vendor));
    EXPECT_LE(own, allowance * vendor);
  }

 private:
  // The root mean square, with each error in units of its bound. Infinite if an inf or a NaN is missing.
  Real relative_error(const Array& found, const Expected& expected) const {
    Real squares = 0;
    for (Index i = 0; i < found.size(); ++i) {
      if (std::isfinite(expected[i].value)) {
        squares += std::pow((found.values[i] - expected[i].value) / expected[i].allowed, 2);
      } else if (!matches(type, found.values[i], expected[i])) {
        return infinity;
      }
    }
    return std::sqrt(squares / found.size());
  }
};

TEST_P(TensorError, BigNormalData) {
  const Array a = data.normal(a_shape);
  compare(a, data.normal(b_shape));
}

TEST_P(TensorError, BigPositiveData) {
  for (const Index inner : {1024, 4096}) {
    SCOPED_TRACE("inner dimension " + std::to_string(inner));
    const Array a = data.positive({side, inner});
    compare(a, data.positive({inner, side}));
  }
}

TEST_P(TensorError, BigWideExponents) {
  const Array a = data.wide_exponents(a_shape, 30);
  compare(a, data.wide_exponents(b_shape, 30), plain_kernel_allowance);
}

TEST_P(TensorError, BigSubnormalData) {
  const Array a = data.normal(a_shape, 0, 0x1p-130L);
  compare(a, data.normal(b_shape, 0, 0x1p100L), plain_kernel_allowance);
}

TEST_P(TensorError, BigDataWithInfinityAndNan) {
  Array a = data.normal(a_shape);
  Array b = data.normal(b_shape);
  a(0, 1023) = infinity;
  b(7, 300) = -infinity;
  b(500, side - 1) = not_a_number;
  compare(a, b, plain_kernel_allowance);
}

// The automatic variant of the GPU, if the build has one.
RUN_SUITE_ON(TensorError, targets({Type::f32}, {all_backends().back()}));

}  // namespace
}  // namespace suite
