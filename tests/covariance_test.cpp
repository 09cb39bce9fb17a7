// covariance, correlation and Moments.
#include <algorithm>
#include <cmath>

#include "support/fixture.hpp"
#include "support/reference_moments.hpp"

namespace suite {
namespace {

class Covariance : public BackendTest {
 protected:
  void check(const Array& v, const std::vector<Layouts>& mixes = both_orders,
             const std::vector<Plan>& plans = {{}, {.splits = 3}}, int ddof = 1) const {
    const Expected covariances = reference::statistic(v, Statistic::covariance, ddof);
    const Expected correlations = reference::statistic(v, Statistic::correlation);
    for (const Layouts& layouts : mixes) {
      const Placed rows = input(v, layouts[0]);
      for (const Plan& plan : plans) {
        SCOPED_TRACE(describe(v.shape, layouts, plan));
        const Placed first = output({v.shape[1], v.shape[1]}, layouts[1]);
        call::covariance(session, rows, first, ddof, plan);
        const Array covariance = first.read();
        EXPECT_TRUE(matches(covariance, covariances)) << "covariance";
        EXPECT_TRUE(is_symmetric(covariance));

        const Placed second = output(first.shape, layouts[2]);
        call::correlation(session, rows, second, plan);
        const Array correlation = second.read();
        EXPECT_TRUE(matches(correlation, correlations)) << "correlation";
        EXPECT_TRUE(is_symmetric(correlation));
        EXPECT_TRUE(std::ranges::none_of(correlation.values, [](Real r) { return std::abs(r) > 1; }));
      }
    }
  }

  // Repeating rows changes no covariance about the whole population, so a few of them give the reference.
  void check_repeated(const Array& rows, Index elements, const std::vector<Layouts>& mixes,
                      const std::vector<Plan>& plans = default_plan) const {
    const Array v = repeated(rows, elements);
    const Expected expected = reference::statistic(rows, Statistic::covariance, 0);
    for (const Layouts& layouts : mixes) {
      const Placed placed = input(v, layouts[0]);
      for (const Plan& plan : plans) {
        SCOPED_TRACE(describe(v.shape, layouts, plan));
        const Placed out = output({v.shape[1], v.shape[1]}, layouts[1]);
        call::covariance(session, placed, out, 0, plan);
        EXPECT_TRUE(matches(out.read(), expected));
        EXPECT_TRUE(is_symmetric(out.read()));
      }
    }
  }

  Array repeated(const Array& rows, Index elements) const {
    return tabulated(type, {(elements / rows.size() + 1) * rows.shape[0], rows.shape[1]},
                     [&](Index i) { return rows.values[i % rows.size()]; });
  }

  // From this many elements on, f32 rows are centred on the mean of every 251st.
  Index sampled_size() const { return session.backend().is_gpu ? 1 << 23 : 1 << 17; }

  // Repeated, its sample is its first row, which lies far from the others.
  Array misleading(Index width) {
    Array rows = far_away({251, width});
    for (Index j = 0; j < width; ++j) rows(0, j) = rounded(type, rows(0, j) + 3 + j % 5);
    return rows;
  }

