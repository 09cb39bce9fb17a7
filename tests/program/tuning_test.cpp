#include <nlohmann/json.hpp>

#include "program_test.hpp"
#include "tuning/results.hpp"

namespace gridstride::program {
namespace {

using nlohmann::json;
using testing::ElementsAre;
using testing::HasSubstr;

class Tuning : public ProgramTest {
 protected:
  json json_of(const std::string& line) const {
    const Outcome outcome = shell("gridstride " + line + " --backend openmp --json -");
    EXPECT_EQ(outcome.status, 0) << line << '\n' << outcome.err;
    return json::parse(outcome.out);
  }

  static std::vector<json> column(const json& rows, const std::string& pointer) {
    std::vector<json> values;
    for (const json& row : rows) values.push_back(row.value(json::json_pointer(pointer), json()));
    return values;
  }
};

TEST_F(Tuning, ASweepRunsEachValueAndShowsRefusals) {
  const json points = json_of("sweep copy --knob blocks --shape 500000 --values 1,3 --plan items=64")["points"];
  EXPECT_THAT(column(points, "/value"), ElementsAre("default", "1", "3"));
  EXPECT_THAT(column(points, "/plan/blocks"), ElementsAre(489, 1, 3));
  EXPECT_THAT(column(points, "/median_ms"), testing::Each(testing::Gt(0)));
  EXPECT_THAT(column(json_of("sweep row-distance --knob strategy --shape 9000x37")["points"], "/status"),
              ElementsAre("ok", "ok", "ok", "refused"));
  EXPECT_EQ(json_of("sweep gemm --knob tile --shape 300 --values 64x128")["points"][1]["plan"]["tile_columns"], 128);
}

TEST_F(Tuning, SweepsStridesAndSizes) {
  EXPECT_THAT(column(json_of("sweep add --knob stride --shape 300001 --values 5,1")["points"], "/status"),
              ElementsAre("ok", "ok"));
  const json sizes = json_of("sweep row-distance --knob size --shape Nx8 --values 20000,50000");
  EXPECT_EQ(sizes["case"], "row-distance/f32/Nx8");
  EXPECT_THAT(column(sizes["points"], "/bytes"), ElementsAre(20000 * 17 * 4, 50000 * 17 * 4));
  EXPECT_THAT(output_of("gridstride sweep dot --knob items --shape 500000 --values 64 --backend openmp"),
              HasSubstr("|" + std::string(50, '#') + " "));
}

TEST(Crossover, IsWhereTheLeadIsTakenForGood) {
  const auto crossover = [](const std::vector<double>& gpu_ms) {
    std::vector<Point> points;
    for (std::size_t i = 0; i < gpu_ms.size(); ++i) {
      points.push_back({.series = "cpu", .value = std::to_string(i), .timing = Timing{1}});
      points.push_back({.series = "gpu", .value = std::to_string(i), .timing = Timing{gpu_ms[i]}});
    }
    return find_crossover(points, "gpu", "cpu").size;
  };
  EXPECT_EQ(crossover({3, 0.9, 2, 0.5, 0.1}), "3");
  EXPECT_EQ(crossover({0.5, 2}), std::nullopt);
}

TEST_F(Tuning, TunedPlansAreMergedAndThenUsed) {
  json_of("tune dot --shape 1000");
  const Outcome outcome = shell("gridstride tune copy --shape 500000 --backend openmp");
  EXPECT_THAT(outcome.err, HasSubstr("[1/1] copy/f32/500000 on openmp"));
  json file = json::parse(read("gridstride-plans.json"));
  ASSERT_THAT(column(file["plans"], "/operation"), ElementsAre("copy Copy", "dot Dot"));

  file["plans"][0]["plan"] = {{"blocks", 7}};
  write("edited.json", file.dump());
  const json row = json_of("compare copy --shape 510000 --plans edited.json")["results"][0];
  EXPECT_EQ(row["plan"]["blocks"], 7);
  EXPECT_EQ(row["requested_plan"], "tuned");
  write("a.csv", "1,2\n");
  EXPECT_EQ(output_of("gridstride run copy a.csv --backend openmp --plans edited.json"), "1,2\n");

  for (json& entry : file["plans"]) entry["device"] = "Another GPU";
  write("foreign.json", file.dump());
  expect_refusal("gridstride run copy a.csv --plans foreign.json", "tuned on \"Another GPU\"");
  expect_refusal("gridstride compare copy a.csv --plans foreign.json", "tuned on \"Another GPU\"");
}

TEST_F(Tuning, WrongResultsAreReportedAndNeverSaved) {
  const Outcome tuned = shell("gridstride_faulty_program tune copy --shape 100000 --backend openmp");
  EXPECT_EQ(tuned.status, 1);
  EXPECT_THAT(tuned.out, HasSubstr("WRONG with portable strategy=lines,items="));
  EXPECT_FALSE(json::parse(read("gridstride-plans.json"))["plans"][0]["plan"].contains("items"));
  const Outcome swept =
      shell("gridstride_faulty_program sweep copy --knob items --shape 1000 --backend openmp --values 1");
  EXPECT_EQ(swept.status, 1);
  EXPECT_THAT(swept.out, HasSubstr("wrong: the result is outside the tolerance"));
}

TEST_F(Tuning, RandomShapesFollowTheSeedAndComeWorstFirst) {
  const json survey = json_of("tune reduce --random 3 --seed 5");
  const std::vector<json> ratios = column(survey["results"], "/ratio");
  ASSERT_EQ(ratios.size(), 3U);
  EXPECT_TRUE(std::is_sorted(ratios.rbegin(), ratios.rend()));
  EXPECT_EQ(survey["within_10_percent"], std::ranges::count_if(ratios, [](const json& ratio) { return ratio <= 1.1; }));
  const auto same_cases = testing::UnorderedElementsAreArray(column(survey["results"], "/case"));
  EXPECT_THAT(column(json_of("tune reduce --random 3 --seed 5")["results"], "/case"), same_cases);
  EXPECT_THAT(column(json_of("tune reduce --random 3 --seed 6")["results"], "/case"), testing::Not(same_cases));
  EXPECT_FALSE(exists("gridstride-plans.json"));
}

TEST_F(Tuning, BadUsageIsRefusedAndTouchesNothing) {
  write("notes.json", "my notes");
  expect_refusal("gridstride tune copy --shape 10 --plans notes.json", "notes.json: the JSON is damaged");
  EXPECT_EQ(read("notes.json"), "my notes");
  expect_refusal("gridstride tune copy --shape 10 --plans p.json --json ./p.json", "would overwrite the plans");
  expect_refusal("gridstride tune --random 0", "at least one shape");
  expect_refusal("gridstride tune copy --random 2 --shape 10", "--random does not go with");
  expect_refusal("gridstride sweep copy --knob colour", "the choices are blocks, threads");
  expect_refusal("gridstride sweep copy --knob tile --shape 10", "has no tile");
  expect_refusal("gridstride sweep copy --knob size --shape 10", "needs an N");
  expect_refusal("gridstride sweep copy --knob stride --values 0", "at least 1");
  expect_refusal("gridstride sweep copy --knob stride --shape 100000000 --values 65536", "of memory");
}

}  // namespace
}  // namespace gridstride::program
