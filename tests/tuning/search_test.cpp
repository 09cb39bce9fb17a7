// The search, on kernels whose times are made up, so that the right answer is known.
#include <gridstride/plan/search.hpp>

#include <cmath>
#include <map>

#include "refusal.hpp"

namespace gridstride {
namespace {

struct MadeUpKernel {
  std::function<double(const Plan&)> ms;
  std::function<bool(const Plan&)> writes_output = [](const Plan&) { return true; };
  bool output_is_right = false;
  int checks = 0;
  Plan latest = {};
  std::map<int, int> runs = {};  // By the number of threads.

  TimeCalls timer() {
    return [this](const Plan& plan, int calls) {
      const double time = ms(plan) * calls;
      latest = plan;
      runs[plan.threads] += calls;
      output_is_right |= writes_output(plan);
      return time;
    };
  }

  Verifier verifier() {
    return {[this] { output_is_right = false; }, [this] { return ++checks > 0 && output_is_right; }};
  }

  TuneResult search(const TuneOptions& options = {}) {
    return search_plans(timer(), {plans_in({.threads = {32, 64, 128, 256}})}, verifier(), options);
  }
};

MadeUpKernel with_times(const std::map<int, double>& by_threads) {
  return {[=](const Plan& plan) { return by_threads.at(plan.threads); }};
}

TEST(Search, FindsTheFastestAndReportsProgress) {
  MadeUpKernel kernel = with_times({{0, 1}, {32, 2}, {64, 0.8}, {128, 0.6}, {256, 0.9}});
  std::vector<std::size_t> done;
  const TuneResult result = kernel.search({.progress = [&](const TuneProgress& now) { done.push_back(now.done); }});
  EXPECT_EQ(result.entry({}), (TunedPlan{{}, {.threads = 128}, 1, 0.6}));
  EXPECT_THAT(done, testing::ElementsAre(2, 3, 4, 5));
  EXPECT_GE(kernel.checks, 5);
}

TEST(Search, KeepsTheDefaultAgainstASmallGain) {
  MadeUpKernel kernel = with_times({{0, 1}, {32, 1}, {64, 0.98}, {128, 1.1}, {256, 1}});
  EXPECT_FALSE(kernel.search().improved());
  EXPECT_EQ(kernel.search({.least_gain = 0.01}).best().plan.threads, 64);
}

TEST(Search, KeepsTheDefaultAgainstAGainWithinTheNoise) {
  std::map<int, int> turns;
  MadeUpKernel kernel{
      [&](const Plan& plan) { return (plan.threads == 64 ? 0.85 : 1.0) * (0.7 + 0.3 * (turns[plan.threads]++ % 3)); }};
  const TuneResult result = kernel.search();
  EXPECT_FALSE(result.improved());
  EXPECT_DOUBLE_EQ(result.closest_ms, 0.85);
}

TEST(Search, NeverChoosesAPlanThatLeavesTheOutputUnwritten) {
  for (const bool verify_all : {true, false}) {
    for (const double cheat : {0.01, 0.7}) {
      MadeUpKernel kernel = with_times({{0, 1}, {32, cheat}, {64, 0.8}, {128, 1}, {256, 1}});
      kernel.writes_output = [](const Plan& plan) { return plan.threads != 32; };
      const TuneResult result = kernel.search({.verify_all = verify_all});
      EXPECT_EQ(result.best().plan.threads, 64);
      EXPECT_EQ(result.candidates[1].status, Candidate::Status::wrong);
    }
  }
}

TEST(Search, PassesOverRefusalsAndSpendsLittleOnSlowPlans) {
  MadeUpKernel kernel{[](const Plan& plan) {
    if (plan.threads == 256) throw std::runtime_error("too many threads");
    return plan.threads == 32 ? 1 : 0.01;
  }};
  const TuneResult result = kernel.search({.verify_all = false});
  EXPECT_EQ(result.candidates.back().status, Candidate::Status::refused);
  EXPECT_EQ(result.candidates.back().reason, "too many threads");
  EXPECT_LE(kernel.runs[32], 3);
  EXPECT_EQ(kernel.checks, 1);
}

TEST(Search, RefusesAWrongDefaultAndBadOptions) {
  MadeUpKernel kernel{[](const Plan&) { return 1; }, [](const Plan&) { return false; }};
  EXPECT_THAT([&] { kernel.search(); }, refuses_with("the default plan gives a wrong result"));
  EXPECT_THAT([&] { kernel.search({.rounds = 0}); }, refuses_with("rounds is 0"));
  EXPECT_THAT([&] { search_plans(kernel.timer(), {}, {}); }, refuses_with("no check"));
}

TEST(Search, ClimbsToAGpuPlanThatCarriesOver) {
  const Device gpu{"GPU", true, 100, 32, 1024, 2048, 0, 90};
  const auto complete = [](Plan plan) {
    if (plan.variant == Variant::automatic) plan.variant = Variant::native;
    if (plan.strategy == Strategy::automatic) plan.strategy = Strategy::along;
    if (plan.threads == 0) plan.threads = 256;
    if (plan.lanes == 0) plan.lanes = 32;
    if (plan.blocks == 0) plan.blocks = 12345;
    return plan;
  };
  MadeUpKernel kernel{[&](const Plan& requested) {
    const Plan plan = complete(requested);
    return 1 + (plan.strategy == Strategy::across ? 0 : 0.3) + (plan.variant == Variant::native ? 0 : 0.1) +
           0.2 * std::abs(std::log2(plan.threads / 128.0)) + 0.2 * std::abs(std::log2(plan.lanes / 2.0));
  }};
  const auto last_call = [&] {
    return CallRecord{{}, complete(kernel.latest), false, gpu, {.kind = detail::Signature::Kind::rows}};
  };
  EXPECT_EQ(search_call_plans(kernel.timer(), last_call, kernel.verifier()).entry().plan,
            (Plan{.variant = Variant::native, .strategy = Strategy::across, .threads = 128, .lanes = 2}));
}

}  // namespace
}  // namespace gridstride
