#include <gridstride/plan/occupancy.hpp>

#include "refusal.hpp"

namespace gridstride {
namespace {

using testing::ElementsAre;

class OccupancyTest : public testing::Test {
 protected:
  void SetUp() override {
    if (!built_with_toolkit()) GTEST_SKIP() << "built without a CUDA toolkit";
  }

  const LaunchLimits hopper = architecture_limits(90);
};

// Worked out from NVIDIA's published limits and units of allocation.
TEST_F(OccupancyTest, MatchesWorkedExamples) {
  struct Example {
    int architecture, threads, registers, shared;
    int blocks, warps;
    double occupancy;
    std::vector<std::string> limited_by;
  };
  const std::vector<Example> examples{{90, 256, 32, 0, 8, 64, 1, {"warps", "registers"}},
                                      {90, 256, 33, 0, 6, 48, 0.75, {"registers"}},
                                      {90, 256, 64, 0, 4, 32, 0.5, {"registers"}},
                                      {90, 256, 255, 0, 1, 8, 0.125, {"registers"}},
                                      {90, 32, 16, 0, 32, 32, 0.5, {"blocks"}},
                                      {90, 100, 16, 0, 16, 64, 1, {"warps"}},
                                      {90, 128, 32, 49152, 4, 16, 0.25, {"shared_memory"}},
                                      {90, 128, 32, 232448, 1, 4, 0.0625, {"shared_memory"}},
                                      {75, 256, 32, 32768, 2, 16, 0.5, {"shared_memory"}},
                                      {75, 1024, 32, 0, 1, 32, 1, {"warps"}},
                                      {80, 128, 32, 40960, 4, 16, 0.25, {"shared_memory"}},
                                      {80, 128, 32, 40961, 3, 12, 0.1875, {"shared_memory"}},
                                      {86, 1024, 32, 0, 1, 32, 2.0 / 3, {"warps"}},
                                      {89, 32, 32, 0, 24, 24, 0.5, {"blocks"}},
                                      {120, 32, 32, 0, 24, 24, 0.5, {"blocks"}}};
  for (const Example& e : examples) {
    SCOPED_TRACE(testing::Message() << e.architecture << " " << e.threads << " " << e.registers << " " << e.shared);
    const Occupancy result = occupancy(architecture_limits(e.architecture), {e.registers}, e.threads, e.shared);
    EXPECT_EQ(result.active_blocks, e.blocks);
    EXPECT_EQ(result.active_warps, e.warps);
    EXPECT_DOUBLE_EQ(result.occupancy, e.occupancy);
    EXPECT_EQ(result.limited_by, e.limited_by);
  }
}

TEST_F(OccupancyTest, CountsStaticSharedMemoryAndBarriers) {
  EXPECT_EQ(occupancy(hopper, {.static_shared = 40000}, 128, 40000).active_blocks, 2);
  const Occupancy result = occupancy(hopper, {.barriers = 16}, 64);
  EXPECT_EQ(result.active_blocks, 4);
  EXPECT_THAT(result.limited_by, ElementsAre("barriers"));
}

TEST_F(OccupancyTest, EveryLegalLaunchHasABlockOnEveryArchitecture) {
  for (const int architecture : {75, 80, 86, 87, 88, 89, 90, 100, 103, 110, 120, 121}) {
    const LaunchLimits limits = architecture_limits(architecture);
    for (int threads = 32; threads <= 1024; threads += 32) {
      for (int registers = 8; registers <= 255; registers += 19) {
        const Index shared = limits.shared_per_block_opt_in;
        if (!broken_limits({{}, {threads}, shared, registers}, limits).empty()) continue;
        ASSERT_EQ(occupancy(limits, {registers}, threads, shared).active_blocks, 1) << architecture;
      }
    }
  }
}

TEST_F(OccupancyTest, FindsTheBestBlockSizes) {
  EXPECT_THAT(best_block_sizes(hopper, {32}), ElementsAre(64, 128, 256, 512, 1024));
  EXPECT_THAT(best_block_sizes(hopper, {.registers = 32, .max_threads = 200}), ElementsAre(64, 128));
  EXPECT_THAT(best_block_sizes(hopper, {.max_threads = 5}), ElementsAre(5));
  EXPECT_THAT(best_block_sizes(hopper, {128}, 200000), ElementsAre(512));
}

TEST_F(OccupancyTest, RefusesImpossibleLaunches) {
  EXPECT_THAT([&] { occupancy(hopper, {}, 0); }, is_refused_with("at least 1"));
  EXPECT_THAT([&] { occupancy(hopper, {}, 1025); }, is_refused_with("threads_per_block is 1025"));
  EXPECT_THAT([&] { occupancy(hopper, {128}, 1024); }, is_refused_with("registers_per_block is 131072"));
  EXPECT_THAT([&] { occupancy(hopper, {.static_shared = 1}, 32, 232448); }, is_refused_with("shared_per_block"));
  EXPECT_THAT([&] { occupancy(hopper, {.static_shared = 9}, 32, -1); }, is_refused_with("-1 dynamic"));
  EXPECT_THAT([&] { occupancy(hopper, {.max_threads = 128}, 256); }, is_refused_with("launch bound is 128"));
  EXPECT_THAT([&] { occupancy(architecture_limits(13), {}, 32); }, is_refused_with("does not know sm_13"));
}

TEST(OccupancyWithoutToolkit, SaysWhatIsMissing) {
  if (built_with_toolkit()) GTEST_SKIP() << "built with a CUDA toolkit";
  EXPECT_THAT([] { occupancy(architecture_limits(90), {}, 32); }, is_refused_with("no CUDA toolkit"));
}

}  // namespace
}  // namespace gridstride
