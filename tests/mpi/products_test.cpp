#include <gridstride/mpi/products.hpp>
#include <gridstride/reduce.hpp>

#include "fixture.hpp"

namespace suite {
namespace {

class Products : public Ranks {
 protected:
  // offset + scale q' diag(weights) v
  template <class T>
  static std::vector<Real> reference(const Table<T>& q, const Table<T>& v, Real scale = 1, Real offset = 0,
                                     const Table<T>* weights = nullptr) {
    std::vector<Real> product(q.columns * v.columns, offset);
    for (Index row = 0; row < static_cast<Index>(v.view.extent(0)); ++row) {
      const Real factor = weights == nullptr ? scale : scale * (*weights)(row, 0);
      for (Index at = 0; at < q.columns * v.columns; ++at)
        product[at] += factor * q(row, at / v.columns) * v(row, at % v.columns);
    }
    return product;
  }

  template <class T>
  void check_gram(Index rows, Index columns) {
    const auto v = random<T>(rows, columns);
    const std::vector<Real> expected = reference(v, v);
    const Matrix<T> alone("alone", columns, columns);
    gridstride::gram(context, v.view, alone);
    for_each_sharing(rows, [&](World& ranks, Range own) {
      const auto m = filled<T>(columns, columns, not_a_number);
      mpi::gram(ranks, v.rows(own), m);
      const std::vector<T> found = read(m);
      EXPECT_TRUE(near(found, expected, tolerance_of<T>)) << rows << " x " << columns;
      EXPECT_TRUE(near(found, read(alone), tolerance_of<T>));
      EXPECT_TRUE(same_bits_on_all_ranks(found));
      // The other route, into the transpose, gives the same bits.
      mpi::gram(&ranks == &world ? staged : world, v.rows(own), gridstride::transposed(m));
      EXPECT_EQ(read(m), found);
    });
  }
};

TEST_F(Products, GramInSingle) {
  check_gram<float>(3001, 7);
  check_gram<float>(0, 3);
  check_gram<float>(5, 0);
}

TEST_F(Products, GramInDouble) {
  check_gram<double>(2, 1);
  check_gram<double>(203, 101);
}

TEST_F(Products, TheOldResultIsAddedOnce) {
  const auto v = random<float>(301, 5);
  const auto weights = random<float>(301, 1);
  for_each_sharing(301, [&](World& ranks, Range own) {
    const auto m = filled<double>(5, 5, 100);
    mpi::gram(ranks, v.rows(own), weights.elements(own), m, {.alpha = -2, .beta = 3});
    EXPECT_TRUE(near(read(m), reference(v, v, -2, 300, &weights), 1e-6));
  });
}

TEST_F(Products, InnerProductsOfTallMatrices) {
  const auto q = random<double>(2003, 9, -0.5);
  const auto v = random<double>(2003, 4, -0.5);
  const auto alone = filled<double>(9, 4, 1);
  gridstride::gemm(context, gridstride::transposed(q.view), v.view, alone, {.alpha = 0.5, .beta = -1});
  for_each_sharing(2003, [&](World& ranks, Range own) {
    const auto c = filled<double>(9, 4, 1);
    mpi::inner_products(ranks, q.rows(own), v.rows(own), c, {.alpha = 0.5, .beta = -1});
    EXPECT_TRUE(near(read(c), reference(q, v, 0.5, -1), 1e-13));
    EXPECT_TRUE(near(read(c), read(alone), 1e-13));
    EXPECT_TRUE(same_bits_on_all_ranks(read(c)));
  });
}

TEST_F(Products, Dot) {
  const auto a = random<float>(10'007, 1);
  const auto b = random<float>(10'007, 1);
  for_each_sharing(10'007, [&](World& ranks, Range own) {
    EXPECT_TRUE(near(std::vector{mpi::dot(ranks, a.elements(own), b.elements(own))}, reference(a, b), 2e-7));
  });
}

TEST_F(Products, ALargeResultCostsARankAboutTwiceItsSize) {
  constexpr Index columns = 240;
  const Matrix<double> m("m", columns, columns);
  mpi::gram(world, filled<double>(1, columns, 1), m);
  EXPECT_EQ(read(m), std::vector<double>(columns * columns, size));
  EXPECT_EQ(world.bytes_sent(), 2 * columns * columns * 8 / size * (size - 1));
}

TEST_F(Products, OnAPartOfTheRanks) {
  MPI_Comm half = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, rank % 2, rank, &half);
  World some(context, half);
  MPI_Comm_free(&half);
  const auto a = filled<double>(1, 1, rank % 2 + 1);
  EXPECT_EQ(mpi::dot(some, a, a), rank % 2 == 0 ? (size + 1) / 2 : size / 2 * 4);
}

}  // namespace
}  // namespace suite
