// Distances in double from inner products: each way in which those can fail must end in direct differences.
#include <algorithm>
#include <cmath>

#include "distance_fixture.hpp"
#include "support/device.hpp"
#include "support/hard_data.hpp"

namespace suite {
namespace {

const Plan expanded{.strategy = Strategy::expanded};

class Expanded : public DistanceTest {
 protected:
  void check(const Array& points, Index split, const std::vector<Layouts>& mixes = {all_row_major}) const {
    for (const Metric metric : inner_product_metrics) {
      const PointSets sets(points, split, metric);
      for (const Layouts& layouts : mixes) {
        check_two_sets(sets, layouts, expanded);
        check_square(sets, layouts, expanded);
        EXPECT_EQ(session.last_plan().strategy, Strategy::expanded);
      }
    }
  }

  HardData data{type};
};

TEST_P(Expanded, NormalData) {
  check(data.normal({300, 21}), 131, {all_row_major, all_column_major, all_different});
  for (const Shape& shape : {Shape{3, 2}, {131, 1}, {40, 1024}}) check(data.normal(shape), 2);
}

TEST_P(Expanded, PairsAtEveryDegreeOfCancellation) {
  constexpr Index pairs = 24;
  Array points = data.normal({2 * pairs, 300});
  for (Index pair = 0; pair < pairs; ++pair) {
    for (Index k = 0; k < points.shape[1]; ++k) {
      Real& near = points(pairs + pair, k);
      near = rounded(type, points(pair, k) + std::ldexp(near, -static_cast<int>(pair)));
    }
  }
  check(points, pairs, both_orders);
}

TEST_P(Expanded, OnlySomeTilesAreCrowded) {
  constexpr Index split = 200;
  Array points = data.normal({split + 140, 9});
  const Array crowd = data.clusters({60, 9}, 1, 1e-7L);
  // They meet in a tile below the diagonal, and its mirror image is not crowded.
  std::copy_n(crowd.values.begin(), 30 * 9, &points(150, 0));
  std::copy_n(crowd.values.begin() + 30 * 9, 30 * 9, &points(split + 70, 0));
  check(points, split, both_orders);
}

TEST_P(Expanded, ClustersFarFromTheOrigin) {
  for (const Index count : {3, 70}) check(data.clusters({140, 20}, count, 1e-5L, 0x1p30L), 47);
}

TEST_P(Expanded, EqualRowsAreAtZero) {
  // The reference allows no error between equal rows.
  for (const Index count : {1, 130}) check(data.clusters({140, 20}, count, 0), 47);
}

TEST_P(Expanded, ExtremeScales) {
  for (const Real scale : {0x1p-700L, 0x1p-390L, 0x1p390L, 0x1p700L}) check(data.normal({40, 20}, 0, scale), 13);
  check(data.rows_of_many_scales({140, 20}, 600), 47);
}

TEST_P(Expanded, WhatIsNotFiniteStaysInItsRow) {
  // The centre is taken from a sample, which holds only the first of these rows.
  for (const Index row : {47, 139, 0}) {
    for (const Real value : {not_a_number, infinity}) {
      Array points = data.normal({140, 20});
      points(row, 19) = value;
      check(points, 47);
    }
  }
}

TEST_P(Expanded, BigSetsOfLongRowsTakeItUnaskedOnFastTensorCores) {
  if (architecture_of(session) != 90 || session.backend().variant == Variant::portable) GTEST_SKIP() << "needs Hopper";
  constexpr Index rows = 2051;
  const Array a = data.normal({rows, 259}, 1e6L);
  const Array b = data.normal({rows, 259}, 1e6L);
  const Placed out = output({rows, rows});
  call::pairwise_distance(session, input(a), input(b).operand(), out, Metric::euclidean, {});
  EXPECT_EQ(session.last_plan().strategy, Strategy::expanded);
  const Array found = out.read();
  for (const Index i : {Index{0}, Index{1000}, rows - 1}) {
    Expected expected;
    for (Index j = 0; j < rows; ++j) {
      Array pair = rows_of(b, {j, j});
      std::ranges::copy(rows_of(a, {i}).values, pair.values.begin());
      expected.push_back(reference::distances(pair, Metric::euclidean)[1]);
    }
    EXPECT_TRUE(matches(rows_of(found, {i}), expected)) << "row " << i;
  }
}

RUN_SUITE_ON(Expanded, targets({Type::f64}));

using NotExpanded = BackendTest;

TEST_P(NotExpanded, OtherProblemsAreRefused) {
  const Placed a = input(random({7, 5}));
  const Placed square = output({7, 7});
  const Placed condensed = output(Shape{21});
  const auto is_refused = [&](const Placed& out, Metric metric) {
    return refuses([&] { call::pairwise_distance(session, a, {}, out, metric, expanded); },
                   {"pairwise_distance", "expanded"});
  };
  EXPECT_TRUE(is_refused(square, type == Type::f64 ? Metric::cityblock : Metric::euclidean));
  EXPECT_TRUE(is_refused(condensed, Metric::euclidean));
  EXPECT_TRUE(square.unchanged() && condensed.unchanged());
}

RUN_SUITE_ON(NotExpanded, targets(floating_types));

}  // namespace
}  // namespace suite
