#include "report_test.hpp"

#include <regex>

#include "harness/operation.hpp"

namespace gridstride::program {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

constexpr const char* dot = "dot/f32/123456789";
constexpr const char* gemm = "gemm/f32/8192";

TEST_F(ReportCommand, PrintsWhatCompareAndSweepPrinted) {
  for (const std::string command :
       {"compare row-distance --shape 50x7 --plan default --plan strategy=tensor",
        "compare dot --shape 50 --sizes 16,64", "compare --suite survey --random 3 --size 10000",
        "sweep copy --knob items --shape 999"}) {
    const std::string table = output_of("gridstride " + command + " --json run.json");
    EXPECT_THAT(table, HasSubstr("openmp"));
    EXPECT_EQ(output_of("gridstride report run.json"), table);
    EXPECT_EQ(output_of("gridstride report - <run.json"), table);
  }
}

TEST_F(ReportCommand, OpensVersionOneWhole) {
  std::istringstream table(output_of("gridstride report h100.json"));
  EXPECT_THAT(table.str(), HasSubstr("GPU: NVIDIA H100 80GB HBM3\nKokkos 4.7.1"));
  const json results = saved("h100.json");
  std::string line;
  for (const json& row : results.at("results")) {
    if (row.at("role") == "limit" && row.at("is_binding_limit") == false) continue;
    const std::string start = "  " + row.at("backend").get<std::string>() + " ";
    while (std::getline(table, line) && !line.starts_with(start)) continue;
    if (line.find('%') == std::string::npos) std::getline(table, line);  // a long launch has a line to itself
    std::smatch time;
    ASSERT_TRUE(std::regex_search(line, time, std::regex(R"( ([0-9.]+) +[0-9.]+% )"))) << row;
    EXPECT_NEAR(std::stod(time[1]) / row.at("median_ms").get<double>(), 1, 1e-3) << line;
    if (row.at("role") != "limit") {
      EXPECT_THAT(line, testing::EndsWith(row.at("status")));
    }
  }
  EXPECT_THAT(table.str(), HasSubstr("lines "));

  const std::string sweep = output_of("gridstride report sweep.json");
  EXPECT_THAT(sweep, ContainsRegex("\n  2 +[0-9.]+ .* portable strategy=lines"));
  EXPECT_THAT(sweep, ContainsRegex("\n  4096 +refused: "));
}

TEST_F(ReportCommand, KeepsUpWithLaterKeysAndStrategies) {
  json results = saved("h100.json");
  results["weather"] = "fine";
  row_in(results, gemm, "cuda")["plan"]["strategy"] = "novel";
  write("later.json", results.dump());
  EXPECT_THAT(output_of("gridstride report later.json"), ContainsRegex("cuda +novel [0-9]+x"));
}

TEST_F(ReportCommand, MarksChangesBeyondTheNoiseOnly) {
  json today = saved("h100.json");
  scale_times(row_in(today, gemm, "cuda"), 1.5);
  scale_times(row_in(today, dot, "cuda-native"), 0.5);
  scale_times(row_in(today, dot, "cuda"), 1.04);
  write("today.json", today.dump());
  const std::string table = output_of("gridstride report h100.json today.json");
  EXPECT_THAT(table, HasSubstr("1 slower and 1 faster beyond the noise, of 9 "));
  EXPECT_THAT(table, HasSubstr("B gemm/f32/8192 on cuda: 1.50x slower than A"));
  EXPECT_THAT(table, HasSubstr("B dot/f32/123456789 on cuda-native: 2.00x faster than A"));
  EXPECT_THAT(output_of("gridstride report h100.json h100.json"), HasSubstr("0 slower and 0 faster"));
}

TEST_F(ReportCommand, CountsSpreadOverlapAndTheMachinesDriftAsNoise) {
  const auto slower_with = [&](const auto& change) {
    json today = saved("h100.json");
    scale_times(row_in(today, gemm, "cuda"), 1.5);
    change(today);
    write("today.json", today.dump());
    return output_of("gridstride report h100.json today.json");
  };
  const auto drift = [](json& run) { scale_times(row_in(run, gemm, "arithmetic-gpu"), 1.6); };
  EXPECT_THAT(slower_with([](json& run) { row_in(run, gemm, "cuda")["spread"] = 0.6; }), HasSubstr("\n0 slower"));
  EXPECT_THAT(slower_with([](json& run) { row_in(run, gemm, "cuda")["min_ms"] = 1; }), HasSubstr("\n0 slower"));
  EXPECT_THAT(slower_with(drift), HasSubstr("\n0 slower"));
  const auto another_gpu = [&](json& run) {
    drift(run);
    run["gpu"] = "A smaller one";
  };
  EXPECT_THAT(slower_with(another_gpu), HasSubstr("\n1 slower"));
}

TEST_F(ReportCommand, DoesNotSetNamesakesOfOtherShapesAgainstEachOther) {
  json today = saved("h100.json");
  scale_times(row_in(today, dot, "cuda"), 2);
  today["cases"][0]["inputs"][0]["columns"] = 5;
  write("today.json", today.dump());
  const std::string table = output_of("gridstride report h100.json today.json");
  EXPECT_THAT(table, HasSubstr("\n0 slower"));
  EXPECT_THAT(table, HasSubstr("dot/f32/123456789 (f32, a vector of 5 and"));
}

TEST_F(ReportCommand, MarksChangesBetweenSweeps) {
  json before = saved("sweep.json");
  before["points"][1].update({{"median_ms", 1}, {"spread", 0.01}});
  write("before.json", before.dump());
  before["points"][1]["median_ms"] = 3;
  write("after.json", before.dump());
  EXPECT_THAT(output_of("gridstride report before.json after.json"),
              HasSubstr("B copy/f32/100000 at threads 1 on openmp: 3.00x slower than A"));
}

TEST_F(ReportCommand, NamesWhatIsWrongWithAFile) {
  const auto changed = [&](const char* pointer, const json& value) {
    json results = saved("h100.json");
    results[json::json_pointer(pointer)] = value;
    return results.dump();
  };
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", "it is empty"},
      {"1,2\n3,4\n", "it is not JSON, or is damaged: parse error at line 1"},
      {read("h100.json").substr(0, 5000), "it is not JSON, or is damaged"},
      {"[1e999]", "it is not JSON, or is damaged"},
      {std::string(100'000, '[') + std::string(100'000, ']'), "it does not hold the results"},
      {R"({"benchmarks": []})", "it does not hold the results"},
      {R"({"format_version": 1, "gridstride": "0.1.0", "gpus": []})", "it does not hold the results"},
      {changed("/format_version", 2), "it is in version 2 of the results format"},
      {changed("/threads", -1), "threads must be a whole number"},
      {changed("/results/3/median_ms", "fast"), "results[3].median_ms must be a number"},
      {changed("/results/0/median_ms", nullptr), "results[0].median_ms is missing"},
      {changed("/results/0/side", "tpu"), "results[0].side must be one of cpu, gpu"},
      {changed("/results/0/case", "other"), "results[0].case names none of the cases"},
      {changed("/results", json::array()), "results has no row for dot"},
      {changed("/cases/1/case", dot), "cases[1] has an earlier case's name"},
  };
  for (const auto& [contents, message] : cases) {
    write("bad.json", contents);
    expect_refusal("gridstride report h100.json bad.json --html page.html", "bad.json: " + message);
  }
  expect_refusal("gridstride report absent.json", "absent.json: No such file");
  expect_refusal("gridstride report /dev/zero", "at most 64 MB");
  EXPECT_FALSE(exists("page.html"));
}

TEST_F(ReportCommand, WritesOverNoInput) {
  const std::string before = read("h100.json");
  write("data", "1,2\n");
  expect_refusal("gridstride report --html h100.json sweep.json", "--html takes the page's name");
  expect_refusal("gridstride report --html DATA.CSV sweep.json", "--html takes the page's name");
  expect_refusal("cp h100.json run && gridstride report run --html ./run", "is an input");
  expect_refusal("gridstride compare copy data --json data", "is an input");
  expect_refusal("gridstride compare --json - --html -", "each need a file of their own");
  expect_refusal("gridstride compare --html absent/page.html", "cannot write absent/page.html");
  EXPECT_EQ(read("h100.json"), before);
  EXPECT_EQ(read("run"), before);
  EXPECT_EQ(read("data"), "1,2\n");
}

TEST_F(ReportCommand, SendsNoControlCharacterOfAFileToTheTerminal) {
  json results = saved("h100.json");
  results["cpu"] = "\033[2Jcpu";
  write("odd.json", results.dump());
  EXPECT_THAT(output_of("gridstride report odd.json"), Not(HasSubstr("\033")));
}

TEST_F(CompareCommand, SweepsEveryOperation) {
  const std::size_t count = all_operations().size();
  const json results =
      report_of("--suite survey --size 10000 --backend openmp --sizes 300 --random " + std::to_string(count));
  ASSERT_EQ(results.at("sweeps").size(), count);
  for (const json& sweep : results.at("sweeps")) EXPECT_EQ(sweep.at("points").at(0).at("status"), "ok") << sweep;
}

TEST_F(CompareCommand, SweepsDataLikeTheFilesAtTheSizesAsked) {
  write("a.csv", "1,2,3\n4,5,6\n");
  const json results = report_of("row-distance a.csv a.csv --metric cityblock --sizes 64,16");
  ASSERT_EQ(results.at("sweeps").size(), 1);
  const json& sweep = results["sweeps"][0];
  EXPECT_EQ(sweep.at("case"), "row-distance/f64/Nx3/metric=cityblock");
  EXPECT_EQ(sweep.at("points").front().at("value"), "16");
  EXPECT_EQ(sweep.at("points").back().at("bytes"), (2 * 3 + 1) * 64 * 8);
  EXPECT_EQ(sweep.at("crossovers").at(0).at("rival"), cuda_build ? "openmp" : "one-thread");
  EXPECT_FALSE(report_of("copy a.csv").contains("sweeps"));
  expect_refusal("gridstride compare --sizes many", "--sizes");
}

}  // namespace
}  // namespace gridstride::program
