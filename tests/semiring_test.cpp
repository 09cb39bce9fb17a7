// gemm over semirings.
#include <algorithm>

#include "support/fixture.hpp"
#include "support/reference_pairs.hpp"

namespace suite {
namespace {

const std::vector<Semiring> built_in_semirings{Semiring::min_plus, Semiring::max_plus, Semiring::max_min};

struct Sizes {
  Index m, n, k;
};

class SemiringGemm : public BackendTest {
 protected:
  static std::vector<Plan> strategies(const Array& a, const Array& b) {
    std::vector<Plan> plans{{},
                            {.strategy = Strategy::tiled, .splits = 1},
                            {.strategy = Strategy::tiled, .blocks = 3, .splits = 2},
                            {.strategy = Strategy::fused, .splits = 1},
                            {.strategy = Strategy::fused, .blocks = 3, .splits = 2},
                            {.strategy = Strategy::direct}};
    if (std::min(a.shape[0], b.shape[1]) <= 5) plans.push_back({.strategy = Strategy::rows});
    return plans;
  }

  // Accumulates into c if there is one.
  void check(const Array& a, const Array& b, const Array& c, Semiring semiring,
             const std::vector<Layouts>& mixes = {all_row_major}) const {
    const Expected expected = reference::semiring_gemm(a, b, c, semiring);
    const bool accumulate = !c.shape.empty();
    for (const Layouts& layouts : mixes) {
      const Placed x = input(a, layouts[0]);
      const Placed y = input(b, layouts[1]);
      for (const Plan& plan : strategies(a, b)) {
        const Placed out = accumulate ? output(c, layouts[2]) : output({a.shape[0], b.shape[1]}, layouts[2]);
        call::semiring_gemm(session, x, y, out, semiring, accumulate, plan);
        EXPECT_TRUE(matches(out.read(), expected)) << name_of(semiring) << (accumulate ? ", accumulating, " : ", ")
                                                   << describe({a.shape[0], b.shape[1], a.shape[1]}, layouts, plan);
      }
    }
  }

  void check_random(Sizes sizes, Semiring semiring, const std::vector<Layouts>& mixes) {
    const Array a = values({sizes.m, sizes.k});
    const Array b = values({sizes.k, sizes.n});
    check(a, b, {}, semiring, mixes);
    check(a, b, values({sizes.m, sizes.n}, -2 * reach, 2 * reach), semiring, mixes);
  }

  void check_shapes(Semiring semiring) {
    for (const Sizes sizes : {Sizes{1, 1, 1},
                              {2, 3, 5},
                              {17, 15, 31},
                              {129, 65, 3},
                              {132, 136, 8},
                              {301, 1, 67},
                              {2, 301, 9},
                              {3, 3, 1031},
                              {129, 65, 0},
                              {5, 1, 0},
                              {0, 5, 3}}) {
      check_random(sizes, semiring, both_orders);
    }
  }

  // Their sums are exact in every type.
  static constexpr Index reach = 1'000'000;
  Array values(const Shape& shape, Index low = -reach, Index high = reach) { return whole(shape, low, high); }

  // One element in `period` becomes `value`.
  Array sprinkled(Array array, Real value, Index period) {
    const Array draws = whole(array.shape, 1, period);
    for (Index i = 0; i < array.size(); ++i) {
      if (draws.values[i] == 1) array.values[i] = value;
    }
    return array;
  }

