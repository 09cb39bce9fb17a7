#include "property/rapidcheck.hpp"

#include <cstdlib>
#include <sstream>

#include <gtest/gtest-spi.h>
#include <gtest/gtest.h>
#include <rapidcheck.h>
#include <rapidcheck/detail/TestListenerAdapter.h>

namespace suite {
namespace {

// RC_PARAMS replaces these, and so brings a new seed on each run unless it names one.
const rc::detail::Configuration usual{.testParams = {.seed = 1, .maxSuccess = 50}, .reproduce = {}};

void run_once(const std::function<void()>& test) {
  testing::TestPartResultArray failures;
  {
    const testing::ScopedFakeTestPartResultReporter collector(&failures);
    test();
  }
  if (failures.size() > 0) RC_FAIL(failures.GetTestPartResult(0).message());
}

}  // namespace

void for_all_draws(const std::function<void()>& test) {
  const testing::TestInfo& info = *testing::UnitTest::GetInstance()->current_test_info();
  const std::string name = std::string(info.test_suite_name()) + "." + info.name();
  const rc::detail::Configuration& chosen = std::getenv("RC_PARAMS") == nullptr ? usual : rc::detail::configuration();
  rc::detail::TestParams settings = chosen.testParams;
  // Each backend and type meets other problems.
  settings.seed ^= std::hash<std::string>{}(name);

  rc::detail::TestListenerAdapter silent;
  const rc::detail::TestResult result = rc::detail::checkTestable(
      [&] { run_once(test); }, rc::detail::TestMetadata{name, name}, settings, silent, chosen.reproduce);
  if (result.is<rc::detail::SuccessResult>()) return;
  std::ostringstream report;
  rc::detail::printResultMessage(result, report);
  ADD_FAILURE() << report.str();
}

Index draw::between(Index low, Index high) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(low, high + 1));
}

}  // namespace suite
