// Pairs of rows on which a shortcut gives a wrong distance, through every call that takes a metric.
#include <algorithm>
#include <cmath>

#include "neighbour_fixture.hpp"
#include "support/device.hpp"

namespace suite {
namespace {

using Point = std::vector<Real>;

class HardDistance : public NeighbourTest {
 protected:
  // `count` ordinary rows, with the two points heading the two sets. Their elements lie evenly from the first column to
  // the last, with zeros between.
  PointSets planted(const Point& from, const Point& to, const Measure& measure, Index count, Index split,
                    Index columns) {
    Array points = random({count, columns});
    for (Index k = 0; k < columns; ++k) points(0, k) = points(split, k) = 0;
    const auto last = static_cast<Index>(from.size()) - 1;
    for (Index k = 0; k <= last; ++k) {
      const Index column = k * (columns - 1) / std::max<Index>(last, 1);
      points(0, column) = rounded(type, from[k]);
      points(split, column) = rounded(type, to[k]);
    }
    return {points, split, measure};
  }

  // The strategies that work from inner products.
  void check_shortcuts(const PointSets& sets) const {
    if (std::ranges::count(inner_product_metrics, sets.measure.metric) == 0) return;
    const Index others = sets.count() - sets.split;
    NeighbourTest::check({sets.part(0, sets.split), sets.part(sets.split, others), sets.measure}, {1, others});
    if (type == Type::f64) {
      check_two_sets(sets, all_row_major, {.strategy = Strategy::expanded});
      check_square(sets, all_row_major, {.strategy = Strategy::expanded});
    } else if (has_tensor_strategy(session, type)) {
      check_two_sets(sets, all_row_major, {.strategy = Strategy::tensor});
      check_one_set(sets, all_row_major, {.strategy = Strategy::tensor});
    }
  }

  // Alone, among enough rows to fill whole micro-tiles, and spread over a long row.
  void check(const Point& from, const Point& to, const Measure& measure) {
    SCOPED_TRACE(testing::PrintToString(from) + " to " + testing::PrintToString(to));
    const auto columns = static_cast<Index>(from.size());
    check_distances(planted(from, to, measure, 2, 1, columns));
    const PointSets crowd = planted(from, to, measure, 50, 17, columns);
    check_distances(crowd);
    if (measure.weights) return;
    check_reduced(crowd, {Reducer::Kind::log_sum_exp, -1});
    check_shortcuts(crowd);
    const PointSets spread = planted(from, to, measure, 5, 2, 1025);
    check_distances(spread);
    for (const Plan& plan : tiled_and_fused({{.splits = 3}})) check_two_sets(spread, all_column_major, plan);
    check_rows(spread, all_row_major, {.strategy = Strategy::along, .splits = 3});
    check_rows(spread, all_column_major, {.strategy = Strategy::across, .splits = 1});
  }

  // The same, where the distance is known without the reference, to the eight digits that are given.
  void check(const Point& from, const Point& to, const Measure& measure, Real known) {
    const Real value = planted(from, to, measure, 2, 1, static_cast<Index>(from.size())).between(0, 1).value;
    EXPECT_TRUE(matches(Type::f64, static_cast<double>(value), {known, 1e-7L * known}));
    check(from, to, measure);
  }

