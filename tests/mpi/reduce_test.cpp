#include <gridstride/mpi/reduce.hpp>

#include "fixture.hpp"

namespace suite {

// A user's reduction with a state of its own: the distance between the least and the greatest value.
struct Spread {
  struct Bounds {
    double low;
    double high;
  };
  template <class V>
  KOKKOS_FUNCTION Bounds identity() const {
    return {1e300, -1e300};
  }
  KOKKOS_FUNCTION Bounds step(Bounds bounds, double x) const { return merge(bounds, {x, x}); }
  KOKKOS_FUNCTION Bounds merge(Bounds x, Bounds y) const {
    return {Kokkos::min(x.low, y.low), Kokkos::max(x.high, y.high)};
  }
  KOKKOS_FUNCTION double finish(Bounds bounds) const { return bounds.high - bounds.low; }
};

namespace {

using gridstride::ArgMax;
using gridstride::ArgMin;
using gridstride::Mean;
using gridstride::Sum;
using Reduce = Ranks;

TEST_F(Reduce, SumsAsOneProcessDoes) {
  const auto a = random<float>(20'011, 3);
  Real sum = 0;
  for (const Real value : a.values) sum += value;
  const float alone = gridstride::reduce(context, a.view, Sum{});
  for_each_sharing(20'011, [&](World& ranks, Range own) {
    const std::vector found{mpi::reduce(ranks, a.rows(own), Sum{})};
    EXPECT_TRUE(near(found, std::vector{sum}, 1e-7));
    EXPECT_TRUE(near(found, std::vector{alone}, 2e-7));
    EXPECT_TRUE(same_bits_on_all_ranks(found));
    const Kokkos::View<float> out("out");
    mpi::reduce(ranks, a.rows(own), out, Sum{});
    EXPECT_EQ(read(out), found);
  });
}

TEST_F(Reduce, PartialSumsAreNotRounded) {
  const Table<float> a(4, 1, [](Index i, Index) { return i == 0 ? 0x1p30 : i == 3 ? -0x1p30 : 1; });
  for_each_sharing(4, [&](World& ranks, Range own) { EXPECT_EQ(mpi::reduce(ranks, a.rows(own), Sum{}), 2); });
}

TEST_F(Reduce, VarianceFarFromTheOrigin) {
  const Table<double> a(1001, 1, [](Index i, Index) { return 1e12 + static_cast<double>(i); });
  for_each_sharing(1001, [&](World& ranks, Range own) {
    EXPECT_NEAR(mpi::reduce(ranks, a.rows(own), gridstride::Variance{1}), 1001.0 * 1002 / 12, 1e-8);
  });
}

TEST_F(Reduce, PartsJoinWithinOneProcessToo) {
  const Table<double> a(3, 1, [](Index i, Index) { return 1e12 + static_cast<double>(i); });
  const gridstride::Unfinished<gridstride::Variance, double> op(gridstride::Variance{1});
  const auto part = [&](Range rows) { return gridstride::reduce(context, a.rows(rows), op); };
  EXPECT_EQ(op.result(op.join(part({0, 1}), part({1, 3}))), 1);
}

TEST_F(Reduce, NormNeitherOverflowsNorUnderflows) {
  for (const double scale : {0x1p700, 0x1p-700}) {
    const Table<double> a(2, 1, [&](Index i, Index) { return scale * (i == 0 ? 3 : 4); });
    for_each_sharing(
        2, [&](World& ranks, Range own) { EXPECT_EQ(mpi::reduce(ranks, a.rows(own), gridstride::Norm{}), 5 * scale); });
  }
}

TEST_F(Reduce, NaNOnAnyRankSpreads) {
  for (Index place = 0; place < 4; ++place) {
    const Table<float> a(4, 1, [&](Index i, Index) { return i == place ? not_a_number : 1; });
    for_each_sharing(4, [&](World& ranks, Range own) {
      EXPECT_TRUE(std::isnan(mpi::reduce(ranks, a.rows(own), Sum{})));
      EXPECT_TRUE(std::isnan(mpi::reduce(ranks, a.rows(own), gridstride::Min{})));
    });
  }
}

TEST_F(Reduce, PositionsAreGlobalAndTheLowestWins) {
  const Table<float> a(100, 3, [](Index i, Index j) { return i < 30 ? not_a_number : i >= 61 && j >= 1 ? -2 : 5; });
  for_each_sharing(100, [&](World& ranks, Range own) {
    const auto least = mpi::reduce(ranks, a.rows(own), ArgMin{});
    EXPECT_EQ(least.value, -2);
    EXPECT_EQ(least.index, 61 * 3 + 1);
    const Vector<gridstride::Located<float>> by_column("by column", 3);
    mpi::reduce_columns(ranks, a.rows(own), by_column, ArgMin{});
    const auto found = read(by_column);
    EXPECT_EQ((std::vector{found[0].index, found[1].index, found[2].index}), (std::vector<Index>{30, 61, 61}));
  });
}

TEST_F(Reduce, NoRowsAnywhere) {
  const Matrix<float> none("none", 0, 3);
  EXPECT_EQ(mpi::reduce(world, none, Sum{}), 0);
  EXPECT_EQ(mpi::reduce(world, none, gridstride::Min{}), infinity);
  EXPECT_EQ(mpi::reduce(world, none, ArgMin{}).index, -1);
}

TEST_F(Reduce, AUsersOperation) {
  const Table<double> a(50, 1, [](Index i, Index) { return static_cast<double>(i * i - 7); });
  for_each_sharing(50, [&](World& ranks, Range own) { EXPECT_EQ(mpi::reduce(ranks, a.rows(own), Spread{}), 49 * 49); });
}

TEST_F(Reduce, GroupMeansAndCounts) {
  constexpr Index rows = 5003;
  constexpr Index columns = 5;
  for (const Index groups : {1, 7, 3001}) {
    const auto values = random<float>(rows, columns);
    // Some labels name no group, and in the largest case some groups get no row.
    const Table<int> labels(rows, 1, [&](Index i, Index) { return static_cast<double>(i * i / 7 % (groups + 2) - 1); });
    std::vector<Real> means(groups * columns);
    std::vector<Index> sizes(groups);
    for (Index i = 0; i < rows; ++i) {
      const Index group = labels.values[i];
      if (group < 0 || group >= groups) continue;
      ++sizes[group];
      for (Index j = 0; j < columns; ++j) means[group * columns + j] += values(i, j);
    }
    for (Index at = 0; at < groups * columns; ++at) means[at] /= sizes[at / columns];
    const Matrix<float> alone("alone", groups, columns);
    gridstride::group_reduce(context, values.view, labels.elements({0, rows}), alone, Mean{});

    for_each_sharing(rows, [&](World& ranks, Range own) {
      const Matrix<float> out("out", groups, columns);
      const Vector<Index> counts("counts", groups);
      mpi::group_reduce(ranks, values.rows(own), labels.elements(own), out, counts, Mean{});
      EXPECT_TRUE(near(read(out), means, 1e-7)) << groups << " groups";
      EXPECT_TRUE(near(read(out), read(alone), 2e-7));
      EXPECT_TRUE(same_bits_on_all_ranks(read(out)));
      EXPECT_EQ(read(counts), sizes);
    });
  }
}

TEST_F(Reduce, RowsAreCountedIn64Bits) {
  constexpr Index each = (Index{1} << 33) + 1;
  EXPECT_EQ(world.first_row(each), rank * each);
  EXPECT_EQ(world.total_rows(each), size * each);
}

using Large = Ranks;

TEST_F(Large, APositionBeyond32Bits) {
  const auto values = filled<float>(1, 1, rank);
  const Index own = rank == 0 ? (Index{1} << 31) + 7 : 1;
  const Kokkos::View<float*, Kokkos::LayoutStride> repeated(values.data(), Kokkos::LayoutStride(own, 0));
  EXPECT_EQ(mpi::reduce(world, repeated, ArgMax{}).index, size == 1 ? 0 : (Index{1} << 31) + 7 + size - 2);
}

TEST_F(Large, PartialResultsBeyond2GiB) {
  constexpr Index groups = 150'000'001;
  const auto value = filled<float>(1, 1, rank + 1);
  const auto label = filled<int>(1, 1, groups - 1);
  const Matrix<float> out("out", groups, 1);
  mpi::group_reduce(world, value, Vector<int>(label.data(), 1), out, Sum{});
  const auto expected = static_cast<float>(size * (size + 1)) / 2;
  EXPECT_EQ(gridstride::reduce(context, out, Sum{}), expected);
  EXPECT_EQ(read(Vector<float>(out.data() + groups - 1, 1))[0], expected);
}

}  // namespace
}  // namespace suite
