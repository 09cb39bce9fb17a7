// pairwise_reduce with the built-in reducers.
#include <algorithm>
#include <cmath>

#include "distance_fixture.hpp"

namespace suite {
namespace {

using enum Reducer::Kind;

class PairwiseReduce : public DistanceTest {
 protected:
  // Each reducer, with a parameter near the size of the distances.
  void check(const PointSets& sets, const Layouts& layouts = all_row_major,
             const std::vector<Plan>& plans = default_plan) const {
    const double typical = sets.count() < 2 ? 1 : 0.01 + std::abs(static_cast<double>(sets.between(0, 1).value));
    for (const Reducer reducer :
         {Reducer{count_within, typical}, {gaussian_sum, typical}, {log_sum_exp, -1 / typical}}) {
      check_reduced(sets, reducer, layouts, plans);
    }
  }
};

TEST_P(PairwiseReduce, EveryMetric) {
  for (const Measure& measure : built_in_metrics()) check({random({45, 19}), 12, measure});
}

TEST_P(PairwiseReduce, ShortRowsOfEveryLength) {
  for (const Measure& measure : built_in_metrics()) check({random({150, 5}), 9, measure});
  for (const Index columns : {1, 12, 13, 24, 25}) check({random({40, columns}), 9, Metric::euclidean});
}

TEST_P(PairwiseReduce, OneUnusualPointInALateTile) {
  // Only that point's distances from the origin are too small or too large for plain squares.
  for (const Real scale : extreme_scales()) {
    const Real size = std::max(scale, type == Type::f32 ? 0x1p-120L : 0x1p-1000L);
    Array points = tabulated(type, {400, 1}, [](Index i) { return i; });
    points(333, 0) = size;
    const PointSets sets(points, 2, Metric::euclidean);
    for (const Real share : {0.5L, 2.0L})
      check_reduced(sets, {count_within, static_cast<double>(share * size)}, all_row_major, {{}, {.splits = 1}});
  }
}

TEST_P(PairwiseReduce, EveryLayout) {
  const PointSets sets(random({29, 7}), 12, Metric::euclidean);
  for (const Layouts& layouts : layout_mixes()) check_reduced(sets, {gaussian_sum, 1}, layouts);
}

TEST_P(PairwiseReduce, CallerSetBlocksAndSplits) {
  const std::vector<Plan> plans{
      {}, {.blocks = 1, .splits = 1}, {.blocks = 3, .splits = 2}, {.blocks = 67, .splits = 7}};
  check({random({270, 3}), 133, Metric::euclidean}, all_row_major, plans);
  check({random({21, 700}), 9, Metric::cityblock}, all_column_major, plans);
  // So few pairs of so many columns that blocks share each.
  check({random({12, 20'011}), 5, Metric::chebyshev});
}

TEST_P(PairwiseReduce, EmptyInputsAreValid) {
  for (const Index count : {0, 1, 5}) {
    for (const Index split : {Index{0}, count}) check({random({count, 3}), split, Metric::euclidean});
  }
  check({random({5, 0}), 2, Metric::euclidean});
}

TEST_P(PairwiseReduce, ARadiusIncludesItsEdgeAndEqualPointsButNotThePointItself) {
  const Placed points = input(array({4, 2}, {0, 0, 3, 4, 0, 0, 6, 8}));
  const auto counts = [&](double radius) {
    const Placed out(session, Placed::Role::output, Type::i64, {4}, row_major);
    call::pairwise_reduce(session, points, {}, out, Metric::euclidean, {count_within, radius});
    return out.read();
  };
  EXPECT_TRUE(matches(counts(5), exactly({2, 3, 2, 1})));
  EXPECT_TRUE(matches(counts(5 - 1e-9), exactly({1, 0, 1, 0})));
  EXPECT_TRUE(matches(counts(0), exactly({1, 0, 1, 0})));
  EXPECT_TRUE(matches(counts(-1), exactly({0, 0, 0, 0})));
}

TEST_P(PairwiseReduce, ExponentsFarOutOfRange) {
  const PointSets sets(random({345, 3}), 12, Metric::euclidean);
  for (const double scale : {-1e6, 1e6, 0.0}) check_reduced(sets, {log_sum_exp, scale});
  for (const double bandwidth : {1e-30, 0.05, 1e30}) check_reduced(sets, {gaussian_sum, bandwidth});
}

TEST_P(PairwiseReduce, PointsAndBandwidthsAtExtremeScales) {
  // The last two points are equal.
  const Array unit = array({5, 2}, {0, 0, 3, 4, 1, 0, 2, 2, 2, 2});
  for (const Real scale : extreme_scales()) {
    const Real s = std::max(scale, type == Type::f32 ? 0x1p-126L : 0x1p-1022L);
    const PointSets sets(tabulated(type, unit.shape, [&](Index i) { return s * unit.values[i]; }), 2,
                         Metric::euclidean);
    check_reduced(sets, {gaussian_sum, static_cast<double>(2 * s)});
    check_reduced(sets, {count_within, static_cast<double>(2.5L * s)});
  }
}

TEST_P(PairwiseReduce, NanSpoilsSumsAndIsNotCounted) {
  Array points = random({45, 3});
  points(5, 1) = not_a_number;
  points(44, 2) = infinity;
  check({points, 12, Metric::euclidean});
}

TEST_P(PairwiseReduce, RefusesABandwidthThatIsNotPositiveAndNormal) {
  const Placed a = input(random({9, 3}));
  const Placed out = output(Shape{9});
  for (const double bandwidth :
       {0.0, -1.0, static_cast<double>(extreme_scales().back()), static_cast<double>(not_a_number)}) {
    EXPECT_TRUE(refuses(
        [&] {
          call::pairwise_reduce(session, a, {}, out, Metric::euclidean, {gaussian_sum, bandwidth});
        },
        {"pairwise_reduce", "bandwidth"}));
  }
  EXPECT_TRUE(out.unchanged());
}

TEST_P(PairwiseReduce, BigSetsNeedNoMatrix) {
  const Index n = 12'001;
  const Placed line = input(tabulated(type, {n, 1}, [](Index i) { return i; }));
  const Placed out(session, Placed::Role::output, Type::i64, {n}, row_major);
  call::pairwise_reduce(session, line, {}, out, Metric::cityblock, {count_within, 700});
  const Array expected =
      tabulated(Type::i64, {n}, [&](Index i) { return std::min<Index>(i, 700) + std::min<Index>(n - 1 - i, 700); });
  EXPECT_TRUE(matches(out.read(), exactly(expected.values)));
  EXPECT_LT(session.workspace_bytes(), n * n * size_of(type) / 10);
}

RUN_SUITE_ON(PairwiseReduce, targets(floating_types));

using WeightedPairwiseReduce = PairwiseReduce;

TEST_P(WeightedPairwiseReduce, Cityblock) {
  check({random({45, 19}), 12, weighted(Metric::cityblock, whole({19}, 0, 3))});
}

RUN_SUITE_ON(WeightedPairwiseReduce, targets({Type::f32}));

}  // namespace
}  // namespace suite
