// knn and merge_neighbours against the reference.
#include <cmath>
#include <numeric>

#include "neighbour_fixture.hpp"
#include "support/reference_files.hpp"

namespace suite {
namespace {

constexpr Index past_32_bits = (Index{1} << 40) + 5;

class Knn : public NeighbourTest {
 protected:
  Search random_search(Index queries, Index rows, Index columns, const Measure& measure, SearchOptions options = {}) {
    const Array first = random({queries, columns});
    return {first, random({rows, columns}), measure, options};
  }

  // Points of a small grid, so that most distances are shared by many rows.
  Search tied_search(Index queries, Index rows, const Measure& measure, SearchOptions options = {}) {
    const Array first = whole({queries, 4}, -2, 2);
    return {first, whole({rows, 4}, -2, 2), measure, options};
  }

  void expect_lists(const Array& query, const Array& base, const std::vector<Real>& indices,
                    const std::vector<Real>& distances) const {
    for (const Plan& plan : strategies(Metric::euclidean, base.shape[1])) {
      const Neighbours found = find(input(query), input(base), std::ssize(indices), Metric::euclidean, plan);
      EXPECT_TRUE(matches(found.indices, exactly(indices))) << to_string(plan);
      EXPECT_TRUE(matches(found.distances, exactly(distances))) << to_string(plan);
    }
  }
};

TEST_P(Knn, EveryMetric) {
  for (const Measure& measure : built_in_metrics()) check(random_search(9, 301, 19, measure), {1, 7});
}

TEST_P(Knn, ShortRowsGiveTheBitsOfTheTiledSearch) {
  for (const Measure& measure : built_in_metrics()) {
    const Search search = random_search(131, 700, 12, measure);
    const auto by = [&](const Plan& plan) { return find(input(search.queries), input(search.base), 5, measure, plan); };
    const Neighbours tiled = by({.strategy = Strategy::tiled});
    EXPECT_TRUE(search.accepts(tiled)) << name_of(measure);
    for (const Plan& plan : direct_folds(measure, 12)) EXPECT_TRUE(are_the_same(by(plan), tiled)) << name_of(measure);
  }
}

TEST_P(Knn, FewAndManyNeighbours) {
  for (const Metric metric : {Metric::euclidean, Metric::cityblock})
    check(random_search(3, 2053, 5, metric), {1, 2, 33, 129, 1024, 1500});
  check(random_search(3, 2053, 5, Metric::dot, {.skip_self = true}), {33, 256, 1000});
  // Up to a warp of them are kept in its lanes.
  check(random_search(5, 1021, 2, Metric::chebyshev), {2, 31, 32});
}

TEST_P(Knn, EveryRowNearerThanTheLast) {
  // In pairs of equal rows, so that ties meet every bound.
  const Array base = tabulated(type, {1100, 1}, [](Index row) { return 2000 - row / 2; });
  const Placed queries = input(constant({3, 1}, 0));
  for (const Index k : {1, 5, 6, 7, 24, 25, 96, 97}) {
    const Array nearest = tabulated(Type::i64, {3, k}, [&](Index at) { return (1099 - at % k) ^ 1; });
    for (const Plan& plan : strategies(Metric::cityblock, 1)) {
      EXPECT_TRUE(matches(find(queries, input(base), k, Metric::cityblock, plan).indices, exactly(nearest.values)))
          << "k " << k << ", " << to_string(plan);
    }
  }
}

TEST_P(Knn, ABaseThatFitsOneTile) {
  for (const Index rows : {31, 64, 128}) {
    check(tied_search(37, rows, Metric::cityblock, {.skip_self = true, .index_offset = 3}), {1, 4, 5, 32, 33},
          Ties::exact);
    check(random_search(6, rows, 7, Metric::cosine), {2, 17}, Ties::within_rounding, all_different);
  }
}

TEST_P(Knn, RunsOfBetterRowsAmongWorseOnes) {
  // A warp inserts the short runs and sorts the long ones. Each run falls, so every row of it improves on the last.
  for (const Index run : {3, 8, 13, 32}) {
    const Array base =
        tabulated(type, {250, 1}, [&](Index row) { return row % 32 < run ? 900 - row : 1000 + row % 7; });
    check({constant({3, 1}, 0), base, Metric::cityblock}, {1, 2, 4, 5, 19, 32}, Ties::exact);
  }
}

TEST_P(Knn, TiesGoToTilesThatAreVisitedLater) {
  // One block leaps through the tiles, so it meets lower indices after higher ones. The rest are far, or just beyond.
  for (const Real tie : {-2.0L, 0.0L, 3.0L, infinity}) {
    const Real beyond = type == Type::f32 ? std::nextafter(float(tie), 1e30F) : std::nextafter(double(tie), 1e300);
    const Real other = tie == infinity ? not_a_number : beyond;
    const Array base = tabulated(type, {3000, 1}, [&](Index row) { return row % 131 == 130 ? tie : other; });
    const Search search{constant({2, 1}, 1), base, Metric::dot};
    std::vector<Plan> plans = tiled_and_fused({{.blocks = 1, .splits = 1}});
    for (const Plan& plan : direct_folds(Metric::dot, 1, {{.splits = 1}})) plans.push_back(plan);
    for (const Plan& plan : plans) {
      for (const Index k : {1, 3, 30}) {
        EXPECT_TRUE(matches(find(input(search.queries), input(base), k, Metric::dot, plan).indices, search.ranking(k)))
            << "k " << k << ", " << to_string(plan);
      }
    }
  }
}

TEST_P(Knn, ATinySearchTakesAGpuOneLaunch) {
  const Search search = random_search(4, 55, 5, Metric::correlation);
  const Placed queries = input(search.queries);
  const Placed base = input(search.base);
  const PlacedNeighbours out(session, type, {4, 5});
  const auto run = [&] { call::knn(session, queries, base, out.lists(), search.measure, {}); };
  run();
  if (session.backend().is_gpu) {
    EXPECT_EQ(kernels_launched_by(run).size(), 1U);
  }
  EXPECT_TRUE(search.accepts(out.read()));
}

TEST_P(Knn, TiesInfinitiesAndNanAcrossManyTiles) {
  // The queries are the first rows. Dot products are negative too, and some are -0.
  for (const Metric metric : {Metric::cityblock, Metric::dot}) {
    for (const Index finite_every : {1, 2, 90}) {
      Array base = whole({2600, 1}, -3, 3);
      for (Index row = 3; row < base.size(); ++row) {
        if (row % finite_every != 0) base.values[row] = row % 97 == 0 ? infinity : not_a_number;
      }
      for (const bool skip_self : {false, true})
        check({rows_of(base, {0, 1, 2}), base, metric, {.skip_self = skip_self}}, {6, 40, 400}, Ties::exact);
    }
  }
}

TEST_P(Knn, ARowThatIsSkippedTakesNoNeighboursPlace) {
  const Array base = random({700, 2});
  std::vector<Index> first(40);
  std::iota(first.begin(), first.end(), 0);
  check({rows_of(base, first), base, Metric::cityblock, {.skip_self = true}}, {5, 6, 7, 8, 9});
}

TEST_P(Knn, AwkwardSizes) {
  for (const Shape& sizes : {Shape{1, 1, 1}, {1, 130, 3}, {131, 5, 2}, {129, 257, 17}, {5, 140, 300}})
    check(random_search(sizes[0], sizes[1], sizes[2], Metric::sqeuclidean), {1, 4});
}

TEST_P(Knn, EveryLayout) {
  const Search search = random_search(5, 140, 12, Metric::euclidean);
  for (const Layouts& layouts : layout_mixes()) check(search, {3}, Ties::within_rounding, layouts);
  check(random_search(5, 140, 13, Metric::correlation), {1, 3}, Ties::within_rounding, all_different);
}

TEST_P(Knn, TheLowestIndexWinsTies) {
  for (const Metric metric : {Metric::sqeuclidean, Metric::chebyshev})
    check(tied_search(4, 4500, metric), {1, 33, 1100}, Ties::exact);
}

TEST_P(Knn, RowsCyclingTheUnitVectors) {
  const Array base = tabulated(type, {5000, 4}, [](Index i) { return i / 4 % 4 == i % 4; });
  for (const Index k : {1, 2, 33, 129}) {
    expect_lists(constant({1, 4}, 0), base, tabulated(type, {k}, [](Index i) { return i; }).values,
                 constant({k}, 1).values);
  }
}

TEST_P(Knn, PlacesThatTheBaseCannotFill) {
  expect_lists(array({1, 1}, {6}), array({2, 1}, {5, 9}), {0, 1, -1, -1}, {1, 3, infinity, infinity});
  check(random_search(5, 131, 3, Metric::euclidean), {131, 132, 1500});
}

TEST_P(Knn, InfinityAndThenNanSortLast) {
  expect_lists(array({1, 1}, {0}), array({5, 1}, {infinity, 2, not_a_number, infinity, 1}), {4, 1, 0, 3, 2},
               {1, 2, infinity, infinity, not_a_number});
  Array queries = whole({4, 3}, -9, 9);
  Array base = whole({300, 3}, -9, 9);
  queries(2, 1) = not_a_number;
  for (Index row = 0; row < 300; row += 7) base(row, row % 3) = row % 2 == 0 ? not_a_number : infinity;
  check({queries, base, Metric::sqeuclidean}, {1, 5, 290, 303}, Ties::exact);
}

TEST_P(Knn, EmptyInputsAreValid) {
  for (const Shape& sizes : {Shape{0, 9, 3}, {9, 0, 3}, {0, 0, 0}, {9, 5, 0}})
    check(random_search(sizes[0], sizes[1], sizes[2], Metric::euclidean), {0, 1, 3}, Ties::exact);
}

TEST_P(Knn, SkippingSelfKeepsEqualRows) {
  const Array points = whole({131, 3}, -2, 2);
  check({points, points, Metric::sqeuclidean, {.skip_self = true}}, {1, 5, 131}, Ties::exact);
}

TEST_P(Knn, SkippingSelfInAPartOfTheBase) {
  const PointSets sets(whole({40, 3}, -9, 9), 0, Metric::sqeuclidean);
  check({sets.points, sets.part(11, 20), sets.measure, {.skip_self = true, .index_offset = 11}}, {1, 20}, Ties::exact);
}

TEST_P(Knn, AnIndexOffsetPast32Bits) {
  for (const bool skip_self : {false, true})
    check(tied_search(5, 131, Metric::sqeuclidean, {skip_self, past_32_bits}), {1, 140}, Ties::exact);
}

TEST_P(Knn, CallerSetBlocksAndSplits) {
  const Search search = tied_search(131, 700, Metric::cityblock);
  const Placed queries = input(search.queries);
  const Placed base = input(search.base);
  for (const Index k : {1, 9}) {
    const Expected ranking = search.ranking(k);
    for (const Plan& plan : {Plan{.blocks = 1, .splits = 1}, {.blocks = 3, .splits = 2}, {.blocks = 67, .splits = 5}})
      EXPECT_TRUE(matches(find(queries, base, k, search.measure, plan).indices, ranking)) << to_string(plan);
  }
}

TEST_P(Knn, MergingShardsGivesTheWholeSearch) {
  const Search search = tied_search(9, 1700, Metric::sqeuclidean, {.index_offset = past_32_bits});
  const Placed queries = input(search.queries);
  const Placed base = input(search.base);
  for (const Index k : {1, 2, 33, 1500, 1710}) {
    SCOPED_TRACE("k = " + std::to_string(k));
    // The lists differ in width and layout, and the shorter shard cannot fill the longer lists.
    const PlacedNeighbours low(session, type, {9, k});
    const PlacedNeighbours high(session, type, {9, k + 3}, all_different);
    call::knn(session, queries, base.slice(0, 0, 1600), low.lists(), search.measure, search.options);
    call::knn(session, queries, base.slice(0, 1600, 100), high.lists(), search.measure, {false, past_32_bits + 1600});
    for (const auto& [a, b] : {std::pair{low.lists(), high.lists()}, {high.lists(), low.lists()}}) {
      const PlacedNeighbours out(session, type, {9, k}, all_column_major);
      call::merge_neighbours(session, a, b, out.lists());
      const Neighbours merged = out.read();
      EXPECT_TRUE(search.accepts(merged));
      EXPECT_TRUE(matches(merged.indices, search.ranking(k)));
    }
  }
}

TEST_P(Knn, MergingPutsEmptyPlacesAfterNan) {
  const Placed a_indices = input({Type::i64, {1, 3}, {7, 2, -1}});
  const Placed a_distances = input(array({1, 3}, {1, not_a_number, infinity}));
  const Placed b_indices = input({Type::i64, {1, 3}, {3, 9, -1}});
  const Placed b_distances = input(array({1, 3}, {1, infinity, infinity}));
  const PlacedNeighbours out(session, type, {1, 7});
  call::merge_neighbours(session, {a_indices.operand(), a_distances.operand()},
                         {b_indices.operand(), b_distances.operand()}, out.lists());
  EXPECT_TRUE(are_the_same(out.read(), {{Type::i64, {1, 7}, {3, 7, 9, 2, -1, -1, -1}},
                                        array({1, 7}, {1, 1, infinity, not_a_number, infinity, infinity, infinity})}));
}

TEST_P(Knn, RefusesWhatItCannotDo) {
  const Placed points = input(random({9, 3}));
  const PlacedNeighbours out(session, type, {9, 2});
  const PlacedNeighbours fewer(session, type, {8, 2});
  const auto search = [&](Metric metric, Index offset, Strategy strategy) {
    call::knn(session, points, points, out.lists(), metric, {.index_offset = offset}, {.strategy = strategy});
  };
  for (const Index offset : {Index{-4}, std::numeric_limits<Index>::max()}) {
    EXPECT_TRUE(refuses([&] { search(Metric::euclidean, offset, Strategy::automatic); },
                        {"knn", "index_offset", std::to_string(offset)}));
  }
  EXPECT_TRUE(refuses([&] { search(Metric::cityblock, 0, Strategy::filtered); }, {"knn", "filtered"}));
  EXPECT_TRUE(refuses([&] { call::merge_neighbours(session, fewer.lists(), fewer.lists(), out.lists()); },
                      {"merge_neighbours", "8", "9"}));
  EXPECT_TRUE(refuses([&] { call::merge_neighbours(session, out.lists(), out.lists(), out.lists()); },
                      {"merge_neighbours", "overlap"}));
  EXPECT_TRUE(out.indices.unchanged() && out.distances.unchanged());
}

RUN_SUITE_ON(Knn, targets(floating_types));

using UserKnn = Knn;

TEST_P(UserKnn, APeriodicMetric) { check(random_search(9, 301, 3, {Metric::periodic, 1}), {1, 7, 310}); }

TEST_P(UserKnn, AWeightedMetric) {
  check(random_search(9, 301, 19, weighted(Metric::cityblock, data.positive({19}))), {1, 7});
}

RUN_SUITE_ON(UserKnn, targets({Type::f32}));

using KnnOnDigits = PublishedDataTest;

TEST_P(KnnOnDigits, TheNearestOtherDigitIsRightFor1776) {
  const Array digits = table("uci/digits.csv");
  const Index n = digits.shape[0];
  const Placed placed = input(digits);
  const Operand pixels = placed.slice(1, 0, 64);
  for (const Index k : {1, 5}) {
    std::vector<Neighbours> results;
    for (const Strategy strategy : {Strategy::tiled, Strategy::filtered}) {
      const PlacedNeighbours out(session, type, {n, k});
      call::knn(session, pixels, pixels, out.lists(), Metric::euclidean, {.skip_self = true}, {.strategy = strategy});
      results.push_back(out.read());
    }
    EXPECT_TRUE(are_the_same(results[1], results[0])) << "k = " << k;
    Index right = 0;
    for (Index i = 0; i < n; ++i)
      right +=
          static_cast<Index>(digits.values.at(static_cast<Index>(results[0].indices(i, 0)) * 65 + 64) == digits(i, 64));
    EXPECT_EQ(right, 1776) << "k = " << k;
  }
}

RUN_SUITE_ON(KnnOnDigits, targets(floating_types));

}  // namespace
}  // namespace suite