  void check_extreme_weights(const Measure& measure) {
    const Real large = extreme_scales()[0];
    const Real small = extreme_scales()[1];
    check({3 * large, 0}, {0, 4 * large}, weighted(measure, array({2}, {small, small})));
    check({3 * small, 0}, {0, 4 * small}, weighted(measure, array({2}, {large, large})));
  }
};

TEST_P(HardDistance, FarFromTheOrigin) {
  const Real base = type == Type::f32 ? 40'000 : 0x1p30L;
  check({base, base}, {base + 3, base + 4}, Metric::euclidean, 5);
  check({8194}, {8195}, Metric::sqeuclidean, 1);
  check({base + 1, base + 2, base + 4}, {base + 4, base + 2, base + 1}, Metric::correlation, 27.0L / 14);
  // Whole clusters, so that every entry is hard.
  const Array near = random({70, 24});
  const Array cluster = tabulated(type, near.shape, [&](Index i) { return base + near.values[i]; });
  for (const Measure& measure : built_in_metrics()) check_distances({cluster, 35, measure});
}

TEST_P(HardDistance, EqualRowsGiveExactlyZero) {
  const PointSets copies(constant({256, 64}, 1 + 0x1p-12L), 128, Metric::euclidean);
  check_distances(copies);
  check_shortcuts(copies);
  const Array rows = random({20, 67});
  const Array twice = tabulated(type, {40, 67}, [&](Index i) { return rows.values[i % rows.size()]; });
  for (const Measure& measure : built_in_metrics()) {
    check_distances({twice, 20, measure});
    check_distances({twice, 20, measure}, all_different);
  }
}

TEST_P(HardDistance, AnglesAtTheEndsOfTheirRange) {
  check({1, 1, 1}, {1, 1, 1}, Metric::cosine, 0);
  check({1, 1, 1}, {-1, -1, -1}, Metric::cosine, 2);
  check({0.1L, 0.7L, 0.3L}, {-0.3L, -2.1L, -0.9L}, Metric::correlation, 2);
  check({0.1L, 0.7L, 0.3L}, {0.3L, 2.1L, 0.9L}, Metric::cosine);
}

TEST_P(HardDistance, RowsWithoutADirectionGiveNan) {
  check({0, 0, 0}, {1, 2, 3}, Metric::cosine, not_a_number);
  check({7, 7, 7}, {1, 2, 3}, Metric::correlation, not_a_number);
  check({1, 2, 3}, {0.1L, 0.1L, 0.1L}, Metric::correlation, not_a_number);
  Array points = random({5, 1025});
  for (Index k = 0; k < 1025; ++k) points(2, k) = rounded(type, 0.1L);
  check_distances({points, 2, Metric::correlation});
}

TEST_P(HardDistance, AnglesAtExtremeScales) {
  for (const Real s : extreme_scales()) {
    check({3 * s, 4 * s}, {4 * s, 3 * s}, Metric::cosine, 0.04L);
    check({3 * s, 4 * s}, {4, 3}, Metric::cosine, 0.04L);
    check({s, 2 * s, 4 * s}, {4 * s, 2 * s, s}, Metric::correlation, 27.0L / 14);
  }
  const Real most = highest(type);
  check({most, -most, most}, {-most, most, most}, Metric::correlation, 1.5);
}

TEST_P(HardDistance, CanberraTermsOverTheWholeRange) {
  const Real least = type == Type::f32 ? 0x1p-149L : 0x1p-1074L;
  const Real huge = 0.75L * highest(type);
  check({least, 3 * least, 0}, {0, least, 0}, Metric::canberra, 1.5);
  check({huge, huge, 1.5}, {least, huge / 3, 2.5}, Metric::canberra, 1.75);
  check({infinity, 1}, {1, 1}, Metric::canberra, not_a_number);
}

TEST_P(HardDistance, CanberraTermsOfOppositeSignsAreExactlyOne) {
  const Array sizes = random({300, 1});
  const Placed positive =
      input(tabulated(type, sizes.shape, [&](Index i) { return std::abs(sizes.values[i]) + 1e-3L; }));
  const Placed negative = input(tabulated(type, sizes.shape, [&](Index i) { return -std::abs(sizes.values[i]); }));
  const Placed out = output({300, 300});
  call::pairwise_distance(session, positive, negative, out, Metric::canberra);
  EXPECT_TRUE(matches(out.read(), exactly(constant(out.shape, 1).values)));
}

TEST_P(HardDistance, NeitherOverflowsNorUnderflows) {
  const Real huge = 0.75L * highest(type);
  std::vector<Measure> measures = minkowski_family();
  measures.emplace_back(Metric::canberra);
  for (const Measure& measure : measures) {
    for (const Real s : extreme_scales()) check({3 * s, 0}, {0, 4 * s}, measure);
    check({huge, 1}, {huge, 2}, measure);
    check({huge, 1}, {-huge, 1}, measure);
  }
}

TEST_P(HardDistance, WeightsThatBringADistanceBackIntoRange) {
  for (const Measure& measure : minkowski_family()) {
    check_extreme_weights(measure);
    check({highest(type), 1}, {-highest(type), 3}, weighted(measure, array({2}, {0, 1})));
    check({highest(type), 1}, {-highest(type), 3}, weighted(measure, array({2}, {0x1p-8L, 1})));
  }
}

TEST_P(HardDistance, CorrelationSurvivesAnOutlierInFront) {
  Point from(1024, 0);
  Point to(1024, 0);
  from[0] = 0.1L;
  to[0] = to[1] = 0.3L;
  const PointSets sets = planted(from, to, Metric::correlation, 16, 8, 1024);
  check_rows(sets, all_column_major, {.strategy = Strategy::across, .splits = 1});
}

TEST_P(HardDistance, RowsThatGrowOrShrinkByManyOrdersAlongTheWay) {
  // The lengths lie around those at which a CPU cuts a row into runs.
  const Real orders = type == Type::f32 ? 100 : 1200;
  for (const Index columns : {8, 9, 33, 257, 383, 385}) {
    Array points = random({22, columns});
    for (Index at = 0; at < points.size(); ++at) {
      const Real along = Real(at % columns) / columns - 0.5L;
      const Index trend = at / columns % 11 % 3 - 1;
      points.values[at] = rounded(type, points.values[at] * std::exp2(trend * along * orders));
    }
    for (const Measure& measure : std::vector<Measure>{Metric::euclidean,
                                                       Metric::cosine,
                                                       Metric::correlation,
                                                       {Metric::minkowski, 3},
                                                       {Metric::minkowski, 3.2}}) {
      const PointSets sets(points, 11, measure);
      check_rows(sets, all_row_major, {.strategy = Strategy::along, .splits = 1});
      check_rows(sets, all_column_major, {.strategy = Strategy::across, .splits = 1});
    }
  }
}

TEST_P(HardDistance, ExtremePowers) {
  check({0, 0, 0}, {2, -7, 3}, {Metric::minkowski, endless}, 7);
  check({0, 0}, {300, 300}, {Metric::minkowski, 20}, 310.579477L);
  check({0, 0}, {0x1p-10L, 0x1p-10L}, {Metric::minkowski, 20}, 0.0010110009L);
  for (const double p : {0.1, 1.0, 1.01, 2.0, 3.0, 4.0, 5.0, 6.0, 8.0, 1000.0, 1e300})
    check({0, 0, 0}, {2, -7, 3}, {Metric::minkowski, p});
}

TEST_P(HardDistance, WholePowersOfDifferencesFarApartInSize) {
  for (const double p : {3.0, 7.0}) {
    check({0, 0x1p-100L, 0x1p-40L, 0x1p-30L, 0x1p30L, 0x1p100L, 0x1p99L}, Point(7, 0), {Metric::minkowski, p});
    check({0x1p100L, 0x1p-100L, 0x1p101L, 0}, Point(4, 0), {Metric::minkowski, p});
  }
}

TEST_P(HardDistance, ARowsLoneDifferenceIsItsMinkowskiDistanceExactly) {
  const Real difference = rounded(type, 0.3L);
  const Placed a = input(array({1, 3}, {0, difference, 0}));
  for (const double p : {3.0, 4.0, 2.5}) {
    const Placed out = output(Shape{1});
    call::row_distance(session, a, input(constant({1, 3}, 0)), out, {Metric::minkowski, p}, {});
    EXPECT_TRUE(matches(out.read(), exactly({difference}))) << "p = " << p;
  }
}

TEST_P(HardDistance, NanPropagatesFromEveryPlace) {
  for (const Point& point : {Point{not_a_number, 1, 2}, {1, not_a_number, 2}, {1, 2, not_a_number}}) {
    check(point, {0, 0, 0}, Metric::chebyshev, not_a_number);
  }
  for (const Measure& measure : built_in_metrics()) check({1, 2, 4}, {1, not_a_number, 2}, measure);
}

TEST_P(HardDistance, Infinities) {
  for (const Measure& measure : minkowski_family()) {
    check({1, infinity}, {2, 1}, measure, infinity);
    check({1, infinity}, {2, infinity}, measure, not_a_number);
  }
}

TEST_P(HardDistance, AThousandEqualTermsDoNotDrift) {
  // Adding the same term again and again rounds the same way each time.
  const Point levels{0, 0.1L, 0.3L, 0.7L, 1.1L, 1.3L, 1.7L, 1.9L, 2.3L, 3.1L};
  const Array points =
      tabulated(type, {10, 1024}, [&](Index i) { return levels[i / 1024] * (i % 2 == 0 || i < 5120 ? 1 : -1); });
  for (const Measure& measure : built_in_metrics()) {
    const PointSets sets(points, 5, measure);
    check_distances(sets);
    check_one_set(sets, all_row_major, {.splits = 1});
    check_reduced(sets, {Reducer::Kind::log_sum_exp, 1}, all_row_major, {{.splits = 1}});
  }
}

TEST_P(HardDistance, OneLargeTermDoesNotSwallowAThousandSmallOnes) {
  // In turn, the small terms and their squares are just under half of the large one's last place.
  for (const Real small : {0x1.fp-25L, 0x1.fp-13L}) {
    const Array points = tabulated(type, {2, 1024}, [&](Index i) { return i == 0 ? 1 : i < 1024 ? small : 0; });
    for (const Measure& measure : minkowski_family())
      for (const Plan& plan : tiled_and_fused({{.splits = 1}}))
        check_two_sets({points, 1, measure}, all_row_major, plan);
  }
}

TEST_P(HardDistance, SplitsThatOverflowOnlyWhenTheyAreMerged) {
  const Real large = std::sqrt(highest(type) / 1000);
  const Array points = tabulated(type, {5, 2048}, [&](Index i) { return i < 2048 ? large : i % 5; });
  for (const Plan& plan : tiled_and_fused({{.splits = 4}, {.splits = 16}}))
    check_two_sets({points, 2, Metric::euclidean}, all_row_major, plan);
}

TEST_P(HardDistance, OneUnusualRowAmongManySmallTiles) {
  // Blocks of the fused strategy learn of it while others are finishing their tiles.
  Array points = random({400, 8});
  points(333, 2) = 1e-20;
  const Plan plan{.strategy = Strategy::fused, .tile_rows = 12, .tile_columns = 16};
  for (int repeat = 0; repeat < 10; ++repeat) check_two_sets({points, 200, Metric::euclidean}, all_row_major, plan);
}

RUN_SUITE_ON(HardDistance, targets(floating_types));

}  // namespace
}  // namespace suite
