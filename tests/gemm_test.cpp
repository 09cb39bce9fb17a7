// gemm.
#include <algorithm>

#include "support/fixture.hpp"

namespace suite {
namespace {

struct Sizes {
  Index m, n, k;
};

constexpr Scaling both_terms{.alpha = -1.5, .beta = 0.25};

class Gemm : public BackendTest {
 protected:
  bool is_vendor() const { return session.backend().variant == Variant::vendor; }

  // The library's choice, then each strategy that suits. A vendor's library has no strategies to choose from.
  std::vector<Plan> strategies(Sizes sizes) const {
    if (is_vendor()) return default_plan;
    std::vector<Plan> plans{{},
                            {.strategy = Strategy::tiled},
                            {.strategy = Strategy::fused},
                            {.strategy = Strategy::direct},
                            {.strategy = Strategy::split}};
    if (std::min(sizes.m, sizes.n) <= 5) plans.push_back({.strategy = Strategy::rows});
    return plans;
  }

  // Where beta is 0, C starts as poison.
  void expect_product(const Array& a, const Array& b, const Array& c, Scaling scaling, const Expected& expected,
                      const std::vector<Layouts>& mixes, const std::vector<Plan>& plans) const {
    for (const Layouts& layouts : mixes) {
      const auto is_strided = [](const Layout& layout) { return layout.step != 1; };
      if (is_vendor() && std::any_of(layouts.begin(), layouts.end(), is_strided)) continue;
      const Placed x = input(a, layouts[0]);
      const Placed y = input(b, layouts[1]);
      for (const Plan& plan : plans) {
        SCOPED_TRACE("m x n x k " + describe({a.shape[0], b.shape[1], a.shape[1]}, layouts, plan));
        const Placed out = scaling.beta == 0 ? output(c.shape, layouts[2]) : output(c, layouts[2]);
        call::gemm(session, x, y, out, scaling, plan);
        EXPECT_TRUE(matches(out.read(), expected)) << "alpha " << scaling.alpha << ", beta " << scaling.beta;
      }
    }
  }

  void check(const Array& a, const Array& b, Scaling scaling, const std::vector<Layouts>& mixes,
             const std::vector<Plan>& plans) {
    const Array c = random({a.shape[0], b.shape[1]});
    expect_product(a, b, c, scaling, reference::gemm(a, b, c, scaling), mixes, plans);
  }

  void check(Sizes sizes, Scaling scaling, const std::vector<Layouts>& mixes, const std::vector<Plan>& plans) {
    const Array a = random({sizes.m, sizes.k});
    check(a, random({sizes.k, sizes.n}), scaling, mixes, plans);
  }

  void check(Sizes sizes, Scaling scaling = {}, const std::vector<Layouts>& mixes = both_orders) {
    check(sizes, scaling, mixes, strategies(sizes));
  }

