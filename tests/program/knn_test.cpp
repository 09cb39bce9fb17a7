#include <algorithm>
#include <cmath>

#include "compare_test.hpp"
#include "harness/check_neighbours.hpp"
#include "harness/point_sets.hpp"
#include "harness/random.hpp"

namespace gridstride::program {
namespace {

using testing::HasSubstr;

class Knn : public CompareCommand {
 protected:
  void SetUp() override {
    CompareCommand::SetUp();
    write("base.csv", "0,0\n3,4\n6,8\n");
    write("queries.csv", "3,4\n6,0\n");
  }

  const std::string header = "query,rank,index,distance\n";
};

TEST_F(Knn, RunsOnEachBackend) {
  for (const std::string& run : run_on_each_backend()) {
    EXPECT_EQ(output_of(run + " knn queries.csv base.csv -k 2"), header + "0,0,1,0\n0,1,0,5\n1,0,1,5\n1,1,0,6\n");
    EXPECT_EQ(output_of(run + " knn -k 1 base.csv base.csv --skip-self --metric minkowski --p inf"),
              header + "0,0,1,4\n1,0,0,4\n2,0,1,4\n");
  }
}

TEST_F(Knn, WritesEachFormat) {
  const std::string run = "gridstride run knn queries.csv base.csv -k 1 --dtype f32 -o ";
  EXPECT_EQ(output_of(run + "n.tsv && cat n.tsv"), "query\trank\tindex\tdistance\n0\t0\t1\t0\n1\t0\t1\t5\n");
  EXPECT_EQ(output_of(run + "n.npy && gridstride run copy n.npy"), "0,0,1,0\n1,0,1,5\n");
}

TEST_F(Knn, RefusesWhatCannotBeAnswered) {
  write("wide.csv", "1,2,3\n");
  const std::string run = "gridstride run knn queries.csv base.csv -o n.csv ";
  expect_refusal(run + "-k 4", "at least 4 rows");
  expect_refusal(run + "-k 3 --skip-self", "at least 4 rows");
  for (const std::string k : {"-k 0", "-k 1.5", "-k 1e30"}) expect_refusal(run + k, "-k must be a whole number");
  expect_refusal(run + "-k 1 --data sorted", "for generated data");
  expect_refusal("gridstride run knn wide.csv base.csv -k 1", "same number of columns");
  expect_refusal("gridstride run pairwise base.csv -k 1", "does not take -k");
  EXPECT_FALSE(exists("n.csv"));
}

TEST_F(Knn, ComparesEachStrategyOnEachKindOfData) {
  for (const std::string data : {"normal", "clustered", "sorted"}) {
    expect_verified("knn --shape 40x900x25 -k 5 --plan strategy=tiled --plan strategy=filtered --plan strategy=rows " +
                    ("--data " + data));
  }
  expect_verified("pairwise --shape 50x7 --one-set --data clustered");
  expect_verified("knn base.csv base.csv -k 2 --skip-self --metric cosine");
}

TEST_F(Knn, InspectExplainsTheSearch) {
  const std::string inspect = "gridstride inspect knn --shape 40x900x25 --backend openmp --json - --plan strategy=";
  EXPECT_THAT(output_of(inspect + "tiled"), HasSubstr("the 40 x 900 pairs, 25 terms deep, are all measured"));
  EXPECT_THAT(output_of(inspect + "filtered"), HasSubstr("an error bound cannot rule out"));
}

// Base row j lies at |j - 3| from every query, but for row 5, which is a little further.
double error_of(std::vector<double> distances, std::vector<Index> indices) {
  const auto distance = [](Index, Index j) { return relative_to_itself(j == 5 ? 2 + 1e-9 : std::abs(double(j) - 3)); };
  const Shape shape = Shape::matrix(1, 4, Layout::row);
  const Check check = check_neighbours({shape, Shape::matrix(8, 1, Layout::row), false, distance}, 1e-6);
  const Array output{Dtype::f64, shape, {std::shared_ptr<void>(), distances.data()}};
  const Array found{Dtype::i64, shape, {std::shared_ptr<void>(), indices.data()}};
  return std::max(check.error(output), check.index_error(output, found)) / check.tolerance;
}

TEST(CheckNeighbours, AllowsNearTiesAndNothingElse) {
  EXPECT_EQ(error_of({0, 1, 1, 2}, {3, 2, 4, 1}), 0);
  EXPECT_LT(error_of({0, 1, 1, 2}, {3, 2, 4, 5}), 1);
  EXPECT_GT(error_of({0, 1, 1, 3}, {3, 2, 4, 0}), 1) << "a neighbour is missed";
  EXPECT_GT(error_of({0, 1, 1, 2}, {3, 2, 4, 0}), 1) << "an index is not at its distance";
  EXPECT_GT(error_of({0, 1, 1, 2}, {3, 2, 2, 1}), 1) << "an index comes twice";
  EXPECT_GT(error_of({0, 1, 1, 2}, {3, 4, 2, 1}), 1) << "equals are out of order";
  EXPECT_GT(error_of({0, 1, 1, 2}, {3, 2, 4, -1}), 1) << "an index is not written";
}

Array normal_points(Index rows, int seed) {
  Array points = open_cpu()->allocate(Dtype::f64, Shape::matrix(rows, 6, Layout::column));
  fill_normal(points, seed);
  return points;
}

TEST(PointSets, ClusteredSetsShareTheirCentres) {
  const Array a = normal_points(20, 1);
  const Array b = normal_points(2000, 2);
  gather_in_clusters(a, 1);
  gather_in_clusters(b, 2);
  const DistanceReference distance = distance_reference({}, a, b, {});
  for (Index i = 0; i < a.shape.rows; ++i) {
    EXPECT_GT(Reader<double>(a)(i, 0), 990);
    const double near = fold<Total>(b.shape.rows, [&](Index j) { return distance(i, j).value < 1; }).sum();
    EXPECT_THAT(near, testing::AllOf(testing::Gt(3), testing::Lt(60)));
  }
}

TEST(PointSets, SortedRowsApproachTheQueries) {
  const Array base = normal_points(1000, 2);
  order_far_to_near(base);
  const DistanceReference distance = distance_reference({}, normal_points(1, 1), base, {});
  for (Index j = 100; j < 1000; j += 100) EXPECT_LT(distance(0, j).value, distance(0, j - 100).value);
}

}  // namespace
}  // namespace gridstride::program
