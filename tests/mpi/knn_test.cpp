#include <algorithm>

#include <gridstride/mpi/neighbours.hpp>

#include "fixture.hpp"

namespace suite {
namespace {

class Knn : public Ranks {
 protected:
  struct Found {
    std::vector<Index> indices;
    std::vector<Real> distances;
  };

  template <class T>
  static Found by_sorting(const Table<T>& queries, const Table<T>& base, Index k,
                          const gridstride::NeighbourOptions& options) {
    Found found;
    for (Index query = 0; query < static_cast<Index>(queries.view.extent(0)); ++query) {
      std::vector<std::pair<Real, Index>> all;
      for (Index row = 0; row < static_cast<Index>(base.view.extent(0)); ++row) {
        Real squares = 0;
        for (Index j = 0; j < base.columns; ++j) squares += std::pow(queries(query, j) - base(row, j), 2);
        const Index index = row + options.index_offset;
        if (!options.skip_self || index != query) all.emplace_back(std::sqrt(squares), index);
      }
      std::ranges::sort(all);
      all.resize(k, {infinity, -1});
      for (const auto& [distance, index] : all) {
        found.indices.push_back(index);
        found.distances.push_back(distance);
      }
    }
    return found;
  }

  template <class T>
  void check(const Table<T>& queries, const Table<T>& base, Index k, const Found& expected,
             const gridstride::NeighbourOptions& options = {}) {
    const Index count = queries.view.extent(0);
    const Matrix<Index> indices("indices", count, k);
    const Matrix<T> distances("distances", count, k);
    gridstride::knn(context, queries.view, base.view, indices, distances, gridstride::Euclidean{}, options);
    EXPECT_EQ(read(indices), expected.indices) << "in one process";
    for_each_sharing(static_cast<Index>(base.view.extent(0)), [&](World& ranks, Range own) {
      Kokkos::deep_copy(indices, -7);
      Kokkos::deep_copy(distances, -7);
      mpi::knn(ranks, queries.view, base.rows(own), indices, distances, gridstride::Euclidean{}, options);
      EXPECT_EQ(read(indices), expected.indices) << count << " queries, k = " << k;
      EXPECT_TRUE(near(read(distances), expected.distances, tolerance_of<T>));
      EXPECT_TRUE(same_bits_on_all_ranks(read(distances)));
    });
  }

  template <class T>
  void check(const Table<T>& queries, const Table<T>& base, Index k, const gridstride::NeighbourOptions& options = {}) {
    check(queries, base, k, by_sorting(queries, base, k, options), options);
  }

  // Small whole numbers: distances are exact, and many tie.
  static Table<float> lattice(Index rows) {
    return {rows, 3, [](Index i, Index j) { return static_cast<double>((i * i * (j + 1) + i * j * j) % 11); }};
  }
};

TEST_F(Knn, FindsWhatSortingFinds) {
  const auto base = random<double>(1201, 6);
  check(random<double>(1, 6), base, 5);
  check(random<double>(67, 6), base, 1);
  check(random<double>(203, 6), base, 33);
}

TEST_F(Knn, TiesGoToTheLowestGlobalIndex) {
  for (const Index k : {1, 2, 129}) check(lattice(37), lattice(1000), k);
}

TEST_F(Knn, SkipsSelfOnWhicheverRankItIs) { check(lattice(101), lattice(101), 3, {.skip_self = true}); }

TEST_F(Knn, IndicesBeyond32Bits) { check(lattice(9), lattice(101), 3, {.index_offset = Index{1} << 40}); }

TEST_F(Knn, TooFewRowsNoQueriesOrNoK) {
  check(lattice(5), lattice(2), 4);
  check(lattice(5), lattice(0), 2);
  check(lattice(0), lattice(9), 2);
  check(lattice(5), lattice(9), 0);
}

TEST_F(Knn, NaNSortsLastButBeforeAnEmptyPlace) {
  const std::vector<double> rows{infinity, 2, not_a_number, infinity, 1};
  check(Table<float>(1, 1, [](Index, Index) { return 0; }), Table<float>(5, 1, [&](Index i, Index) { return rows[i]; }),
        6, Found{{4, 1, 0, 3, 2, -1}, {1, 2, infinity, infinity, not_a_number, infinity}});
}

}  // namespace
}  // namespace suite
