// Statistics certified by NIST, and of the UCI digits.
#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "calls/gram_calls.hpp"
#include "calls/ragged_calls.hpp"
#include "support/reference_files.hpp"

namespace suite {
namespace {

Bounded within(Real value, Real relative_error) { return {value, relative_error * value}; }

class Nist : public PublishedDataTest {
 protected:
  Array observations(const std::string& name) const {
    const std::string path = "nist/" + name + ".dat";
    const std::vector<std::string> lines = lines_of(path);
    const auto header_end = std::find_if(lines.rbegin(), lines.rend(), [](const std::string& line) {
      return line.starts_with("Data:") || line.starts_with("---");
    });
    return table(path, lines.rend() - header_end);
  }

  // The number after the last colon of the header line that starts so.
  static Real certified(const std::string& name, const std::string& start) {
    for (const std::string& line : lines_of("nist/" + name + ".dat")) {
      if (line.starts_with(start)) return std::stold(line.substr(line.rfind(':') + 1));
    }
    throw std::runtime_error("no " + start + " in " + name);
  }

  // The first value that `run` writes to an output of this shape.
  Real first_of(const Shape& shape, const std::function<void(const Operand&)>& run) const {
    const Placed out = output(shape);
    run(out);
    return out.read().values.at(0);
  }
};

TEST_P(Nist, UnivariateSummaries) {
  // The last two lose digits as soon as their decimals become doubles.
  const std::vector<std::pair<std::string, Real>> deviation_errors{
      {"Michelso", 1e-12L}, {"NumAcc1", 1e-12L}, {"NumAcc2", 1e-12L}, {"NumAcc3", 1e-9L}, {"NumAcc4", 1e-8L}};
  for (const auto& [name, deviation_error] : deviation_errors) {
    SCOPED_TRACE(name);
    const Placed column = input(observations(name));
    const Index n = column.shape[0];
    const Placed ends = input({Type::i32, {2}, {0, static_cast<Real>(n)}});
    const call::Moments chunked(session, 1);
    for (Index first = 0; first < n; first += 77) chunked.add(column.slice(0, first, std::min<Index>(77, n - first)));

    const auto by_every_call = [&](Reduction reduction) {
      return std::vector{
          call::reduce(session, column, reduction).value,
          first_of({1}, [&](const Operand& out) { call::reduce_axis(session, column, 0, out, reduction); }),
          first_of({1, 1}, [&](const Operand& out) { call::segment_reduce(session, column, ends, out, reduction); })};
    };
    std::vector<Real> means = by_every_call(Reduction::mean);
    means.push_back(first_of({1}, [&](const Operand& out) { chunked.read(Statistic::mean, out); }));
    std::vector<Real> variances = by_every_call(Reduction::sample_variance);
    variances.push_back(first_of({1, 1}, [&](const Operand& out) { call::covariance(session, column, out); }));
    variances.push_back(first_of({1, 1}, [&](const Operand& out) { chunked.read(Statistic::covariance, out); }));

    for (const Real mean : means) EXPECT_TRUE(matches(type, mean, within(certified(name, "Sample Mean"), 1e-14L)));
    const Bounded deviation = within(certified(name, "Sample Standard Deviation"), deviation_error);
    for (const Real variance : variances) EXPECT_TRUE(matches(type, std::sqrt(variance), deviation));
  }
}

TEST_P(Nist, LongleysTotalSumOfSquares) {
  const Placed v = input(observations("Longley"));
  const Real variance = first_of({7, 7}, [&](const Operand& out) { call::covariance(session, v, out); });
  EXPECT_TRUE(matches(type, 15 * variance, within(185'008'826, 1e-12L)));
}

TEST_P(Nist, SumsOfSquaresWithinGroups) {
  struct Study {
    const char* name;
    Index groups;
    Real sum_of_squares;
  };
  for (const Study& study : {Study{"SiRstv", 5, 0.21663656L}, {"SmLs04", 9, 1.8L}}) {
    SCOPED_TRACE(study.name);
    // The groups are of one size, and in order.
    const Array data = observations(study.name);
    const Index size = data.shape[0] / study.groups;
    const Placed rows = input(data);
    const Placed labels = input(tabulated(Type::i32, {data.shape[0]}, [&](Index i) { return data(i, 0) - 1; }));
    const Placed offsets = input(tabulated(Type::i64, {study.groups + 1}, [&](Index i) { return i * size; }));
    const Placed variances = output({study.groups, 2});
    call::group_reduce(session, rows.slice(1, 1, 1), labels, variances.slice(1, 0, 1), Reduction::variance);
    call::segment_reduce(session, rows.slice(1, 1, 1), offsets, variances.slice(1, 1, 1), Reduction::variance);
    for (const Bounded& sum : reference::reduce_axis(variances.read(), 0, Reduction::sum)) {
      EXPECT_TRUE(matches(type, size * sum.value, within(study.sum_of_squares, 1e-9L)));
    }
  }
}

RUN_SUITE_ON(Nist, targets({Type::f64}));

using Digits = PublishedDataTest;

TEST_P(Digits, TheTraceOfTheGramMatrix) {
  const Placed m = output({64, 64});
  call::gram(session, input(table("uci/digits.csv")).slice(1, 0, 64), m);
  const Array gram = m.read();
  Real trace = 0;
  for (Index i = 0; i < 64; ++i) trace += gram(i, i);
  EXPECT_EQ(trace, 6'907'012);
}

RUN_SUITE_ON(Digits, targets(floating_types));

}  // namespace
}  // namespace suite