  // With small whole numbers the product is exact, so C v must equal A (B v), which is cheap to find.
  void check_with_a_vector(Sizes sizes, const Layouts& layouts) {
    SCOPED_TRACE(describe({sizes.m, sizes.n, sizes.k}, layouts, {}));
    const auto times = [](const Array& matrix, const Array& vector) {
      const Expected rows = reference::per_row(matrix, [&](const Array& row) { return reference::dot(row, vector); });
      return tabulated(Type::f64, {matrix.shape[0]}, [&](Index i) { return rows[i].value; });
    };
    const Array a = whole({sizes.m, sizes.k}, -8, 8);
    const Array b = whole({sizes.k, sizes.n}, -8, 8);
    const Array v = whole({sizes.n}, -999'999, 999'999);
    const Placed c = output({sizes.m, sizes.n}, layouts[2]);
    call::gemm(session, input(a, layouts[0]), input(b, layouts[1]), c);
    EXPECT_TRUE(matches(times(c.read(), v), exactly(times(a, times(b, v)).values)));
  }
};

TEST_P(Gemm, AwkwardSizes) {
  for (const Sizes sizes :
       {Sizes{1, 1, 1}, {2, 3, 5}, {7, 33, 1}, {17, 15, 31}, {64, 64, 16}, {129, 65, 3}, {130, 131, 35}}) {
    check(sizes);
  }
}

TEST_P(Gemm, ThinShapes) {
  for (const Sizes sizes : {Sizes{1, 1, 1031},
                            {301, 1, 67},
                            {1, 301, 67},
                            {301, 1, 3},
                            {301, 3, 9},
                            {2, 301, 9},
                            {3, 3, 1031},
                            {4099, 5, 3}}) {
    check(sizes);
    check(sizes, both_terms, {{column_major, row_major, misaligned}});
  }
}

TEST_P(Gemm, EveryLayout) {
  check({37, 41, 19}, both_terms, layout_mixes());
  check({37, 3, 67}, both_terms, layout_mixes(), default_plan);
  check({37, 1, 19}, both_terms, layout_mixes(), default_plan);
}

TEST_P(Gemm, AlignedSizesInEveryOrder) {
  // Whole 16-byte packs in each direction, which is what the fastest staging needs.
  std::vector<Layouts> mixes;
  for (const Layout& a : {row_major, column_major}) {
    for (const Layout& b : {row_major, column_major})
      mixes.insert(mixes.end(), {{a, b, row_major}, {a, b, column_major}});
  }
  check({132, 136, 52}, {}, mixes, {{.strategy = is_vendor() ? Strategy::automatic : Strategy::tiled}});
}

TEST_P(Gemm, AlphaAndBeta) {
  for (const Scaling scaling : {Scaling{1, 1}, {2, 0}, {1, -1}, both_terms})
    check({35, 67, 21}, scaling, {all_row_major});
}

TEST_P(Gemm, AlphaZeroReadsNeitherFactor) {
  for (const Sizes sizes : {Sizes{35, 67, 21}, {35, 1, 21}}) {
    for (const double beta : {0.0, 1.0, 0.5}) {
      check(constant({sizes.m, sizes.k}, not_a_number), constant({sizes.k, sizes.n}, infinity), {0, beta},
            {all_row_major}, strategies(sizes));
    }
  }
}

TEST_P(Gemm, EmptyInnerDimensionGivesBetaC) {
  for (const double beta : {0.0, 1.0, -2.0}) {
    for (const Sizes sizes : {Sizes{129, 65, 0}, {5, 1, 0}}) check(sizes, {1, beta});
  }
}

TEST_P(Gemm, EmptyResultsAreValid) {
  for (const Sizes sizes : {Sizes{0, 5, 3}, {5, 0, 3}, {0, 0, 0}}) check(sizes);
}

TEST_P(Gemm, TheIdentityKeepsEveryBit) {
  const Array identity = tabulated(type, {64, 64}, [](Index i) { return i % 65 == 0; });
  for (const Array& x : {constant({128, 64}, 1 + 0x1p-12L), random({128, 64})}) {
    expect_product(x, identity, x, {}, exactly(x.values), both_orders, strategies({128, 64, 64}));
  }
}

TEST_P(Gemm, NanAndInfinityStayInTheirRowAndColumn) {
  // In the last row, column and term, where zero padding would turn an infinity into NaN.
  const Sizes sizes{35, 67, 21};
  Array a = random({sizes.m, sizes.k});
  Array b = random({sizes.k, sizes.n});
  a(2, 0) = not_a_number;
  a(sizes.m - 1, sizes.k - 1) = b(sizes.k - 1, sizes.n - 1) = infinity;
  check(a, b, {}, both_orders, strategies(sizes));
}

TEST_P(Gemm, TallTimesSmall) {
  for (const Sizes sizes : {Sizes{4100, 4, 4}, {4099, 7, 9}, {4100, 16, 8}}) {
    check(sizes, both_terms, {all_row_major, all_column_major, {column_major, row_major, column_major}}, default_plan);
  }
}

TEST_P(Gemm, BigInnerDimension) {
  check({3, 3, 100'000}, {}, both_orders, default_plan);
  check({35, 33, 2503}, both_terms, {all_row_major});
}

TEST_P(Gemm, BigProducts) {
  check_with_a_vector({517, 523, 301}, {misaligned, column_major, row_major});
  check_with_a_vector({640, 512, 288}, all_row_major);
  check_with_a_vector({20'011, 5, 7}, all_row_major);
}

std::vector<Backend> gemm_backends() {
  std::vector<Backend> backends = all_backends();
  for (const Backend& vendor : vendor_backends()) backends.push_back(vendor);
  return backends;
}

RUN_SUITE_ON(Gemm, targets(floating_types, gemm_backends()));

using GemmPlans = Gemm;

TEST_P(GemmPlans, CallerSetBlocksAndSplits) {
  std::vector<Plan> plans;
  for (const Strategy strategy : {Strategy::tiled, Strategy::fused, Strategy::direct, Strategy::split}) {
    plans.insert(plans.end(), {{.strategy = strategy, .blocks = 1, .splits = 1},
                               {.strategy = strategy, .blocks = 3, .splits = 2},
                               {.strategy = strategy, .blocks = 67, .splits = 7}});
  }
  check({131, 133, 37}, both_terms, {all_row_major}, plans);
  check({9, 5, 3}, {}, {all_different}, plans);
  check({9, 5, 1031}, {}, {all_column_major}, plans);
  check({67, 1, 1031}, both_terms, both_orders, {{.strategy = Strategy::rows, .blocks = 3, .splits = 3}});
}

TEST_P(GemmPlans, TwoTallOperandsOfEveryWidth) {
  // a is the transpose of a tall matrix, so these have both tall operands row-major, both column-major, and neither.
  const std::vector<Layouts> mixes{
      {column_major, row_major, row_major}, {row_major, column_major, column_major}, all_different};
  for (const Sizes sizes : {Sizes{1, 2, 333},
                            {4, 4, 332},
                            {3, 8, 333},
                            {16, 5, 332},
                            {17, 32, 333},
                            {64, 40, 200},
                            {8, 64, 200},
                            {36, 50, 333},
                            {2, 133, 199},
                            {132, 68, 132}}) {
    check(sizes, both_terms, mixes,
          {{.strategy = Strategy::split, .splits = 1}, {.strategy = Strategy::split, .splits = 3}});
  }
  for (const Sizes sizes : {Sizes{12, 20, 132}, {68, 84, 148}, {70, 101, 147}})
    check(sizes, {}, layout_mixes(), {{.strategy = Strategy::split, .splits = sizes.m > 64 ? 1 : 0}});
}

TEST_P(GemmPlans, AMatrixTimesItsOwnTransposeAndThatOfItsFirstRows) {
  const Array values = random({9, 1031});
  const Placed a = input(values, column_major);
  for (const Index columns : {9, 5}) {
    const Operand b{type, a.data, {1031, columns}, {9, 1}};
    const Array b_values = tabulated(type, b.shape, [&](Index i) { return values(i % columns, i / columns); });
    const Placed c = output({9, columns});
    call::gemm(session, a, b, c, {}, {.strategy = Strategy::split});
    EXPECT_TRUE(matches(c.read(), reference::gemm(values, b_values, {}, {})));
  }
}

TEST_P(GemmPlans, ALongInnerDimensionIsSplitUnasked) {
  check({8, 8, 20'000}, {}, {{column_major, row_major, row_major}}, default_plan);
  EXPECT_EQ(session.last_plan().strategy, Strategy::split);
}

TEST_P(GemmPlans, RefusesTheVendorForMatricesWithoutAUnitStride) {
  const Placed a = input(random({5, 5}), every_other);
  const Placed c = output(a.shape);
  EXPECT_TRUE(refuses([&] { call::gemm(session, a, a, c, {}, {.variant = Variant::vendor}); }, {"gemm", "vendor"}));
  EXPECT_TRUE(c.unchanged());
}

RUN_SUITE_ON(GemmPlans, targets(floating_types));

}  // namespace
}  // namespace suite
