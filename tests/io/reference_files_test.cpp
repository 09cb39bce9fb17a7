// Files that other programs wrote, from the folder that GRIDSTRIDE_REFERENCE_DATA names.
#include <cstdlib>
#include <iterator>

#include "file_test.hpp"

namespace gridstride::io {
namespace {

using testing::ElementsAre;

class ReferenceFiles : public testing::Test {
 protected:
  void SetUp() override {
    const char* const variable = std::getenv("GRIDSTRIDE_REFERENCE_DATA");
    if (variable == nullptr) GTEST_SKIP() << "GRIDSTRIDE_REFERENCE_DATA is not set";
    folder = variable;
  }

  std::filesystem::path folder;
};

TEST_F(ReferenceFiles, Npy) {
  const std::vector<std::pair<std::string, Rows>> expected{
      {"2x3_corder", {{0, 1, 2}, {3, 4, 5}}},
      {"2x3_forder", {{0, 2, 4}, {1, 3, 5}}},
      {"6x1", {{0}, {1}, {2}, {3}, {4}, {5}}},
      {"1x1", {{42}}},
      {"scalar", {{42}}},
      {"python", {{1}, {1}}},
  };
  for (const auto& [part, rows] : expected) {
    int files = 0;
    for (const auto& entry : std::filesystem::directory_iterator(folder / "npy")) {
      if (entry.path().filename().string().find(part) == std::string::npos) continue;
      EXPECT_EQ(rows_of(read_array(entry.path())), rows) << entry.path();
      ++files;
    }
    EXPECT_GT(files, 0) << part;
  }
  EXPECT_THAT(std::get<Buffer<double>>(read_array(folder / "npy/nans_inf.npy").values),
              ElementsAre(testing::IsNan(), -infinity, 0, infinity));
  EXPECT_THAT(refusal_of(folder / "npy/data_float64_2x3x4_corder.npy"), HasSubstr("rank 3"));
}

TEST_F(ReferenceFiles, SciPyTextAgreesWithTheStandardLibrary) {
  int files = 0;
  for (const auto& entry : std::filesystem::directory_iterator(folder / "scipy")) {
    if (entry.path().filename() == "LICENSE.txt") continue;
    Rows expected;
    std::ifstream file(entry.path());
    for (std::string line; std::getline(file, line);) {
      std::istringstream numbers(line);
      expected.emplace_back(std::istream_iterator<double>(numbers), std::istream_iterator<double>());
    }
    EXPECT_EQ(rows_of(read_array(entry.path())), expected) << entry.path();
    ++files;
  }
  EXPECT_GT(files, 0);
}

TEST_F(ReferenceFiles, DigitsWithoutTheirClass) {
  const Array digits = read_array(folder / "uci/digits.csv", {.columns = {"1-64"}});
  EXPECT_EQ(digits.rows, 1797);
  double gram_trace = 0;
  for (const double pixel : std::get<Buffer<double>>(digits.values)) gram_trace += pixel * pixel;
  EXPECT_EQ(gram_trace, 6907012);
}

}  // namespace
}  // namespace gridstride::io
