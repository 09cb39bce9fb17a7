// shortest_paths and check_paths.
#include <algorithm>
#include <cmath>

#include "support/fixture.hpp"
#include "support/reference_pairs.hpp"

namespace suite {
namespace {

class ShortestPaths : public BackendTest {
 protected:
  // About `degree` edges from each vertex, of whole weights, so that sums are exact.
  Array graph(Index n, Index degree, Index low, Index high) {
    Array weights = constant({n, n}, infinity);
    const Array targets = whole({n * degree}, 0, std::max<Index>(n - 1, 0));
    const Array lengths = whole(targets.shape, low, high);
    for (Index e = 0; e < targets.size(); ++e)
      weights(e / degree, static_cast<Index>(targets.values[e])) = lengths.values[e];
    return weights;
  }

  // Adding a difference of heights to each edge makes many negative, and changes no cycle's length.
  Array tilted(const Array& weights) {
    const Index n = weights.shape[0];
    const Array heights = whole({n}, 0, 200);
    return tabulated(type, weights.shape,
                     [&](Index i) { return weights.values[i] + heights.values[i / n] - heights.values[i % n]; });
  }

  void check(const Array& weights, const std::vector<Layouts>& mixes = {all_row_major}, const Plan& plan = {},
             Real error = 0) const {
    Expected expected;
    for (const Real d : reference::shortest_paths(weights).values)
      expected.push_back({d, std::isfinite(d) ? error * d : 0});
    for (const Layouts& layouts : mixes) {
      SCOPED_TRACE(describe(weights.shape, layouts, plan));
      const Placed edges = input(weights, layouts[0]);
      const Placed alone = output(weights.shape, layouts[1]);
      call::shortest_paths(session, edges, alone, {}, plan);
      EXPECT_TRUE(matches(alone.read(), expected));

      const Placed distances = output(weights.shape, layouts[1]);
      const Placed predecessors(session, Placed::Role::output, Type::i64, weights.shape, layouts[2]);
      call::shortest_paths(session, edges, distances, predecessors.operand(), plan);
      EXPECT_TRUE(distances.bytes() == alone.bytes());
      EXPECT_TRUE(chains_add_up(predecessors.read(), weights, expected));
    }
  }