  // So far from 0 that only about ten bits vary.
  Array far_away(const Shape& shape) {
    const Array near = random(shape);
    const Real base = type == Type::f32 ? 0x1p13L : 0x1p42L;
    return tabulated(type, shape, [&](Index i) { return base * (1 + i % shape[1] % 3) + near.values[i]; });
  }
};

TEST_P(Covariance, EveryWidth) {
  for (const Index width : {1, 2, 3, 4, 7, 16, 21, 64, 131}) check(random({width % 2 == 0 ? 200 : 201, width}));
}

TEST_P(Covariance, SizesAroundWhatOneBlockHolds) {
  for (const Shape& shape : {Shape{1617, 2}, {1618, 2}, {8, 64}, {9, 64}, {2, 65}, {70, 41}})
    check(far_away(shape), both_orders, default_plan);
}

TEST_P(Covariance, EveryLayout) {
  for (const Index width : {3, 12}) check(far_away({132, width}), layout_mixes(), default_plan);
}

TEST_P(Covariance, StaysAccurateFarFromTheOrigin) {
  const Placed out = output({2, 2});
  call::covariance(session, input(array({3, 2}, {50'000, 20'000, 50'001, 20'002, 50'002, 20'004})), out);
  EXPECT_TRUE(matches(out.read(), exactly({1, 2, 2, 4})));
  for (const Shape& shape : {Shape{5003, 2}, {1031, 9}, {301, 67}}) check(far_away(shape));
}

TEST_P(Covariance, AnOutlierInTheFirstRowCostsNoAccuracy) {
  Array v = random({5003, 3});
  v(0, 1) = 1000;
  check(v);
}

TEST_P(Covariance, DegreesOfFreedom) {
  for (const int ddof : {0, 2, 5, 6}) check(random({5, 3}), {all_row_major}, default_plan, ddof);
}

TEST_P(Covariance, TooFewRowsGiveNan) {
  for (const Shape& shape : {Shape{0, 3}, {1, 3}, {0, 0}, {5, 0}}) check(random(shape));
}

TEST_P(Covariance, ConstantAndProportionalColumns) {
  for (const Index length : {3, 1031}) {
    Array v = random({length, 5});
    for (Index i = 0; i < length; ++i) {
      v(i, 0) = 7;
      v(i, 1) = rounded(type, 0.1L);
      v(i, 4) = -2 * v(i, 3);
    }
    check(v);
  }
}

TEST_P(Covariance, NanStaysInItsRowAndColumn) {
  Array v = random({301, 3});
  v(300, 1) = not_a_number;
  check(v);
}

TEST_P(Covariance, AResultInF64) {
  for (const Array& v : {far_away({301, 5}), far_away({4, 136})}) {
    const Placed out(session, Placed::Role::output, Type::f64, {v.shape[1], v.shape[1]}, row_major);
    call::covariance(session, input(v), out);
    EXPECT_TRUE(matches(out.read(), reference::statistic(v, Statistic::covariance)));
  }
}

TEST_P(Covariance, BigShapes) {
  for (const Shape& shape : {Shape{200'003, 2}, {10'000, 20}}) check(far_away(shape), both_orders, default_plan);
}

TEST_P(Covariance, FewWideRows) {
  for (const Shape& shape : {Shape{2, 8}, {3, 21}, {7, 65}, {33, 200}})
    check(far_away(shape), layout_mixes(), default_plan);
  check(random({9, 264}), both_orders, {{}, {.blocks = 2}}, 0);
  check(random({2, 70}), {all_row_major}, default_plan, 2);
}

TEST_P(Covariance, FewWideRowsWithSpecialColumns) {
  Array v = random({5, 136});
  for (Index i = 0; i < v.shape[0]; ++i) {
    v(i, 1) = rounded(type, 0.1L);
    v(i, 130) = -2 * v(i, 3);
  }
  v(4, 70) = not_a_number;
  v(2, 133) = infinity;
  check(v);
}

TEST_P(Covariance, FewWideRowsOfTinySpread) {
  if (type != Type::f64) GTEST_SKIP() << "no f32 is so small";
  const Array v = tabulated(type, {4, 136}, [](Index i) { return 0x1p-515L * Real(i * i % 7); });
  const Placed out = output({136, 136});
  call::correlation(session, input(v), out);
  EXPECT_TRUE(matches(out.read(), reference::statistic(v, Statistic::correlation)));
}

TEST_P(Covariance, WideResultsOfEveryLengthAndEdge) {
  for (const Shape& shape : {Shape{17, 161}, {48, 200}, {150, 136}, {175, 172}})
    check(far_away(shape), both_orders, {{.blocks = 4, .splits = 1}, {.splits = 2}});
}

TEST_P(Covariance, BigFewWideRows) { check(far_away({3, 1544}), {all_row_major}, default_plan); }

TEST_P(Covariance, BigAndWide) { check(far_away({2900, 267}), both_orders, default_plan); }

TEST_P(Covariance, BigWithAMisleadingSample) {
  if (type != Type::f32) GTEST_SKIP() << "f64 rows are never sampled";
  for (const Index width : {1, 2, 3, 7, 13, 32, 43, 64, 65})
    check_repeated(misleading(width), sampled_size(), both_orders);
  check_repeated(misleading(20), sampled_size(), {all_row_major}, {{.splits = 1}, {.blocks = 3, .splits = 7}});
}

TEST_P(Covariance, BigWithSpecialColumns) {
  Array rows = random({251, 6});
  for (Index i = 0; i < rows.shape[0]; ++i) rows(i, 1) = rounded(type, 0.1L);
  rows(100, 2) = not_a_number;
  rows(200, 4) = infinity;
  check_repeated(rows, sampled_size(), {all_row_major});
}

RUN_SUITE_ON(Covariance, targets(floating_types));

class Moments : public Covariance {
 protected:
  void expect_moments_of(const Array& v, const call::Moments& moments) const {
    EXPECT_EQ(moments.count(), v.shape[0]);
    const Index width = v.shape[1];
    using enum Statistic;
    for (const Statistic statistic : {mean, scatter, covariance, correlation}) {
      const Placed out = output(statistic == mean ? Shape{width} : Shape{width, width}, every_other);
      moments.read(statistic, out);
      const Array result = out.read();
      EXPECT_TRUE(matches(result, reference::statistic(v, statistic))) << "statistic " << static_cast<int>(statistic);
      EXPECT_TRUE(statistic == mean || is_symmetric(result));
    }
  }
};

TEST_P(Moments, TakeChunksOfAnySize) {
  for (const Index width : {1, 3, 20, 67}) {
    SCOPED_TRACE(width);
    const Array v = far_away({400, width});
    const Placed rows = input(v, width == 3 ? column_major : row_major);
    const call::Moments moments(session, width);
    for (const Index length : {0, 1, 1, 0, 2, 261, 1, 134, 0}) moments.add(rows.slice(0, moments.count(), length));
    expect_moments_of(v, moments);
  }
}

TEST_P(Moments, BigChunksWithAMisleadingSample) {
  const Array v = repeated(misleading(3), 2 * sampled_size() + 3000);
  const Placed rows = input(v);
  const call::Moments moments(session, 3);
  const Index half = v.shape[0] / 2 / 251 * 251;
  moments.add(rows.slice(0, 0, half));
  moments.add(rows.slice(0, half, v.shape[0] - half));
  expect_moments_of(v, moments);
}

TEST_P(Moments, MergeInAnyOrder) {
  const Array v = far_away({300, 5});
  const Placed rows = input(v);
  const auto part = [&](Index first, Index count) {
    const call::Moments moments(session, 5);
    moments.add(rows.slice(0, first, count));
    return moments;
  };
  const call::Moments tail = part(299, 1);
  tail.merge(part(0, 0));
  tail.merge(part(0, 100));
  const call::Moments all = part(0, 0);
  all.merge(part(100, 150));
  all.merge(tail);
  all.add(rows.slice(0, 250, 49));
  expect_moments_of(v, all);
  EXPECT_EQ(tail.count(), 101);
}

TEST_P(Moments, MergedWithThemselvesCountEachRowTwice) {
  const Array twice = tabulated(type, {14, 3}, [](Index i) { return i % 21 * (i % 21) % 11; });
  const call::Moments moments(session, 3);
  moments.add(input(twice).slice(0, 0, 7));
  moments.merge(moments);
  expect_moments_of(twice, moments);
}

TEST_P(Moments, OfNoRows) { expect_moments_of(random({0, 3}), call::Moments(session, 3)); }

TEST_P(Moments, SurviveWhatTheyRefuse) {
  const Array v = random({9, 5});
  const Placed rows = input(v);
  const call::Moments moments(session, 5);
  moments.add(rows);
  EXPECT_TRUE(refuses([&] { moments.add(rows.slice(1, 0, 4)); }, {"Moments::add", "4", "5"}));
  EXPECT_TRUE(refuses([&] { moments.add(rows, {.threads = 4096}); }, {"Moments::add", "4096"}));
  EXPECT_TRUE(refuses([&] { moments.merge(call::Moments(session, 4)); }, {"Moments::merge", "4", "5"}));
  EXPECT_TRUE(refuses([&] { moments.read(Statistic::scatter, output({5, 4})); }, {"Moments::scatter", "4", "5"}));
  EXPECT_TRUE(refuses([&] { const call::Moments negative(session, -1); }, {"Moments", "-1"}));
  expect_moments_of(v, moments);
}

RUN_SUITE_ON(Moments, targets(floating_types));

}  // namespace
}  // namespace suite
