#include "compare_test.hpp"

namespace gridstride::program {
namespace {

using testing::AnyOf;
using testing::ElementsAre;

class GramAndRagged : public CompareCommand {
 protected:
  void SetUp() override {
    CompareCommand::SetUp();
    write("v.csv", "1,2\n3,4\n5,6\n");
    write("values.csv", "4,5,6\n");
    write("offsets.csv", "0,0,2,2,3,3\n");
    write("labels.csv", "2\n0\n2\n");
  }
};

TEST_F(GramAndRagged, RunsOnEachBackend) {
  write("far.csv", "50000,20000\n50001,20002\n50002,20004\n");
  write("opposed.csv", "0,4,7\n2,2,7\n0,4,7\n2,2,7\n");
  for (const std::string& run : run_on_each_backend()) {
    EXPECT_EQ(output_of(run + " gram v.csv"), "35,44\n44,56\n");
    EXPECT_EQ(output_of(run + " gram v.csv --weights labels.csv"), "52,64\n64,80\n");
    EXPECT_EQ(output_of(run + " covariance far.csv --dtype f32"), "1,2\n2,4\n");
    EXPECT_EQ(output_of(run + " correlation opposed.csv"), "1,-1,nan\n-1,1,nan\nnan,nan,nan\n");
    EXPECT_EQ(output_of(run + " segment-reduce values.csv offsets.csv"), "0\n9\n0\n6\n0\n");
    EXPECT_EQ(output_of(run + " group-reduce v.csv labels.csv"), "3,4\n0,0\n6,8\n");
    EXPECT_EQ(output_of(run + " group-reduce v.csv labels.csv --op count --groups 4"), "1\n0\n2\n0\n");
  }
}

TEST_F(GramAndRagged, EmptySegmentsAndGroupsGiveTheIdentity) {
  EXPECT_EQ(output_of("gridstride run segment-reduce values.csv offsets.csv --op min"), "inf\n4\ninf\n6\ninf\n");
  EXPECT_EQ(output_of("gridstride run segment-reduce v.csv offsets.csv --op max --columns 2"),
            "-inf\n4\n-inf\n6\n-inf\n");
  EXPECT_EQ(output_of("gridstride run group-reduce values.csv labels.csv --op mean"), "5\nnan\n5\n");
}

TEST_F(GramAndRagged, NamesThePlaceOfABadOffsetOrLabel) {
  const std::string segments = " | gridstride run segment-reduce values.csv - -o out.csv";
  expect_refusal("echo 0,2,1,3" + segments, "entry 3 (counting from 1) is 1, below");
  expect_refusal("echo 0,4" + segments, "entry 2 (counting from 1) is 4");
  expect_refusal("echo -1,3" + segments, "entry 1 (counting from 1) is -1");
  expect_refusal("echo 0,1.5" + segments, "not a whole number");
  expect_refusal("echo 0,-1,1 | gridstride run group-reduce v.csv -", "entry 2 (counting from 1) is -1");
  expect_refusal("gridstride run group-reduce v.csv labels.csv --groups 2", "labels.csv: entry 1");
  expect_refusal("gridstride run group-reduce v.csv offsets.csv", "one label for each row");
  expect_refusal("gridstride run gram v.csv --weights offsets.csv", "--weights (offsets.csv) is 1 x 6");
  expect_refusal("gridstride run segment-reduce v.csv offsets.csv --pattern huge", "generated data");
  EXPECT_FALSE(exists("out.csv"));
}

TEST_F(GramAndRagged, VerifiesGeneratedDataAndFiles) {
  write("odd.csv", "1,0.1,nan,1e9\n2,0.1,3,1000000001\n4,0.1,5,1000000003\n");
  for (const std::string arguments :
       {"gram --shape 3001x37 --weights random", "gram odd.csv", "covariance --shape 3001x70 --layout column",
        "covariance odd.csv", "correlation --shape 300x513 --dtype f64", "correlation odd.csv",
        "segment-reduce --shape 20001x3 --op mean --layout column", "segment-reduce v.csv offsets.csv --op max",
        "group-reduce --shape 20001x5 --groups 7", "group-reduce --shape 20001 --op count",
        "gemm --shape 8x5x20001 --layout column,row"}) {
    expect_verified(arguments);
  }
}

TEST_F(GramAndRagged, TimesOneOfGemmAndSyrkAndChecksIt) {
  const std::vector<json> peers = rows_of(expect_verified("gram --shape 20000x64"), "blas");
  EXPECT_THAT(texts(peers, "note"), ElementsAre(AnyOf("gemm", "syrk")));
  EXPECT_EQ(peers.at(0).at("verified"), true);
}

TEST_F(GramAndRagged, EachPatternHasItsNumberOfSegments) {
  const auto segments = [&](const std::string& pattern) {
    const json report = expect_verified("segment-reduce --shape 800001 --pattern " + pattern);
    return int(report.at("cases").at(0).at("inputs").at(1).at("columns")) - 1;
  };
  EXPECT_NEAR(segments("tiny"), 100000, 1000);
  EXPECT_EQ(segments("uniform"), 801);
  EXPECT_NEAR(segments("pareto"), 30000, 20000);
  EXPECT_EQ(segments("huge"), 1);
}

}  // namespace
}  // namespace gridstride::program
