// Every call as an application sees it: through Kokkos Tools, from two threads, and with the workspace in its own
// hands.
#include <future>
#include <list>

#include "calls/gram_calls.hpp"
#include "sample_fixture.hpp"
#include "support/application.hpp"

namespace suite {
namespace {

using InApplication = SampleTest;
const std::vector<std::string> nothing;
constexpr std::size_t granule = 256;

TEST_P(InApplication, NeitherFencesNorAllocatesNorPrintsOnceWarm) {
  ASSERT_FALSE(fences_and_allocations_of([&] { session.allocate(std::size_t{1} << 27U); }).empty());
  std::list<Problem> problems;
  for_each_call([&](const Sample& sample, const std::vector<Array>& values) {
    const Problem& problem = problems.emplace_back(session, sample, values);
    testing::internal::CaptureStdout();
    testing::internal::CaptureStderr();
    EXPECT_NO_THROW(problem.run());
    EXPECT_EQ(testing::internal::GetCapturedStdout() + testing::internal::GetCapturedStderr(), "");
    EXPECT_EQ(fences_and_allocations_of([&] { problem.run(); }), nothing);
  });
  const std::size_t workspace = session.workspace_bytes();
  const auto run_all = [&] {
    for (const Problem& problem : problems) problem.run();
  };
  EXPECT_EQ(fences_and_allocations_of(run_all), nothing) << "when the calls take turns";
  EXPECT_EQ(session.workspace_bytes(), workspace);
}

TEST_P(InApplication, LabelsItsKernels) {
  for_each_call([&](const Sample& sample, const std::vector<Array>& values) {
    const Problem problem(session, sample, values);
    const std::vector<std::string> labels = kernels_launched_by([&] { problem.run(); });
    EXPECT_FALSE(labels.empty());
    for (const std::string& label : labels) EXPECT_TRUE(label.starts_with("gridstride::")) << label;
  });
}

TEST_P(InApplication, MomentsKeepTheSamePromises) {
  const Placed rows = input(random({301, 7}));
  const Placed mean = output(Shape{7});
  const Placed square = output({7, 7});
  const call::Moments first(session, 7);
  const call::Moments second(session, 7);
  const auto calls = [&] {
    first.add(rows);
    second.merge(first);
    second.read(Statistic::mean, mean);
    for (const auto statistic : {Statistic::scatter, Statistic::covariance, Statistic::correlation})
      second.read(statistic, square);
  };
  EXPECT_GT(workspace_for(session, calls), 0U);
  EXPECT_EQ(first.count() + second.count(), 0);
  calls();
  EXPECT_EQ(fences_and_allocations_of(calls), nothing);
  for (const std::string& label : kernels_launched_by(calls)) EXPECT_TRUE(label.starts_with("gridstride::")) << label;
}

TEST_P(InApplication, TwoColdContextsWorkAtOnce) {
  const Session first(session.backend(), {.is_private = true});
  const Session second(session.backend(), {.is_private = true});
  struct Case {
    std::string call;
    Problem problem;
    std::vector<Bytes> expected;
  };
  std::list<Case> cases[2];
  for_each_call([&](const Sample& sample, const std::vector<Array>& /*values*/) {
    for (const int side : {0, 1}) {
      const std::vector<Array> values = draw(sample);
      const Problem alone(session, sample, values);
      alone.run();
      cases[side].push_back({sample.call, Problem(side == 0 ? first : second, sample, values), alone.contents()});
    }
  });
  const auto run_all = [](const std::list<Case>& some) {
    for (const Case& one : some) one.problem.run();
  };
  std::future<void> other = std::async(std::launch::async, run_all, std::cref(cases[1]));
  run_all(cases[0]);
  other.get();
  for (const auto& some : cases) {
    for (const Case& one : some) EXPECT_TRUE(one.problem.contents() == one.expected) << one.call;
  }
}

TEST_P(InApplication, AskingForTheWorkspaceRunsNothing) {
  for_each_call([&](const Sample& sample, const std::vector<Array>& values) {
    const Problem problem(session, sample, values);
    const auto ask = [&] { workspace_for(session, [&] { problem.run(); }); };
    EXPECT_EQ(fences_and_allocations_of(ask), nothing);
    EXPECT_EQ(kernels_launched_by(ask), nothing);
    EXPECT_TRUE(problem.unchanged());
  });
  EXPECT_EQ(session.workspace_bytes(), 0U);
}

TEST_P(InApplication, AReservedWorkspaceNeverGrows) {
  std::list<Problem> problems;
  for_each_call(
      [&](const Sample& sample, const std::vector<Array>& values) { problems.emplace_back(session, sample, values); });
  const auto run_all = [&] {
    for (const Problem& problem : problems) problem.run();
  };
  const std::size_t bytes = workspace_for(session, run_all);
  reserve_workspace(session, bytes);
  EXPECT_EQ(std::ranges::count(fences_and_allocations_of(run_all), "gridstride::workspace"), 0);
  EXPECT_EQ(session.workspace_bytes(), bytes);
  release_workspace(session);
  EXPECT_EQ(session.workspace_bytes(), 0U);
}

TEST_P(InApplication, ASuppliedWorkspaceOfTheStatedSizeIsEnoughAndASmallerOneIsRefused) {
  const Session frugal(session.backend());
  for_each_call([&](const Sample& sample, const std::vector<Array>& values) {
    const Problem problem(frugal, sample, values);
    const std::size_t bytes = workspace_for(frugal, [&] { problem.run(); });
    const auto memory = frugal.allocate(bytes + granule);
    // NaN in every float, and -1 in every integer.
    const Bytes dirt(bytes + granule, 0xFF);
    frugal.transfer(memory.get(), dirt.data(), dirt.size());
    if (bytes > 0) {
      use_workspace(frugal, memory.get(), bytes - 1);
      EXPECT_TRUE(refuses([&] { problem.run(); }, {sample.call, "out of memory", std::to_string(bytes)}));
      EXPECT_TRUE(problem.unchanged());
    }
    use_workspace(frugal, memory.get(), bytes);
    EXPECT_NO_THROW(problem.run());
    const Problem usual(session, sample, values);
    usual.run();
    EXPECT_TRUE(problem.contents() == usual.contents());
    Bytes beyond(granule);
    frugal.transfer(beyond.data(), memory.get() + bytes, granule);
    EXPECT_EQ(beyond, Bytes(granule, 0xFF));
  });
}

TEST_P(InApplication, SurvivesExhaustedMemory) {
  const Placed ones = input(constant({70'001}, 1));
  EXPECT_TRUE(refuses([&] { reserve_workspace(session, std::size_t{1} << 57U); },
                      {"reserve_workspace", "out of memory", "144115188075855872"}));
  EXPECT_EQ(call::reduce(session, ones, Reduction::sum).value, 70'001);
}

RUN_SUITE_ON(InApplication, targets(floating_types));

}  // namespace
}  // namespace suite