  Real no_edge(Semiring semiring) const { return semiring == Semiring::min_plus ? top(type) : bottom(type); }
};

TEST_P(SemiringGemm, AwkwardSizes) {
  for (const Semiring semiring : built_in_semirings) check_shapes(semiring);
}

TEST_P(SemiringGemm, EveryLayout) { check_random({21, 36, 19}, Semiring::min_plus, layout_mixes()); }

TEST_P(SemiringGemm, ZeroIsAnEdgeAndInfinityIsNone) {
  const Real none = top(type);
  const Array graph = array({3, 3}, {0, 0, 9, none, 0, 4, none, none, 0});
  const Placed a = input(graph);
  const Placed square = output({3, 3});
  call::semiring_gemm(session, a, a, square, Semiring::min_plus);
  EXPECT_TRUE(matches(square.read(), exactly({0, 0, 4, none, 0, 4, none, none, 0})));
  // The same graph, many times along the diagonal.
  const Array copies =
      tabulated(type, {45, 45}, [&](Index i) { return i / 45 / 3 == i % 45 / 3 ? graph(i / 45 % 3, i % 3) : none; });
  check(copies, copies, {}, Semiring::min_plus);
}

TEST_P(SemiringGemm, MissingEdgesAbsorbWeightsOfEitherSign) {
  for (const Semiring semiring : built_in_semirings) {
    const Array a = sprinkled(values({35, 5}), no_edge(semiring), 2);
    check(a, sprinkled(values({5, 67}), no_edge(semiring), 2), {}, semiring);
    check(a, sprinkled(values({5, 2}), no_edge(semiring), 2), {}, semiring);
  }
}

TEST_P(SemiringGemm, SumsBeyondTheTypeSaturate) {
  const Real most = highest(type);
  const std::vector<Real> edges{most, most - 1, most / 2 + 1, 1, 0, -1, -most / 2 - 2, -most, lowest(type)};
  const Array column = array({9, 1}, edges);
  for (const Semiring semiring : built_in_semirings) {
    check(column, transposed(column), {}, semiring);
    check(column, array({1, 2}, {most - 1, -most}), {}, semiring);
  }
}

TEST_P(SemiringGemm, OperandsOfOneSign) {
  for (const Semiring semiring : {Semiring::min_plus, Semiring::max_plus}) {
    for (const Index sign : {1, -1}) {
      const auto one_sign = [&](const Shape& shape) {
        const Array sizes = sprinkled(values(shape, 0, reach), 0, 200);
        // Times -1, the zeros become negative ones.
        return sprinkled(tabulated(type, shape, [&](Index i) { return sign * sizes.values[i]; }), no_edge(semiring),
                         20);
      };
      Array a = one_sign({35, 45});
      const Array b = one_sign({45, 36});
      check(a, b, {}, semiring);
      check(a, b, values({35, 36}), semiring);
      // One exception, in the last place that is looked at.
      a(34, 44) = -sign * 3 * reach;
      check(a, b, {}, semiring);
    }
  }
}

TEST_P(SemiringGemm, ResultsThatTakeTheWinningSignEarly) {
  for (const Semiring semiring : {Semiring::min_plus, Semiring::max_plus}) {
    Array a = values({20, 600});
    const Array b = values({600, 36});
    check(a, b, {}, semiring);
    // Row 3 never takes that sign, and row 17 meets only losing terms after it has.
    const Real losing = (semiring == Semiring::min_plus ? 2 : -2) * reach;
    for (Index k = 256; k < 600; ++k) a(17, k) += losing;
    check(a, b, {}, semiring);
    for (Index k = 0; k < 600; ++k) a(3, k) += losing;
    check(a, b, {}, semiring);
  }
}

TEST_P(SemiringGemm, AccumulatesIntoABlockOfTheMatrixThatHoldsItsOperands) {
  Array expected = values({70, 70});
  const auto block = [&](Index top, Index rows, Index left, Index columns) {
    return tabulated(type, {rows, columns}, [&](Index i) { return expected(top + i / columns, left + i % columns); });
  };
  const Placed whole_matrix = output(expected);
  const Expected product =
      reference::semiring_gemm(block(3, 67, 0, 3), block(0, 3, 3, 67), block(3, 67, 3, 67), Semiring::min_plus);
  for (Index i = 0; i < 67 * 67; ++i) expected(3 + i / 67, 3 + i % 67) = product[i].value;
  const Operand upper = whole_matrix.slice(0, 0, 3);
  const Operand lower = whole_matrix.slice(0, 3, 67);
  call::semiring_gemm(session, lower.slice(1, 0, 3), upper.slice(1, 3, 67), lower.slice(1, 3, 67), Semiring::min_plus,
                      true);
  EXPECT_TRUE(matches(whole_matrix.read(), exactly(expected.values)));
}

TEST_P(SemiringGemm, RefusesTheVendorAndTheSplitStrategy) {
  const Placed a = input(values({5, 5}));
  const Placed c = output(a.shape);
  for (const auto& refused :
       {std::pair{Plan{.variant = Variant::vendor}, "vendor"}, {{.strategy = Strategy::split}, "split"}}) {
    EXPECT_TRUE(refuses([&] { call::semiring_gemm(session, a, a, c, Semiring::min_plus, false, refused.first); },
                        {"gemm", refused.second}));
  }
  EXPECT_TRUE(c.unchanged());
}

TEST_P(SemiringGemm, BigProducts) {
  const Array a = values({200, 530});
  check(a, values({530, 133}), {}, Semiring::min_plus);
}

RUN_SUITE_ON(SemiringGemm, targets({Type::f32, Type::f64, Type::i32}));

using FloatingSemiring = SemiringGemm;

TEST_P(FloatingSemiring, NanPropagatesFromEveryPlace) {
  for (const Semiring semiring : built_in_semirings) {
    for (const Index k : {0, 150, 299}) {
      Array a = values({19, 300}, 0, reach);
      Array b = values({300, k == 150 ? 3 : 36}, 0, reach);
      (k == 0 ? a(18, k) : b(k, 2)) = k == 299 ? -not_a_number : not_a_number;
      check(a, b, {}, semiring);
    }
    const Array a = values({19, 7});
    check(a, values({7, 36}), sprinkled(values({19, 36}), not_a_number, 20), semiring);
  }
}

TEST_P(FloatingSemiring, OppositeInfinitiesMakeNan) {
  for (const Semiring semiring : built_in_semirings) {
    Array a = values({19, 300});
    Array b = values({300, 36});
    a(2, 299) = -no_edge(semiring);
    b(299, 35) = no_edge(semiring);
    check(a, b, {}, semiring);
  }
}

TEST_P(FloatingSemiring, AnEarlierCallsOperandsAreForgotten) {
  const Array positive = values({36, 36}, 1, reach);
  const Array mixed = values({36, 36});
  for (const Array& a : {positive, mixed, sprinkled(positive, not_a_number, 100), positive, mixed})
    check(a, positive, {}, Semiring::min_plus);
}

TEST_P(FloatingSemiring, FractionsAndSubnormalNumbers) {
  for (const Semiring semiring : built_in_semirings) {
    const Array steps = values({36, 36}, 0, 1000);
    const Array tiny = tabulated(type, steps.shape, [&](Index i) { return steps.values[i] * extreme_scales().back(); });
    const Array eighths = tabulated(type, steps.shape, [&](Index i) { return (steps.values[i] - 500) / 8; });
    for (const Array& a : {tiny, eighths}) check(a, a, {}, semiring);
  }
}

RUN_SUITE_ON(FloatingSemiring, targets(floating_types));

using UserSemiring = SemiringGemm;

TEST_P(UserSemiring, KeepsItsOperandsInOrder) {
  check_shapes(Semiring::max_minus);
  check_random({21, 36, 19}, Semiring::max_minus, layout_mixes());
}

RUN_SUITE_ON(UserSemiring, targets({Type::f64}));

}  // namespace
}  // namespace suite