  void solve_and_check(const Array& weights) const {
    const Placed distances = output(weights.shape);
    call::shortest_paths(session, input(weights), distances);
    call::check_paths(session, distances);
  }
};

TEST_P(ShortestPaths, SizesAroundTheBlocks) {
  for (const Index n : {0, 1, 2, 7, 31, 32, 33, 63, 64, 65, 130, 160, 161, 256, 257}) check(graph(n, 3, 1, 99));
}

TEST_P(ShortestPaths, EveryLayout) { check(graph(67, 3, 1, 99), layout_mixes()); }

TEST_P(ShortestPaths, CallerSetBlocks) {
  for (const Plan& plan : tiled_and_fused({{.blocks = 1, .splits = 3}, {.blocks = 67}}))
    check(graph(140, 3, 1, 99), both_orders, plan);
}

TEST_P(ShortestPaths, EveryStrategyOverSeveralBlocksOfPivots) {
  std::vector<Plan> plans = tiled_and_fused({{}, {.blocks = 3}});
  if (session.backend().is_gpu) {
    for (const Index blocks : {0, 3}) plans.push_back({.strategy = Strategy::direct, .blocks = blocks});
  }
  Array cyclic = graph(300, 1, 1, 99);
  cyclic(1, 299) = 2;
  cyclic(299, 1) = -3;
  if (session.backend().is_gpu) check(graph(50, 3, 1, 99), both_orders, {.strategy = Strategy::fused, .threads = 256});
  for (const Array& weights : {graph(5, 2, 1, 99), tilted(graph(300, 3, 1, 99)), cyclic}) {
    for (const Plan& plan : plans) check(weights, {all_different}, plan);
  }
}

TEST_P(ShortestPaths, OnePathThroughEveryVertex) {
  // It hops between blocks at every step.
  for (const Index n : {61, 263}) {
    Array weights = constant({n, n}, infinity);
    for (Index step = 1; step < n; ++step) weights((step - 1) * 100 % n, step * 100 % n) = step % 7 - 2;
    check(weights);
  }
}

TEST_P(ShortestPaths, NegativeWeights) {
  for (const Index n : {9, 100, 270}) check(tilted(graph(n, 3, 1, 99)), both_orders);
}

TEST_P(ShortestPaths, CyclesOfZeroWeight) {
  check(constant({70, 70}, 0));
  for (const Index n : {9, 100, 270}) {
    check(graph(n, 4, 0, 1));
    check(tilted(graph(n, 4, 0, 2)));
  }
}

TEST_P(ShortestPaths, WeightsThatRoundOrVanishInSums) {
  const Array kinds = graph(150, 4, 1, 99);
  const Array weights =
      tabulated(type, kinds.shape, [&](Index i) { return kinds.values[i] * (kinds.values[i] < 40 ? 1e-20L : 0.1L); });
  check(weights, {all_row_major}, {}, promised_error(type));
}

TEST_P(ShortestPaths, ANegativeCycleSpoilsOnlyThePairsThatCanUseIt) {
  for (const Index n : {7, 64, 100, 270}) {
    // Sparse, so that many pairs cannot.
    Array weights = graph(n, 1, 1, 99);
    weights(1, n - 1) = 2;
    weights(n - 1, n / 2) = 3;
    weights(n / 2, 1) = -6;
    check(weights, both_orders);
  }
  Array loop = graph(70, 1, 1, 99);
  loop(66, 66) = -1;
  check(loop);
  check(constant({70, 70}, -1));
}

TEST_P(ShortestPaths, ALongAndBarelyNegativeCycle) {
  const Index n = 263;
  Array weights = constant({n, n}, infinity);
  for (Index step = 0; step < n; ++step) weights(step * 100 % n, (step + 1) * 100 % n) = step == 5 ? -n : 1;
  check(weights);
}

TEST_P(ShortestPaths, ANanWeightSpoilsEveryDistance) {
  for (const Index n : {3, 100, 230}) {
    Array weights = graph(n, 2, 1, 99);
    weights(n - 1, 1) = not_a_number;
    const Placed distances = output(weights.shape);
    const Placed predecessors(session, Placed::Role::output, Type::i64, weights.shape, row_major);
    call::shortest_paths(session, input(weights), distances, predecessors.operand());
    EXPECT_TRUE(matches(distances.read(), Expected(n * n, {not_a_number})));
    EXPECT_TRUE(matches(predecessors.read(), Expected(n * n, {-1})));
    EXPECT_TRUE(refuses([&] { call::check_paths(session, distances); }, {"check_paths", "NaN"}));
    check(graph(n, 2, 1, 99));
  }
}

TEST_P(ShortestPaths, TheCheckNamesAVertexOnANegativeCycle) {
  EXPECT_NO_THROW(solve_and_check(graph(0, 0, 0, 0)));
  EXPECT_NO_THROW(solve_and_check(tilted(graph(100, 4, 0, 2))));
  // Vertex 3 leads into the cycle and vertex 4 out of it.
  Array weights = constant({100, 100}, infinity);
  weights(3, 77) = weights(77, 4) = 1;
  weights(77, 77) = -1;
  EXPECT_TRUE(refuses([&] { solve_and_check(weights); }, {"check_paths", "negative cycle", "77"}));
}

TEST_P(ShortestPaths, RefusesWeightsThatAreNotSquareAndPredecessorsOfAnotherShape) {
  const Placed weights = input(graph(5, 2, 1, 9));
  const Placed distances = output({5, 5});
  const Placed predecessors(session, Placed::Role::output, Type::i64, {5, 4}, row_major);
  EXPECT_TRUE(refuses([&] { call::shortest_paths(session, weights.slice(1, 0, 4), distances); },
                      {"shortest_paths", "weights", "5 x 4"}));
  EXPECT_TRUE(refuses([&] { call::shortest_paths(session, weights, distances, predecessors.operand()); },
                      {"shortest_paths", "predecessors", "5 x 4"}));
  EXPECT_TRUE(distances.unchanged() && predecessors.unchanged());
}

TEST_P(ShortestPaths, BigGraphs) { check(tilted(graph(700, 3, 1, 99))); }

TEST_P(ShortestPaths, ABigRingThatNeedsBlocksOfBlocks) {
  // Vertex v is the (7 v mod n)-th on the ring, so paths hop between blocks.
  constexpr Index n = 1103;
  const auto steps = [](Index entry) { return (entry % n - entry / n + n) * 7 % n; };
  const Array weights = tabulated(type, {n, n}, [&](Index entry) { return steps(entry) == 1 ? 1 : infinity; });
  for (const Plan& plan : {Plan{}, {.strategy = Strategy::tiled}}) {
    const Placed distances = output({n, n});
    call::shortest_paths(session, input(weights), distances, {}, plan);
    EXPECT_TRUE(matches(distances.read(), exactly(tabulated(type, {n, n}, steps).values))) << to_string(plan);
  }
}

RUN_SUITE_ON(ShortestPaths, targets(floating_types));

}  // namespace
}  // namespace suite
