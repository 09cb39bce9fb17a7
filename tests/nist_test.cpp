// Means and standard deviations certified by NIST, from the folder that GRIDSTRIDE_REFERENCE_DATA names.
#include <cmath>
#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "support/fixture.hpp"

namespace suite {
namespace {

struct Certified {
  Real mean = not_a_number;
  Real deviation = not_a_number;
  std::vector<Real> observations;
};

Certified read_certified(const std::filesystem::path& path) {
  std::ifstream file(path);
  Certified certified;
  std::string line;
  while (std::getline(file, line) && !line.starts_with("---")) {
    const auto last_field = [&] { return std::stold(line.substr(line.rfind(':') + 1)); };
    if (line.starts_with("Sample Mean")) certified.mean = last_field();
    if (line.starts_with("Sample Standard Deviation")) certified.deviation = last_field();
  }
  for (double value = 0; file >> value;) certified.observations.push_back(value);
  return certified;
}

using Nist = BackendTest;

TEST_P(Nist, UnivariateSummaries) {
  const char* const folder = std::getenv("GRIDSTRIDE_REFERENCE_DATA");
  if (folder == nullptr) GTEST_SKIP() << "GRIDSTRIDE_REFERENCE_DATA is not set";
  // The last two lose digits as soon as their decimals become doubles.
  const std::vector<std::pair<std::string, Real>> deviation_errors{
      {"Michelso", 1e-12L}, {"NumAcc1", 1e-12L}, {"NumAcc2", 1e-12L}, {"NumAcc3", 1e-9L}, {"NumAcc4", 1e-8L}};
  for (const auto& [name, deviation_error] : deviation_errors) {
    SCOPED_TRACE(name);
    const Certified certified = read_certified(std::filesystem::path(folder) / "nist" / (name + ".dat"));
    ASSERT_FALSE(certified.observations.empty());
    const Placed column = input(array({static_cast<Index>(certified.observations.size()), 1}, certified.observations));
    const auto whole_and_by_axis = [&](Reduction reduction) {
      const Placed out = output(Shape{1});
      call::reduce_axis(session, column, 0, out, reduction);
      return std::array{call::reduce(session, column, reduction).value, out.read().values[0]};
    };
    for (const Real mean : whole_and_by_axis(Reduction::mean)) {
      EXPECT_TRUE(matches(type, mean, {certified.mean, 1e-14L * certified.mean}));
    }
    for (const Real variance : whole_and_by_axis(Reduction::sample_variance)) {
      EXPECT_TRUE(matches(type, std::sqrt(variance), {certified.deviation, deviation_error * certified.deviation}));
    }
  }
}

RUN_SUITE_ON(Nist, targets({Type::f64}));

}  // namespace
}  // namespace suite
