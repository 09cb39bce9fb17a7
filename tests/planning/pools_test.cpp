// The CPU's planners on pools far larger than a test machine has: whatever orders a sum must not depend on the pool.
#include <cmath>
#include <future>
#include <random>
#include <tuple>
#include <vector>

#include <gtest/gtest.h>
#include <gridstride/plan/pairs_plan.hpp>

namespace suite {
namespace {

namespace detail = gridstride::detail;
using gridstride::Device;
using gridstride::Index;
using gridstride::Plan;

constexpr int shapes = 400;

class Dice {
 public:
  Index extent(double most) { return std::llround(std::pow(most, std::uniform_real_distribution<>()(engine_))); }
  bool coin() { return engine_() % 2 == 0; }

  detail::PairsShape pairs() {
    return {.rows = extent(2e4),
            .columns = extent(2e4),
            .depth = extent(5e3),
            .element_bytes = coin() ? 4 : 8,
            .instructions = coin() ? 1 : 2,
            .a_column_major = coin(),
            .b_column_major = coin(),
            .reduces = coin()};
  }

 private:
  std::mt19937 engine_{1};  // NOLINT(bugprone-random-generator-seed): failures must repeat.
};

template <class Planner>
auto on_pool(int threads, const Planner& planner) {
  const Device device{.name = "CPU", .multiprocessors = threads, .max_threads = threads};
  const Plan open;
  return planner(detail::Request{"test", device, open});
}

template <class Planner>
void expect_same_on_all_pools(const Planner& order_of) {
  for (const int threads : {2, 3, 16, 48, 192}) EXPECT_EQ(on_pool(threads, order_of), on_pool(1, order_of)) << threads;
}

std::pair<Plan, detail::PairsTiling> tiles_of(const detail::Request& request, const detail::PairsShape& shape) {
  Plan plan{.strategy = detail::tile_strategy(request, shape)};
  const detail::PairsTiling tiling = detail::plan_tiled(request, shape, {192, 512, 12, 32, 256, 1, false}, plan);
  return {plan, tiling};
}

TEST(AnyPool, CutsAStreamsSumAlike) {
  Dice dice;
  for (int i = 0; i < shapes; ++i) {
    const detail::StreamShape shape{dice.extent(1e3), dice.extent(1e6), 16, dice.coin(), true, 1, 0.1};
    SCOPED_TRACE(testing::Message() << shape.lines << " x " << shape.length);
    expect_same_on_all_pools([&](const detail::Request& request) { return detail::plan_stream(request, shape); });
  }
}

TEST(AnyPool, CoversAHugeMapWithAPlanThatItWouldAccept) {
  for (const int threads : {1, 2, 16}) {
    for (const Index count : {Index{65537}, Index{1} << 31, Index{1} << 32, Index{1} << 40}) {
      for (const auto& [lines, length] : {std::pair(Index{1}, count), std::pair(count, Index{2})}) {
        SCOPED_TRACE(testing::Message() << lines << " x " << length << " on " << threads);
        const detail::StreamShape shape{lines, length, 1, false, false, 1, 5};
        on_pool(threads, [&](const detail::Request& request) {
          const Plan plan = detail::plan_stream(request, shape);
          ASSERT_GT(plan.tile_rows, 0);
          ASSERT_GT(plan.tile_columns, 0);
          EXPECT_GE(plan.tile_columns * plan.splits, shape.length);
          EXPECT_EQ(detail::plan_stream({"replay", request.device, plan}, shape), plan);
        });
      }
    }
  }
}

TEST(AnyPool, CutsRowsAlike) {
  Dice dice;
  for (int i = 0; i < shapes; ++i) {
    const detail::RowsShape shape{dice.extent(1e5), dice.extent(1e5), 4, 16, 1024, 8, dice.coin(), false, false, 0.3};
    SCOPED_TRACE(testing::Message() << shape.rows << " x " << shape.columns);
    expect_same_on_all_pools([&](const detail::Request& request) {
      const Plan plan = detail::plan_rows(request, shape);
      return std::tuple(plan.strategy, plan.lanes, plan.tile_columns, plan.splits);
    });
  }
}

TEST(AnyPool, CutsTheInnerDimensionAndAFoldsColumnsAlike) {
  Dice dice;
  for (int i = 0; i < shapes; ++i) {
    const detail::PairsShape shape = dice.pairs();
    SCOPED_TRACE(testing::Message() << shape.rows << " x " << shape.columns << " x " << shape.depth);
    expect_same_on_all_pools([&](const detail::Request& request) {
      const detail::PairsTiling tiling = tiles_of(request, shape).second;
      const Index folded_columns = shape.reduces ? std::min<Index>(tiling.columns, shape.columns) : 0;
      return std::tuple(tiling.depth, tiling.split_steps, folded_columns, tiling.groups);
    });
  }
}

// A thread remembers its latest plans, and a new thread has none.
TEST(AnyPool, PlansAlikeWhateverCameBefore) {
  Dice dice;
  std::vector<detail::PairsShape> seen;
  for (int i = 0; i < shapes; ++i) {
    seen.push_back(dice.pairs());
    const detail::PairsShape shape = seen[seen.size() - std::size_t(dice.extent(double(seen.size())))];
    const int threads = dice.coin() ? 2 : 16;
    const auto plan = [&] {
      return on_pool(threads, [&](const detail::Request& request) { return tiles_of(request, shape).first; });
    };
    EXPECT_EQ(plan(), std::async(std::launch::async, plan).get());
  }
}

}  // namespace
}  // namespace suite
