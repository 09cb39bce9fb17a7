// Distances published with SciPy, shortest paths published with LDBC Graphalytics, and the UCI digits' neighbours.
#include "calls/distance_calls.hpp"
#include "calls/semiring_calls.hpp"
#include "support/reference_files.hpp"

namespace suite {
namespace {

class Published : public PublishedDataTest {
 protected:
  // For f32, rounding the input costs more than the calls do.
  Bounded near(Real value) const {
    if (value == infinity) return {value};
    return {value, type == Type::f64 ? 1e-7L * value + 1e-15L : 2e-5L * value + 1e-6L};
  }
};

TEST_P(Published, SciPysDistances) {
  struct Case {
    Measure measure;
    std::string distances;
    std::string points = "pdist-double-inp";
  };
  using enum Metric;
  const std::vector<Case> cases{{euclidean, "euclidean-ml"},
                                {cityblock, "cityblock-ml"},
                                {chebyshev, "chebyshev-ml"},
                                {{minkowski, 3.2}, "minkowski-3.2-ml"},
                                {cosine, "cosine-ml"},
                                {correlation, "correlation-ml"},
                                {hamming, "hamming-ml", "pdist-boolean-inp"},
                                {euclidean, "euclidean-ml-iris", "iris"},
                                {cosine, "cosine-ml-iris", "iris"},
                                {correlation, "correlation-ml-iris", "iris"}};
  for (const Case& one : cases) {
    SCOPED_TRACE(one.distances);
    Expected expected;
    for (const Real value : table("scipy/pdist-" + one.distances + ".txt").values) expected.push_back(near(value));
    const Placed points = input(table("scipy/" + one.points + ".txt"));
    const Index n = points.shape[0];
    const Placed condensed = output(Shape{n * (n - 1) / 2});
    call::pairwise_distance(session, points, {}, condensed, one.measure);
    EXPECT_TRUE(matches(condensed.read(), expected));

    const Placed by_rows = output(condensed.shape);
    for (Index i = 0, first = 0; i < n; first += n - ++i) {
      const Operand row{type, points.slice(0, i, 1).data, {points.shape[1]}, {1}};
      call::row_distance(session, points.slice(0, i + 1, n - i - 1), row, by_rows.slice(0, first, n - i - 1),
                         one.measure);
    }
    EXPECT_TRUE(matches(by_rows.read(), expected)) << "row_distance";
  }
}

TEST_P(Published, GraphalyticsShortestPaths) {
  for (const std::string name : {"dir", "undir"}) {
    const Array edges = table("graphalytics/" + name + "-input.e");
    const Array lengths = table("graphalytics/" + name + "-output");
    // The vertices are numbered from 1, in order.
    const Index n = lengths.shape[0];
    Array weights = constant({n, n}, infinity);
    for (Index e = 0; e < edges.shape[0]; ++e) {
      const auto from = static_cast<Index>(edges(e, 0)) - 1;
      const auto to = static_cast<Index>(edges(e, 1)) - 1;
      weights(from, to) = edges(e, 2);
      if (name == "undir") weights(to, from) = edges(e, 2);
    }
    const Placed distances = output({n, n});
    call::shortest_paths(session, input(weights), distances);
    Expected expected;
    for (Index v = 0; v < n; ++v) expected.push_back(near(lengths(v, 1)));
    EXPECT_TRUE(matches(rows_of(distances.read(), {0}), expected)) << name;
  }
}

RUN_SUITE_ON(Published, targets(floating_types));

using DigitNeighbours = PublishedDataTest;

TEST_P(DigitNeighbours, LeaveOneOut) {
  const Array digits = table("uci/digits.csv");
  const Index n = digits.shape[0];
  const Placed out = output(Array{Type::i64, {n, 2}, std::vector<Real>(2 * n)});
  // Nothing wraps round a box this large.
  call::nearest_in_box(session, input(digits).slice(1, 0, 64), {}, out, 1024);
  const Array nearest = out.read();
  Index right = 0;
  for (Index i = 0; i < n; ++i)
    right += static_cast<Index>(digits.values.at(static_cast<Index>(nearest(i, 1)) * 65 + 64) == digits(i, 64));
  EXPECT_EQ(right, 1776);
}

RUN_SUITE_ON(DigitNeighbours, targets({Type::f32}));

}  // namespace
}  // namespace suite
