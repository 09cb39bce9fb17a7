#include <set>

#include "compare_test.hpp"
#include "tuning/survey.hpp"

namespace gridstride::program {
namespace {

using testing::Contains;
using testing::HasSubstr;

class Survey : public CompareCommand {};

TEST_F(Survey, VerifiesEveryOperationOnAwkwardShapes) {
  const json report = expect_verified("--suite survey --random 60 --size 100000 --seed 3");
  const std::vector<json> rows = rows_of(report, "openmp");
  ASSERT_EQ(rows.size(), 60U);
  EXPECT_EQ(rows_of(report, "launch-cpu").size(), 60U);
  const std::vector<std::string> operations = texts(report.at("cases").get<std::vector<json>>(), "operation");
  EXPECT_EQ(std::set(operations.begin(), operations.end()).size(), all_operations().size());
  EXPECT_THAT(texts(rows, "case"), Contains(HasSubstr("/subviews")));
  EXPECT_THAT(texts(rows, "case"), Contains(HasSubstr("row,column")));
}

TEST_F(Survey, FollowsTheSeed) {
  const auto names = [&](const std::string& seed) {
    return texts(rows_of(expect_verified("dot --suite survey --random 4 --size 50000 --seed " + seed), "openmp"),
                 "case");
  };
  EXPECT_EQ(names("1"), names("1"));
  EXPECT_NE(names("1"), names("2"));
}

TEST_F(Survey, BadUsageIsRefused) {
  expect_refusal("gridstride compare --seed 1", "only with --suite survey");
  expect_refusal("gridstride compare --suite survey --size 10", "at least 10000 bytes");
  expect_refusal("gridstride compare copy --suite survey --shape 10", "do not go with files or --shape");
}

CaseResult timed_case(const std::string& name, double bytes, double ours, double peer, double roofline) {
  const auto row = [](const char* backend, Role role, double ms) {
    return Row{.backend = backend, .role = role, .timing = Timing{.median_ms = ms}};
  };
  CaseResult result;
  result.name = name;
  result.bytes = bytes;
  result.rows = {row("openmp", Role::library, ours), row("blas", Role::peer, peer),
                 row("bandwidth-cpu", Role::limit, roofline), row("launch-cpu", Role::limit, 0.01)};
  return result;
}

TEST(SurveyVerdict, RanksByTheBetterOfPeerAndRooflineWithTheLaunchAsAFloor) {
  const std::string verdict =
      survey_verdict({timed_case("tiny", 100, 0.011, 0.0001, 0.00001), timed_case("near-the-roofline", 1e9, 15, 30, 10),
                      timed_case("behind-the-peer", 1e9, 30, 5, 10)});
  EXPECT_THAT(verdict, testing::ContainsRegex("6.00x +6.00x +30.0 +behind-the-peer\n"
                                              " +1.50x +0.500x +15.0 +near-the-roofline\n"
                                              " +1.10x +1.10x +0.0110 +tiny\n"));
  EXPECT_THAT(verdict, HasSubstr("2 of 3 with a peer"));
  EXPECT_THAT(verdict, HasSubstr("1 of 2 over 64 MB"));
  EXPECT_THAT(verdict, HasSubstr("1 of 1 under 10 kB"));
}

}  // namespace
}  // namespace gridstride::program
