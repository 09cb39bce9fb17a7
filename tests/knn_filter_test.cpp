// The filtered search gives the very results of the direct one, whatever the data.
#include "neighbour_fixture.hpp"

namespace suite {
namespace {

// More than one band of queries, and sizes that fill no tile.
constexpr Index query_count = 140;
const Shape usual_shape{1100, 27};

class KnnFilter : public NeighbourTest {
 protected:
  void compare(const Operand& queries, const Operand& base, const std::vector<Index>& ks = {1, 10},
               const std::vector<Metric>& metrics = inner_product_metrics, SearchOptions options = {}) const {
    for (const Metric metric : metrics) {
      for (const Index k : ks) {
        SCOPED_TRACE(name_of(metric) + ", k = " + std::to_string(k) + ", " + name_of(queries.shape) + " in " +
                     name_of(base.shape));
        const Neighbours direct = find(queries, base, k, metric, {.strategy = Strategy::tiled}, options);
        EXPECT_TRUE(are_the_same(find(queries, base, k, metric, {.strategy = Strategy::filtered}, options), direct));
        EXPECT_EQ(session.last_plan().strategy, Strategy::filtered);
      }
    }
  }

  // The first rows are the queries, so each has itself in the base.
  void compare_within(const Array& points, const std::vector<Index>& ks = {1, 10},
                      const std::vector<Metric>& metrics = inner_product_metrics) const {
    const Placed base = input(points);
    compare(base.slice(0, 0, query_count), base, ks, metrics, {.skip_self = true});
  }

  Real far_offset() const { return type == Type::f32 ? 0x1p15L : 0x1p40L; }
};

TEST_P(KnnFilter, NormalData) {
  const Placed queries = input(data.normal({query_count, usual_shape[1]}));
  compare(queries, input(data.normal(usual_shape)), {1, 2, 33});
}

TEST_P(KnnFilter, NarrowAndWideRowsInEitherOrder) {
  for (const Index columns : {2, 64, 65, 300}) {
    for (const Layout& layout : {row_major, column_major}) {
      const Placed points = input(data.normal({400, columns}), layout);
      compare(points.slice(0, 0, 40), points.slice(0, 40, 360), {3}, {Metric::euclidean, Metric::cosine});
    }
  }
}

TEST_P(KnnFilter, NearDuplicates) {
  compare_within(data.near_duplicates(usual_shape, 3));
  // Twenty rows about each centre, which low precision cannot tell apart.
  compare_within(data.clusters(usual_shape, 55, 1e-6L));
}

TEST_P(KnnFilter, MassTies) {
  compare_within(data.clusters(usual_shape, 3, 0));
  compare_within(whole({1100, 9}, 0, 1));
}

TEST_P(KnnFilter, Clusters) { compare_within(data.clusters(usual_shape, 7, 0.01L)); }

TEST_P(KnnFilter, FarFromTheOrigin) {
  compare_within(data.clusters(usual_shape, 7, 0.1L, far_offset()));
  const Placed queries = input(data.normal({query_count, usual_shape[1]}, far_offset()));
  compare(queries, input(data.normal(usual_shape)));
}

TEST_P(KnnFilter, WideExponents) {
  compare_within(data.wide_exponents(usual_shape, 30));
  compare_within(data.rows_of_many_scales(usual_shape, 40));
}

TEST_P(KnnFilter, ExtremeScales) {
  for (const Real scale : extreme_scales())
    compare_within(data.normal({200, 9}, 0, scale), {3}, {Metric::euclidean, Metric::cosine});
}

TEST_P(KnnFilter, NanAndInfiniteRows) {
  for (const Real odd : {not_a_number, infinity}) {
    for (const Index row : {0, 135, 1099}) {
      SCOPED_TRACE(testing::PrintToString(odd) + " in row " + std::to_string(row));
      Array points = data.normal(usual_shape);
      points(row, 5) = odd;
      compare_within(points, {4}, {Metric::euclidean, Metric::correlation});
    }
  }
}

TEST_P(KnnFilter, ABaseSortedFromFarToNear) {
  const Placed queries = input(data.normal({query_count, usual_shape[1]}));
  compare(queries, input(data.far_to_near(usual_shape)));
}

TEST_P(KnnFilter, BigBaseThatIsSampled) {
  const Shape shape{25'001, 16};
  compare_within(data.normal(shape), {1, 3}, {Metric::sqeuclidean, Metric::cosine});
  compare_within(data.far_to_near(shape), {3}, {Metric::euclidean});
  // A sample that takes every eighth row sees one cluster alone.
  compare_within(data.clusters(shape, 8, 0.01L), {3}, {Metric::euclidean});
}

TEST_P(KnnFilter, BigBaseWhereOneBandOfQueriesOverflows) {
  // The last query has thousands of copies, and the first band has none.
  Array points = data.normal({25'001, 16});
  for (Index row = 200; row < points.shape[0]; row += 5) {
    for (Index column = 0; column < 16; ++column) points(row, column) = points(query_count - 1, column) = 9;
  }
  compare_within(points, {1, 3}, {Metric::euclidean});
}

// Tensor cores find one neighbour in a short base in a single pass, if there are queries enough to fill the GPU.
TEST_P(KnnFilter, BigSetOfQueriesForOneNeighbour) {
  constexpr Index many = 5'003;
  const std::vector<Metric> metrics{Metric::euclidean, Metric::cosine};
  for (const Shape& shape : {Shape{1, 5}, Shape{131, 64}, Shape{261, 270}, Shape{4096, 3}}) {
    compare(input(data.normal({many, shape[1]})), input(data.normal(shape)), {1}, metrics);
  }
  // A block that takes several bands of queries must forget each one's minima.
  const Placed queries = input(data.normal({many, 6}));
  const Placed base = input(data.normal({300, 6}));
  EXPECT_TRUE(are_the_same(find(queries, base, 1, Metric::euclidean, {.strategy = Strategy::filtered, .blocks = 3}),
                           find(queries, base, 1, Metric::euclidean, {.strategy = Strategy::tiled})));
  // Each query has ten rows that low precision cannot tell apart, in several tiles.
  const Placed crowded = input(data.clusters({many + 1100, 9}, 110, 1e-5L));
  compare(crowded.slice(0, 0, many), crowded.slice(0, many, 1100), {1}, metrics);
  Array odd = data.normal({many, 9});
  odd(200, 3) = not_a_number;
  odd(many - 1, 0) = infinity;
  compare(input(odd), input(whole({700, 9}, 0, 1)), {1}, metrics);
}

RUN_SUITE_ON(KnnFilter, targets(floating_types));

}  // namespace
}  // namespace suite
