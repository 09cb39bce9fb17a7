#include "program_test.hpp"

namespace gridstride::program {
namespace {

using testing::HasSubstr;

class RunCommand : public ProgramTest {
 protected:
  void SetUp() override {
    ProgramTest::SetUp();
    write("a.csv", "1,2,3\n4,5,6\n");
    write("b.txt", "1 5 7\n4 5 8\n");
    write("tall.csv", "1,0\n0,1\n2,-1\n");
    write("point.csv", "1,2,3\n");
  }
};

TEST_F(RunCommand, ComputesEachOperationOnEachBackend) {
  for (const std::string& run : run_on_each_backend()) {
    EXPECT_EQ(output_of(run + " copy a.csv"), "1,2,3\n4,5,6\n");
    EXPECT_EQ(output_of(run + " add a.csv b.txt"), "2,7,10\n8,10,14\n");
    EXPECT_EQ(output_of(run + " dot a.csv b.txt"), "121\n");
    EXPECT_EQ(output_of(run + " reduce a.csv"), "21\n");
    EXPECT_EQ(output_of(run + " row-distance a.csv b.txt"), "5\n2\n");
    EXPECT_EQ(output_of(run + " gemm a.csv tall.csv"), "7,-1\n16,-1\n");
  }
}

TEST_F(RunCommand, TakesTheOptionsOfAnOperation) {
  EXPECT_EQ(output_of("gridstride run reduce a.csv --op mean --axis 0"), "2.5\n3.5\n4.5\n");
  EXPECT_EQ(output_of("gridstride run reduce a.csv --op max --axis 1"), "3\n6\n");
  EXPECT_EQ(output_of("gridstride run reduce --op min tall.csv"), "-1\n");
  EXPECT_EQ(output_of("gridstride run row-distance a.csv point.csv --metric sqeuclidean"), "0\n27\n");
  EXPECT_EQ(output_of("gridstride run copy --columns 3,1 a.csv"), "3,1\n6,4\n");
}

TEST_F(RunCommand, TakesVectorsEitherWayUp) {
  write("column.csv", "1\n0\n2\n");
  EXPECT_EQ(output_of("gridstride run dot point.csv column.csv"), "7\n");
  EXPECT_EQ(output_of("gridstride run row-distance a.csv column.csv --metric sqeuclidean"), "5\n50\n");
  output_of("gridstride run reduce a.csv --axis 0 -o sums.npy");
  EXPECT_EQ(output_of("gridstride run gemm a.csv sums.npy"), "46\n109\n");
  EXPECT_EQ(output_of("gridstride run gemm sums.npy tall.csv"), "23\n-2\n");
}

TEST_F(RunCommand, KeepsTheTypeOfNpyFilesAndWidensMixedOnes) {
  write("tenth.csv", "0.1\n");
  write("zero.csv", "0\n");
  EXPECT_EQ(output_of("gridstride run copy tenth.csv --dtype f32 -o tenth.npy"), "");
  EXPECT_THAT(read("tenth.npy"), HasSubstr("<f4"));
  EXPECT_EQ(output_of("gridstride run add tenth.npy tenth.npy"), "0.2\n");
  EXPECT_EQ(output_of("gridstride run add tenth.npy zero.csv"), "0.10000000149011612\n");
}

TEST_F(RunCommand, ReadsStandardInput) { EXPECT_EQ(output_of("cat a.csv | gridstride run dot - a.csv"), "91\n"); }

TEST_F(RunCommand, RefusesBadFilesAndLeavesTheOutputAlone) {
  write("words.csv", "1,2\n3,x\n");
  write("kept.csv", "9\n");
  expect_refusal("gridstride run copy absent.csv -o new.csv", "absent.csv");
  expect_refusal("gridstride run copy words.csv -o kept.csv", "line 2");
  expect_refusal("gridstride run copy a.csv -o a.npy && head -c 140 a.npy >cut.npy && gridstride run copy cut.npy",
                 "cut.npy");
  expect_refusal("gridstride run gemm a.csv b.txt -o new.csv", "A (a.csv) is 2 x 3 and B (b.txt) is 2 x 3");
  expect_refusal("gridstride run add a.csv tall.csv", "the same shape");
  expect_refusal("gridstride run row-distance a.csv tall.csv", "B (tall.csv) is 3 x 2");
  expect_refusal("gridstride run copy a.csv -o no/such/folder.csv", "no/such/folder.csv");
  EXPECT_FALSE(exists("new.csv"));
  EXPECT_EQ(read("kept.csv"), "9\n");
}

TEST_F(RunCommand, RefusesAResultThatCannotFitWithItsSize) {
  output_of("seq 3000000 >column.csv && paste -s -d, column.csv >row.csv");
  expect_refusal("gridstride run gemm column.csv row.csv", "72 TB");
}

TEST_F(RunCommand, ListsTheValidNamesForAMistypedOne) {
  expect_refusal("gridstride report a.json --htm", "--htm; the options of report are --help, --html");
  expect_refusal("gridstride rnu", "run, compare");
  expect_refusal("gridstride run gem a.csv a.csv", "row-distance, gemm");
  expect_refusal("gridstride run copy a.csv --backend omp", "openmp");
  expect_refusal("gridstride run copy a.csv --dtype f16", "f32, f64");
  expect_refusal("gridstride run reduce a.csv --op total", "sum, min, max, mean");
  expect_refusal("gridstride run copy a.csv --plan thread=2", "blocks, threads");
}

TEST_F(RunCommand, RefusesArgumentsThatDoNotApply) {
  expect_refusal("gridstride run add a.csv", "takes 2 files");
  expect_refusal("gridstride run copy a.csv --metric euclidean", "does not take --metric");
  expect_refusal("gridstride run copy a.csv --plan strategy=balanced", "balanced");
}

TEST_F(RunCommand, HelpHasExamples) {
  EXPECT_THAT(output_of("gridstride --help"), HasSubstr("gridstride run row-distance"));
  EXPECT_THAT(output_of("gridstride run --help"), HasSubstr("gridstride run reduce"));
  EXPECT_THAT(output_of("gridstride compare --help"), HasSubstr("gridstride compare --suite reference"));
}

TEST_F(RunCommand, DoesNotPairColumnsThatTheHeadersOrderDifferently) {
  write("a.csv", "x,y\n1,10\n");
  write("b.csv", "y,x\n20,2\n");
  const Outcome refused = shell("gridstride run add a.csv b.csv");
  EXPECT_EQ(refused.status, 2);
  EXPECT_THAT(refused.err, testing::HasSubstr(R"(column 1 is "x" in one and "y" in the other)"));
  EXPECT_EQ(shell("gridstride run add a.csv b.csv --columns x,y").out, "3,30\n");
  EXPECT_EQ(shell("gridstride run add a.csv b.csv --columns 1-").out, "21,12\n");
  EXPECT_EQ(shell("gridstride run add a.csv a.csv").out, "2,20\n");
  write("c.csv", "# Y,X\n20,2\n");
  expect_refusal("gridstride run add a.csv c.csv", R"(column 1 is "x" in one and "Y" in the other)");
  expect_refusal("gridstride run add a.csv b.csv --columns 2-", R"(column 2 is "y" in one and "x" in the other)");
  EXPECT_EQ(shell("gridstride run add a.csv c.csv --columns x,y").out, "3,30\n");
}

TEST_F(RunCommand, ShowsProgressOnATerminalOnlyAndErasesIt) {
  const std::string slow = "(sleep 3; echo 7) | gridstride run copy -";
  const std::string screen = output_of("script --quiet --return --command '" + slow + "' /dev/null </dev/null");
  EXPECT_THAT(screen, testing::StartsWith("\rreading input: "));
  EXPECT_THAT(screen, testing::EndsWith("\r\033[K7\r\n"));
  EXPECT_EQ(output_of(slow), "7\n");
}

}  // namespace
}  // namespace gridstride::program
