#include <gridstride/mpi/covariance.hpp>

#include "fixture.hpp"

namespace suite {
namespace {

class Covariance : public Ranks {
 protected:
  template <class T>
  static std::vector<Real> means_of(const Table<T>& v) {
    const auto rows = static_cast<Index>(v.view.extent(0));
    std::vector<Real> means(v.columns);
    for (Index j = 0; j < v.columns; ++j) {
      for (Index i = 0; i < rows; ++i) means[j] += v(i, j) - v(0, j);
      means[j] = v(0, j) + means[j] / rows;
    }
    return means;
  }

  template <class T>
  static std::vector<Real> reference(const Table<T>& v, int ddof) {
    const auto rows = static_cast<Index>(v.view.extent(0));
    const std::vector<Real> means = means_of(v);
    std::vector<Real> result(v.columns * v.columns);
    for (Index at = 0; at < v.columns * v.columns; ++at) {
      const Index j = at / v.columns;
      const Index k = at % v.columns;
      for (Index i = 0; i < rows; ++i) result[at] += (v(i, j) - means[j]) * (v(i, k) - means[k]);
      result[at] /= rows - ddof;
    }
    return result;
  }

  template <class T>
  void check(const Table<T>& v) {
    const std::vector<Real> expected = reference(v, 1);
    const Matrix<T> alone("alone", v.columns, v.columns);
    gridstride::covariance(context, v.view, alone);
    for_each_sharing(static_cast<Index>(v.view.extent(0)), [&](World& ranks, Range own) {
      const auto out = filled<T>(v.columns, v.columns, not_a_number);
      mpi::covariance(ranks, v.rows(own), out);
      const std::vector<T> found = read(out);
      EXPECT_TRUE(near(found, expected, tolerance_of<T>)) << v.columns << " columns";
      EXPECT_TRUE(near(found, read(alone), tolerance_of<T>));
      EXPECT_TRUE(same_bits_on_all_ranks(found));
      mpi::covariance(ranks, v.rows(own), gridstride::transposed(out));
      EXPECT_EQ(read(out), found) << "it is not symmetric";
    });
  }
};

TEST_F(Covariance, FarFromTheOrigin) {
  check(random<float>(2003, 6, 50'000));
  check(random<double>(211, 37, 1e9));
}

TEST_F(Covariance, WhenEachRankHasItsOwnMean) {
  check(Table<double>(400, 3, [](Index i, Index j) { return 1e6 + std::pow(static_cast<double>(i) / 400, j + 1); }));
}

TEST_F(Covariance, OfFewerRowsThanRanks) {
  const Table<float> v(3, 2,
                       [](Index i, Index j) { return static_cast<double>(j == 0 ? 50'000 + i : 20'000 + 2 * i); });
  for_each_sharing(3, [&](World& ranks, Range own) {
    const Matrix<float> out("out", 2, 2);
    mpi::covariance(ranks, v.rows(own), out);
    EXPECT_EQ(read(out), (std::vector<float>{1, 2, 2, 4}));
  });
}

TEST_F(Covariance, OfNoRowsIsNaN) {
  const Matrix<float> out("out", 1, 1);
  mpi::covariance(world, Matrix<float>("none", 0, 1), out);
  EXPECT_TRUE(std::isnan(read(out)[0]));
}

TEST_F(Covariance, ConstantAndNaNColumnsCorrelateAsNaNAndSpoilNoOthers) {
  const Table<double> v(77, 4, [](Index i, Index j) {
    const auto x = static_cast<double>(i);
    return j == 0 ? 0.1 : j == 1 ? x : j == 2 ? -3 * x : i == 76 ? not_a_number : x;
  });
  const double n = not_a_number;
  for_each_sharing(77, [&](World& ranks, Range own) {
    const Matrix<double> out("out", 4, 4);
    mpi::correlation(ranks, v.rows(own), out);
    EXPECT_TRUE(near(read(out), std::vector<double>{n, n, n, n, n, 1, -1, n, n, -1, 1, n, n, n, n, n}, 1e-15));
  });
}

TEST_F(Covariance, StreamedMomentsMerge) {
  const auto v = random<double>(1001, 5, 100);
  for_each_sharing(1001, [&](World& ranks, Range own) {
    gridstride::Moments moments(context, 5);
    for (Index first = own.first; first < own.second; first += 100)
      moments.add(context, v.rows({first, std::min(first + 100, own.second)}));
    gridstride::Moments whole(context, 5);
    mpi::merge(ranks, moments, whole);
    EXPECT_EQ(moments.count(), own.second - own.first);
    EXPECT_EQ(whole.count(), 1001);
    const Vector<double> means("means", 5);
    const Matrix<double> out("out", 5, 5);
    whole.mean(context, means);
    whole.covariance(context, out, {.ddof = 0});
    EXPECT_TRUE(near(read(means), means_of(v), 1e-15));
    EXPECT_TRUE(near(read(out), reference(v, 0), 1e-13));
  });
}

TEST_F(Covariance, CountsBeyond32Bits) {
  // Each rank has seen 2^33 copies of its own number.
  constexpr Index each = Index{1} << 33;
  gridstride::Moments moments(context, 1);
  const Table<double> sums(3, 1, [&](Index i, Index) { return i == 0 ? rank : 0; });
  moments.restore(context, each, sums.elements({0, 3}));
  mpi::merge(world, moments, moments);
  EXPECT_EQ(moments.count(), size * each);
  const Matrix<double> out("out", 1, 1);
  moments.covariance(context, out, {.ddof = 0});
  EXPECT_DOUBLE_EQ(read(out)[0], (size * size - 1) / 12.0);
}

}  // namespace
}  // namespace suite
