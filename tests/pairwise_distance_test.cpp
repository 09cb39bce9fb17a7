// Every metric through row_distance and pairwise_distance, on ordinary data.
#include "distance_fixture.hpp"

namespace suite {
namespace {

class PairwiseDistance : public DistanceTest {
 protected:
  // A third of the elements are 0 or 1/2, so that hamming and canberra meet equal ones.
  Array points(Index count, Index columns) {
    Array result = random({count, columns});
    const Array kinds = whole(result.shape, 0, 5);
    for (Index i = 0; i < result.size(); ++i) {
      if (kinds.values[i] < 2) result.values[i] = kinds.values[i] / 2;
    }
    return result;
  }

  // From 1/4 to 4, with some zeros.
  Array weights(Index columns) {
    const Array quarters = whole({columns}, 1, 16);
    return tabulated(type, {columns}, [&](Index k) { return k % 5 == 1 ? 0 : quarters.values[k] / 4; });
  }
};

TEST_P(PairwiseDistance, EveryMetric) {
  for (const Measure& measure : built_in_metrics()) {
    check_distances({points(2, 1), 1, measure});
    check_distances({points(140, 3), 133, measure});
    check_distances({points(52, 19), 17, measure}, all_column_major);
    check_distances({points(12, 1024), 3, measure});
  }
}

TEST_P(PairwiseDistance, EveryWeightedMetric) {
  std::vector<Measure> family = minkowski_family();
  for (const double p : {1.0, 2.0, endless}) family.emplace_back(Metric::minkowski, p);
  for (const Measure& measure : family) {
    check_distances({points(74, 3), 67, weighted(measure, weights(3))});
    check_distances({points(30, 37), 13, weighted(measure, weights(37), every_other)}, all_different);
    check_distances({points(9, 601), 4, weighted(measure, weights(601))});
  }
}

TEST_P(PairwiseDistance, EveryMetricUnderEveryRowsPlan) {
  std::vector<Measure> measures = built_in_metrics();
  measures.push_back(weighted(Metric::euclidean, weights(516)));
  for (const Measure& measure : measures) {
    const PointSets sets(points(8, 516), 4, measure);
    for (Plan plan : rows_plans()) {
      // 512 states of a correlation are more scratch than Kokkos promises a team, and are refused.
      if (measure.metric == Metric::correlation && plan.threads == 512) {
        plan.threads = 256;
        plan.lanes /= 2;
      }
      check_rows(sets, plan.strategy == Strategy::across ? all_column_major : all_row_major, plan);
    }
  }
}

TEST_P(PairwiseDistance, SizesAroundTheTiles) {
  for (const Index count : {1, 2, 64, 129, 260, 521}) {
    const PointSets sets(points(count, count % 2 == 0 ? 4 : 2), count / 2, Metric::euclidean);
    for (const Layouts& layouts : both_orders) check_distances(sets, layouts);
  }
}

TEST_P(PairwiseDistance, EveryLayout) {
  for (const Metric metric : {Metric::cityblock, Metric::correlation}) {
    const PointSets sets(points(56, 12), 20, metric);
    for (const Layouts& layouts : layout_mixes()) check_distances(sets, layouts);
  }
}

TEST_P(PairwiseDistance, CallerSetBlocksAndSplits) {
  const auto plans =
      tiled_and_fused({{.blocks = 1, .splits = 1}, {.blocks = 3, .splits = 2}, {.blocks = 67, .splits = 7}});
  std::vector<Measure> measures = built_in_metrics();
  measures.push_back(weighted(Metric::euclidean, weights(1000)));
  std::vector<PointSets> all{{points(270, 21), 135, Metric::euclidean}};
  all.reserve(1 + measures.size());
  for (const Measure& measure : measures) all.emplace_back(points(15, 1000), 7, measure);
  for (const PointSets& sets : all) {
    for (const Plan& plan : plans) {
      check_two_sets(sets, all_row_major, plan);
      check_one_set(sets, all_row_major, plan);
    }
  }
}

TEST_P(PairwiseDistance, HundredsOfSplits) {
  // Several threads then share the merging of an entry.
  for (const Metric metric : {Metric::chebyshev, Metric::cityblock}) {
    const PointSets sets(points(14, 30'011), 5, metric);
    for (const Plan& plan : tiled_and_fused({{.splits = 37}, {.splits = 230}})) {
      check_two_sets(sets, all_row_major, plan);
      check_one_set(sets, all_row_major, plan);
    }
  }
}

TEST_P(PairwiseDistance, FusedTilesOfEveryShape) {
  const PointSets sets{points(171, 301), 39, Metric::correlation};
  for (const int rows : {4, 8, 16, 32, 64, 128}) {
    for (int columns = 8; columns <= std::min(128, 2048 / rows); columns *= 4) {
      const Plan plan{.strategy = Strategy::fused, .splits = 1, .tile_rows = rows, .tile_columns = columns};
      check_two_sets(sets, columns == 32 ? all_column_major : all_row_major, plan);
    }
  }
}

TEST_P(PairwiseDistance, EmptyInputsAreValid) {
  for (const Measure& measure : built_in_metrics()) {
    check_distances({points(0, 3), 0, measure});
    for (const Index split : {0, 9}) check_distances({points(9, 3), split, measure});
    check_distances({points(9, 0), 4, measure});
  }
}

TEST_P(PairwiseDistance, RefusesABadPowerOrWeightsOfTheWrongLength) {
  const Placed a = input(points(9, 5));
  const Placed line = output(Shape{9});
  const Placed square = output({9, 9});
  const auto expect_refusal = [&](const Measure& measure, const std::string& word) {
    EXPECT_TRUE(refuses([&] { call::row_distance(session, a, a, line, measure); }, {"row_distance", word}));
    EXPECT_TRUE(
        refuses([&] { call::pairwise_distance(session, a, {}, square, measure); }, {"pairwise_distance", word}));
  };
  for (const double p : {0.0, -1.0, static_cast<double>(not_a_number)}) expect_refusal({Metric::minkowski, p}, "p is");
  expect_refusal(weighted(Metric::euclidean, weights(4)), "weights");
  EXPECT_TRUE(line.unchanged() && square.unchanged());
}

TEST_P(PairwiseDistance, BigSets) {
  check_distances({points(1100, 3), 580, Metric::sqeuclidean});
  check_distances({points(200, 300), 70, Metric::cityblock});
}

RUN_SUITE_ON(PairwiseDistance, targets(floating_types));

using PeriodicBox = DistanceTest;

TEST_P(PeriodicBox, RunsThroughEveryCall) {
  const Measure in_box(Metric::periodic, 64);
  EXPECT_EQ(PointSets(array({2, 2}, {1, 62, 62, 2}), 1, in_box).between(0, 1).value, 5);
  for (const Shape& shape : {Shape{9, 3}, {270, 3}, {40, 300}}) {
    const PointSets sets(whole(shape, -100, 100), shape[0] / 2, in_box);
    check_distances(sets);
    check_distances(sets, all_different);
    check_two_sets(sets, all_column_major, {.blocks = 3, .splits = 2});
    using enum Reducer::Kind;
    for (const Reducer reducer : {Reducer{count_within, 25.5}, {gaussian_sum, 90}, {log_sum_exp, -1}})
      check_reduced(sets, reducer);
  }
}

TEST_P(PeriodicBox, TheNearestPointHasTheLowestIndexAmongEquals) {
  // So few places that most points have several nearest.
  const PointSets sets(whole({600, 3}, 0, 11), 70, {Metric::periodic, 8});
  const Placed all = input(sets.points);
  for (const SecondSet& b : {SecondSet{all.slice(0, 70, 530)}, SecondSet{}}) {
    const Index rows = b ? 70 : 600;
    const Index first = b ? 70 : 0;
    const Array expected = tabulated(Type::i64, {rows}, [&](Index i) {
      const Array row = tabulated(Type::f64, {600 - first}, [&](Index j) {
        return first + j == i ? infinity : sets.between(i, first + j).value;
      });
      return reference::locate(row, Reduction::argmin);
    });
    std::vector<Plan> plans = direct_folds(sets.measure, 3, {{.splits = 1}, {.splits = 2}});
    plans.insert(plans.end(), {{}, {.blocks = 3, .splits = 3}});
    for (const Plan& plan : plans) {
      const Placed out = output(Array{Type::i64, {rows, 2}, std::vector<Real>(2 * rows, -2)});
      call::nearest_in_box(session, all.slice(0, 0, rows), b, out, 8, plan);
      EXPECT_TRUE(matches(rows_of(transposed(out.read()), {1}), exactly(expected.values))) << to_string(plan);
    }
  }
}

RUN_SUITE_ON(PeriodicBox, targets({Type::f32}));

}  // namespace
}  // namespace suite
