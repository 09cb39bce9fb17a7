#include <gridstride/plan/geometry.hpp>

#include <algorithm>
#include <limits>

#include "refusal.hpp"

namespace gridstride {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

std::vector<std::string> names_of_broken(const Launch& launch, int architecture) {
  std::vector<std::string> names;
  for (const BrokenLimit& broken : broken_limits(launch, architecture_limits(architecture)))
    names.push_back(broken.limit);
  return names;
}

template <class F>
void for_each_place(const Dim3& size, F f) {
  for (Index i = 0; i < size.x * size.y * size.z; ++i) f(Dim3{i % size.x, i / size.x % size.y, i / size.x / size.y});
}

void expect_legal(const Geometry& geometry, const LaunchLimits& limits) {
  for (const auto axis : {&Dim3::x, &Dim3::y, &Dim3::z}) {
    EXPECT_GE(std::min(geometry.grid.*axis, geometry.block.*axis), 1);
    EXPECT_LE(geometry.grid.*axis, limits.grid.*axis);
    EXPECT_LE(geometry.block.*axis, limits.block.*axis);
  }
  EXPECT_LE(geometry.block.x * geometry.block.y * geometry.block.z, limits.threads_per_block);
}

// Plays every thread of the launch.
void expect_exact_cover(const Geometry& geometry) {
  const Dim3& extent = geometry.extent;
  std::vector<int> visits(extent.x * extent.y * extent.z);
  Index strays = 0;
  for_each_place(geometry.grid, [&](const Dim3& block) {
    for_each_place(geometry.block, [&](const Dim3& thread) {
      geometry.for_each_index(block, thread, [&](Index x, Index y, Index z) {
        const bool inside = x < extent.x && y < extent.y && z < extent.z;
        inside ? ++visits.at((z * extent.y + y) * extent.x + x) : ++strays;
      });
    });
  });
  EXPECT_EQ(strays, 0);
  EXPECT_EQ(std::ranges::count(visits, 1), std::ssize(visits));
}

TEST(Geometry, CoversEachIndexOnceOnAnyLimits) {
  const LaunchLimits tiny{.warp = 4, .threads_per_block = 24, .block = {8, 3, 2}, .grid = {3, 2, 1}};
  const std::vector<Dim3> extents{{1},      {31},        {257},       {10007},      {33, 65}, {1, 1000}, {3, 700},
                                  {700, 3}, {1, 1, 300}, {5, 7, 129}, {40, 17, 11}, {0},      {9, 0, 9}};
  for (const LaunchLimits& limits : {tiny, architecture_limits(13), architecture_limits(20), architecture_limits(90)}) {
    for (const Dim3& extent : extents) {
      for (const int threads : {0, 1, 24, limits.threads_per_block}) {
        SCOPED_TRACE(to_string(extent) + " by " + std::to_string(threads));
        const Geometry geometry = plan_geometry(extent, limits, threads);
        expect_legal(geometry, limits);
        expect_exact_cover(geometry);
        EXPECT_LE(geometry.block.x * geometry.block.y * geometry.block.z, threads > 0 ? threads : 256);
      }
    }
  }
}

TEST(Geometry, StridesOnlyPastTheGridLimit) {
  const LaunchLimits old = architecture_limits(13);
  EXPECT_EQ(plan_geometry({Index{65535} * 512}, old, 512).grid, Dim3{65535});
  EXPECT_EQ(plan_geometry({Index{65535} * 512}, old, 512).passes(), Dim3{});
  EXPECT_EQ(plan_geometry({Index{65535} * 512 + 1}, old, 512).grid, Dim3{32768});
  EXPECT_EQ(plan_geometry({Index{65535} * 512 + 1}, old, 512).passes(), Dim3{2});
  for (const Dim3& extent : {Dim3{140001}, Dim3{1, 140001}, Dim3{1, 1, 140001}}) {
    const Geometry geometry = plan_grid(extent, {}, old);
    expect_legal(geometry, old);
    expect_exact_cover(geometry);
  }
}

TEST(Geometry, ReachesTheEndOfHugeExtents) {
  const LaunchLimits limits = architecture_limits(90);
  const Index size = (Index{1} << 41) + 5;
  const Geometry geometry = plan_geometry({size}, limits);
  expect_legal(geometry, limits);
  const Index owner = (size - 1) % (geometry.grid.x * geometry.block.x);
  Index last = 0;
  geometry.for_each_index(Dim3{owner / geometry.block.x, 0, 0}, Dim3{owner % geometry.block.x, 0, 0},
                          [&](Index x, Index, Index) { last = x; });
  EXPECT_EQ(last, size - 1);
  expect_legal(plan_geometry({Index{1} << 61, Index{1} << 61, Index{1} << 61}, limits), limits);
}

TEST(Geometry, ShapesBlocksToTheExtent) {
  const LaunchLimits limits = architecture_limits(90);
  EXPECT_EQ(plan_geometry({1000000}, limits).block, Dim3{256});
  EXPECT_EQ(plan_geometry({1920, 1080}, limits).block, (Dim3{32, 8}));
  EXPECT_EQ(plan_geometry({1920, 2}, limits).block, (Dim3{128, 2}));
  EXPECT_EQ(plan_geometry({3, 100000}, limits).block, (Dim3{4, 64}));
}

TEST(Geometry, RefusesBadRequests) {
  const LaunchLimits old = architecture_limits(13);
  EXPECT_THAT([&] { plan_geometry({5, -1}, old); }, is_refused_with("5 x -1 x 1"));
  EXPECT_THAT([&] { plan_geometry({std::numeric_limits<Index>::max()}, old); }, is_refused_with("2^61"));
  EXPECT_THAT([&] { plan_geometry({5}, old, 1024); }, is_refused_with("from 1 to 512"));
  EXPECT_THAT([&] { plan_grid({5}, {32, 32}, old); }, is_refused_with("threads_per_block is 1024"));
  EXPECT_THAT([&] { plan_geometry({5}, {.grid = {0}}); }, is_refused_with("grid_x"));
}

TEST(LaunchCheck, ABlockCanFitEachDimensionButNotTheirProduct) {
  for (const int architecture : {13, 90}) {
    EXPECT_THAT(names_of_broken({.block = {512, 512, 64}}, architecture), ElementsAre("threads_per_block"));
  }
  EXPECT_THAT(
      [] {
        check_launch({.block = {512, 512, 64}}, architecture_limits(13));
      },
      is_refused_with("threads_per_block is 16777216 (512 x 512 x 64) but must be at most 512"));
}

TEST(LaunchCheck, NamesEachLimitJustPastIt) {
  EXPECT_THAT(names_of_broken({{2147483647, 65535, 65535}, {16, 1, 64}, 232448, 64}, 90), IsEmpty());
  EXPECT_THAT(names_of_broken({.block = {1, 1, 65}}, 90), ElementsAre("block_z"));
  EXPECT_THAT(names_of_broken({.block = {1, 1025}}, 90), ElementsAre("block_y", "threads_per_block"));
  EXPECT_THAT(names_of_broken({.grid = {2147483648, 65536, 65536}}, 90), ElementsAre("grid_x", "grid_y", "grid_z"));
  EXPECT_THAT(names_of_broken({.grid = {65536}}, 20), ElementsAre("grid_x"));
  EXPECT_THAT(names_of_broken({.grid = {1, 1, 2}}, 13), ElementsAre("grid_z"));
  EXPECT_THAT(names_of_broken({.shared_bytes = 232449}, 90), ElementsAre("shared_per_block"));
  EXPECT_THAT(names_of_broken({.registers = 256}, 90), ElementsAre("registers_per_thread"));
  EXPECT_THAT(names_of_broken({.block = {1024}, .registers = 65}, 90), ElementsAre("registers_per_block"));
  // 288 x 200 is under 65,536, but nine warps are allotted as twelve.
  EXPECT_THAT(names_of_broken({.block = {288}, .registers = 200}, 90), ElementsAre("registers_per_block"));
  EXPECT_THAT(names_of_broken({.grid = {0}, .block = {-1, -1}}, 90), ElementsAre("block_x", "block_y", "grid_x"));
  const Index big = Index{1} << 32;
  EXPECT_THAT(names_of_broken({.block = {big, big}}, 90), ElementsAre("block_x", "block_y", "threads_per_block"));
}

TEST(Architecture, ReadsTheUsualSpellings) {
  for (const char* name : {"sm_90", "sm_90a", "compute_90", "90", "9.0"}) EXPECT_EQ(parse_architecture(name), 90);
  EXPECT_EQ(parse_architecture("sm_100f"), 100);
  for (const char* name : {"", "sm_", "hopper", "sm_-90", "sm_90x", "sm_99999999999"}) {
    EXPECT_THAT([&] { parse_architecture(name); }, is_refused_with("such as sm_90"));
  }
  EXPECT_THAT([] { architecture_limits(91); }, is_refused_with("sm_89, sm_90, sm_100"));
}

}  // namespace
}  // namespace gridstride
