#include "compare_test.hpp"

namespace gridstride::program {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST_F(CompareCommand, ReportsFiguresThatAgreeWithEachOther) {
  const json report = report_of("gemm --shape 67x45x33 --dtype f64");
  EXPECT_EQ(report.at("format_version"), 1);
  EXPECT_EQ(report.at("blas_threads"), report.at("threads"));
  const json ours = rows_of(report, "openmp").at(0);
  const auto time = [&](const std::string& backend) { return double(rows_of(report, backend).at(0).at("median_ms")); };
  EXPECT_EQ(ours.at("case"), "gemm/f64/67x45x33");
  EXPECT_EQ(ours.at("verified"), true);
  EXPECT_EQ(rows_of(report, "blas").at(0).at("verified"), true);
  EXPECT_GE(ours.at("runs"), 7);
  EXPECT_DOUBLE_EQ(ours.at("gflop_per_s"), 2.0 * 67 * 45 * 33 / time("openmp") / 1e6);
  EXPECT_DOUBLE_EQ(ours.at("gb_per_s"), 8.0 * (67 * 45 + 67 * 33 + 33 * 45) / time("openmp") / 1e6);
  EXPECT_DOUBLE_EQ(ours.at("speedup_over_peer"), time("blas") / time("openmp"));
  EXPECT_DOUBLE_EQ(ours.at("speedup_over_one_thread"), time("one-thread") / time("openmp"));
  EXPECT_DOUBLE_EQ(ours.at("share_of_limit"), std::max(time("bandwidth-cpu"), time("arithmetic-cpu")) / time("openmp"));
}

TEST_F(CompareCommand, VerifiesEveryRowOfTheStandardSetInANarrowTable) {
  const std::string table = output_of("gridstride compare --filter /1001 --filter 1500x --size 1001 --json saved.json");
  const json report = json::parse(read("saved.json"));
  EXPECT_THAT(texts(rows_of(report, "openmp"), "case"),
              ElementsAre("copy/f32/1001", "add/f32/1001", "map/f32/1001", "dot/f32/1001", "reduce/f32/1001",
                          "row-distance/f32/1500x200", "segment-reduce/f32/1001/pattern=pareto"));
  for (const json& row : report.at("results")) {
    EXPECT_EQ(row.at("verified"), row.at("role") == "limit" ? json() : json(true)) << row;
  }
  EXPECT_THAT(table, HasSubstr("row-distance/f32/1500x200\n  one-thread"));
  std::istringstream lines(table);
  for (std::string line; std::getline(lines, line);) EXPECT_LE(line.size(), 160U) << line;
}

TEST_F(CompareCommand, TakesFilesWithSpecialValuesAndStandardInput) {
  write("a.csv", "1,nan\ninf,2\n3,4\n");
  const json report = report_of("row-distance a.csv - <a.csv");
  EXPECT_EQ(rows_of(report, "openmp").at(0).at("verified"), true);
}

TEST_F(CompareCommand, RunsEachPlanOnEachShape) {
  const json report = report_of(
      "reduce --axis 0 --shape 100x37 --shape 0x5 --layout column --backend openmp --plan blocks=1 --plan "
      "threads=99999");
  const std::vector<json> rows = rows_of(report, "openmp");
  ASSERT_EQ(rows.size(), 4U);
  EXPECT_EQ(rows[0].at("case"), "reduce/f32/100x37/column/axis=0");
  EXPECT_EQ(rows[0].at("plan").at("blocks"), 1);
  EXPECT_EQ(rows[1].at("status"), "refused");
  EXPECT_THAT(std::string(rows[1].at("note")), HasSubstr("99999"));
  EXPECT_EQ(rows[2].at("verified"), true);
  EXPECT_TRUE(rows_of(report, "one-thread").empty());
}

TEST_F(CompareCommand, NamesReferenceCasesWithoutTheirOptions) {
  const json report = report_of("--suite reference --filter 1500x200");
  EXPECT_THAT(texts(rows_of(report, "openmp"), "case"), ElementsAre("row-distance/f32/1500x200"));
  EXPECT_EQ(report.at("cases").at(0).at("options").at("metric"), "sqeuclidean");
}

// The right plan runs first, so only poisoning the output can expose the second.
TEST_F(CompareCommand, OneEntryLeftOutIsWrong) {
  const Outcome outcome = shell(
      "gridstride_faulty_program compare copy --shape 100001 --backend openmp --plan default --plan items=1 --json "
      "r.json");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.out, HasSubstr("WRONG"));
  const std::vector<json> rows = rows_of(json::parse(read("r.json")), "openmp");
  EXPECT_THAT(texts(rows, "status"), ElementsAre("ok", "wrong"));
  EXPECT_EQ(rows.at(1).at("verified"), false);
}

TEST_F(CompareCommand, ABackendThatThrowsOnItsOwnPlanFails) {
  const Outcome outcome = shell("gridstride_faulty_program compare add --shape 10 --backend openmp");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.out, HasSubstr("only copy is here"));
}

TEST_F(CompareCommand, RefusesBadRequestsBeforeAnyWork) {
  expect_refusal("gridstride compare gemm --shape 10 --shape 1000000", "4 TB");
  expect_refusal("gridstride compare copy --shape 99999999999x99999999999", "too large");
  expect_refusal("gridstride compare gemm --shape 3x4", "MxNxK");
  expect_refusal("gridstride compare copy --shape 10xten", "'ten'");
  expect_refusal("gridstride compare --shape 10", "needs an operation");
  expect_refusal("gridstride compare --size -5", "--size");
  expect_refusal("gridstride compare --suite referense", "standard, reference");
  expect_refusal("gridstride compare --suite reference --dtype f64", "fixed");
  expect_refusal("gridstride compare --filter nothing", "gemm/f32/1024");
  expect_refusal("gridstride compare --json no/such/folder.json", "no/such/folder.json");
}

}  // namespace
}  // namespace gridstride::program
