#include <algorithm>
#include <cmath>
#include <map>

#include "compare_test.hpp"

namespace gridstride::program {
namespace {

using testing::DoubleNear;
using testing::ElementsAre;
using testing::Pointwise;

std::vector<double> numbers_in(std::string text) {
  std::ranges::replace(text, ',', ' ');
  std::istringstream words(text);
  std::vector<double> numbers;
  for (std::string word; words >> word;) numbers.push_back(std::stod(word));
  return numbers;
}

class Pairs : public CompareCommand {
 protected:
  void SetUp() override {
    CompareCommand::SetUp();
    write("points.csv", "0,0\n3,4\n6,8\n");
    write("origin.csv", "0,0\n");
    write("graph.csv", "0,0,9\ninf,0,4\ninf,inf,0\n");
    write("x.csv", "1,2,2\n");
    write("y.csv", "4,2,-2\n");
    write("w.csv", "4,1,0\n");
  }

  std::vector<double> numbers_of(const std::string& line) const { return numbers_in(output_of(line)); }
};

TEST_F(Pairs, RunsOnEachBackend) {
  for (const std::string& run : run_on_each_backend()) {
    EXPECT_EQ(output_of(run + " pairwise points.csv"), "0,5,10\n5,0,5\n10,5,0\n");
    EXPECT_EQ(output_of(run + " pairwise --condensed points.csv --metric user-cityblock"), "7\n14\n7\n");
    EXPECT_EQ(output_of(run + " pairwise origin.csv points.csv --metric periodic --box 8"), "0,5,2\n");
    EXPECT_EQ(output_of(run + " pairwise-reduce points.csv --radius 5"), "1\n2\n1\n");
    EXPECT_EQ(output_of(run + " gemm graph.csv graph.csv --semiring min-plus"), "0,0,4\ninf,0,4\ninf,inf,0\n");
    EXPECT_EQ(output_of(run + " shortest-paths graph.csv --predecessors p.csv"), "0,0,4\ninf,0,4\ninf,inf,0\n");
    EXPECT_EQ(read("p.csv"), "-1,0,1\n-1,-1,1\n-1,-1,-1\n");
  }
}

TEST_F(Pairs, EachMetricHasItsValueInBothDistanceCalls) {
  const std::map<std::string, double> values{{"euclidean", 5},
                                             {"sqeuclidean", 25},
                                             {"cityblock", 7},
                                             {"chebyshev", 4},
                                             {"minkowski --p 3", std::cbrt(91.0)},
                                             {"minkowski --p inf", 4},
                                             {"cosine", 1 - 4 / std::sqrt(216.0)},
                                             {"correlation", 1 + 2 / std::sqrt(7.0)},
                                             {"canberra", 1.6},
                                             {"hamming", 2.0 / 3},
                                             {"dot", 4},
                                             {"euclidean --weights w.csv", 6},
                                             {"chebyshev --weights w.csv", 3}};
  for (const std::string run :
       {"gridstride run row-distance x.csv y.csv --metric ", "gridstride run pairwise x.csv y.csv --metric "}) {
    for (const auto& [metric, value] : values) {
      EXPECT_THAT(numbers_of(run + metric), ElementsAre(DoubleNear(value, 1e-12))) << run << metric;
    }
  }
}

TEST_F(Pairs, TakesEachReductionAndSemiring) {
  const std::string reduce = "gridstride run pairwise-reduce origin.csv points.csv --op ";
  EXPECT_THAT(numbers_of(reduce + "gaussian --bandwidth 5"),
              ElementsAre(DoubleNear(1 + std::exp(-0.5) + std::exp(-2), 1e-12)));
  EXPECT_THAT(numbers_of(reduce + "logsumexp --scale 100"), ElementsAre(DoubleNear(1000, 1e-9)));
  EXPECT_EQ(output_of("gridstride run gemm x.csv points.csv --semiring max-plus"), "8,10\n");
  EXPECT_EQ(output_of("gridstride run gemm y.csv points.csv --semiring max-min"), "2,2\n");
}

TEST_F(Pairs, ANegativeCycleIsRefusedWithAVertexOnIt) {
  write("cycle.csv", "0,1,inf\ninf,0,1\ninf,inf,-1\n");
  expect_refusal("gridstride run shortest-paths cycle.csv -o d.csv --predecessors p.csv", "vertex 2");
  expect_refusal("gridstride compare shortest-paths cycle.csv --json -", "vertex 2");
  expect_refusal("echo nan | gridstride run shortest-paths -", "NaN");
  EXPECT_FALSE(exists("d.csv") || exists("p.csv"));
}

TEST_F(Pairs, RefusesOptionsThatDoNotFit) {
  const std::string pairwise = "gridstride run pairwise x.csv ";
  expect_refusal(pairwise + "--p 3", "only with --metric minkowski");
  expect_refusal(pairwise + "--metric minkowski --p 0", "above 0");
  expect_refusal(pairwise + "--metric minkowski --p 3x", "must be a number");
  expect_refusal(pairwise + "--metric periodic", "needs --box");
  expect_refusal(pairwise + "--metric cosine --weights w.csv", "--weights goes only with");
  expect_refusal(pairwise + "--weights y.csv", "y.csv: weight 3");
  expect_refusal(pairwise + "--weights origin.csv", "one weight for each column");
  expect_refusal(pairwise + "y.csv --condensed", "one set");
  expect_refusal(pairwise + "points.csv", "same number of columns");
  expect_refusal(pairwise + "--predecessors p.csv", "does not take --predecessors");
  expect_refusal("gridstride run pairwise-reduce x.csv --bandwidth 2", "only with --op gaussian");
  expect_refusal("gridstride run shortest-paths points.csv", "square");
  expect_refusal("gridstride run shortest-paths graph.csv -o d.csv --predecessors ./d.csv", "a file of its own");
}

TEST_F(Pairs, VerifiesGeneratedDataAndFiles) {
  for (const std::string arguments :
       {"pairwise --shape 1100x70 --condensed --metric correlation",
        "pairwise --shape 70x90x9 --metric minkowski --p 1.5 --weights random --layout column",
        "pairwise --shape 70x3 --metric periodic --box 1.5", "pairwise-reduce --shape 300x3 --one-set",
        "pairwise-reduce --shape 300x9 --op logsumexp --metric canberra", "gemm graph.csv graph.csv --semiring max-min",
        "shortest-paths --shape 150 --layout column"}) {
    expect_verified(arguments);
  }
}

TEST_F(Pairs, APlainProductIsTimedButNotChecked) {
  const json peer = rows_of(expect_verified("gemm --shape 100 --semiring min-plus"), "blas").at(0);
  EXPECT_EQ(peer.at("status"), "yardstick");
  EXPECT_EQ(peer.at("verified"), json());
  EXPECT_GT(peer.at("median_ms"), 0);
}

TEST_F(Pairs, MatchesSciPysPublishedDistances) {
  if (std::getenv("GRIDSTRIDE_REFERENCE_DATA") == nullptr) GTEST_SKIP() << "GRIDSTRIDE_REFERENCE_DATA is not set";
  for (const std::string metric : {"euclidean", "cityblock", "chebyshev", "cosine", "correlation"}) {
    const std::string folder = R"("$GRIDSTRIDE_REFERENCE_DATA"/scipy/pdist-)";
    const std::vector<double> expected =
        numbers_of(std::string("cat ").append(folder).append(metric).append("-ml.txt"));
    const std::string run = "gridstride run pairwise --condensed " + folder + "double-inp.txt --metric ";
    ASSERT_FALSE(expected.empty());
    EXPECT_THAT(numbers_of(run + metric), Pointwise(DoubleNear(1e-7 * std::ranges::max(expected)), expected)) << metric;
  }
}

}  // namespace
}  // namespace gridstride::program
