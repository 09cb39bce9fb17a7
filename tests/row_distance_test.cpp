// row_distance, with the built-in metrics and an application's own.
#include <cmath>
#include <tuple>

#include "calls/user_calls.hpp"
#include "rows_fixture.hpp"

namespace suite {
namespace {

class RowDistance : public Rows {
 protected:
  Trial distance(Metric metric, Expected expected) const {
    return {metric == Metric::euclidean ? "euclidean" : "sqeuclidean", std::move(expected),
            [this, metric](const Operand& a, const Operand& b, const Operand& out, const Plan& plan) {
              call::row_distance(session, a, b, out, metric, plan);
            }};
  }

  void check(const Array& a, const Array& b, const std::vector<Layouts>& mixes = both_orders,
             const std::vector<Plan>& plans = default_plan) const {
    SCOPED_TRACE("against " + name_of(b.shape));
    const auto trial = [&](Metric metric) { return distance(metric, reference::row_distance(a, b, metric)); };
    try_all(a, b, {trial(Metric::sqeuclidean), trial(Metric::euclidean)}, mixes, plans);
  }

  void check_random(const Shape& shape, const std::vector<Layouts>& mixes, const std::vector<Plan>& plans) {
    const Array a = random(shape);
    check(a, random(shape), mixes, plans);
    check(a, random({shape[1]}), mixes, plans);
  }

  // Two rows that differ only in their first and last columns: alone, and among ordinary rows under each strategy.
  void check_planted(const std::array<Real, 2>& from, const std::array<Real, 2>& to) {
    for (const Shape& shape : {Shape{1, 2}, {131, 3}, {9, 1025}}) {
      Array a = random(shape);
      Array b = random(shape);
      const Index row = shape[0] / 2;
      const Index last = shape[1] - 1;
      for (Index j = 0; j < last; ++j) b(row, j) = a(row, j);
      std::tie(a(row, 0), a(row, last), b(row, 0), b(row, last)) = std::tie(from[0], from[1], to[0], to[1]);
      check(a, b);
      if (last > 2)
        check(a, b, {all_row_major},
              {{.strategy = Strategy::along, .splits = 3}, {.strategy = Strategy::across, .splits = 3}});
    }
  }
};

TEST_P(RowDistance, AwkwardShapes) {
  for (const Shape& shape : awkward_shapes) check_random(shape, both_orders, default_plan);
}

TEST_P(RowDistance, EveryLayout) {
  check_random({21, 37}, layout_mixes(), both_strategies);
  check_random({67, 8200}, {{row_major, column_major, row_major}}, default_plan);
}

TEST_P(RowDistance, ShortRowsAtEveryMisalignment) {
  for (const Index offset : {1, 2, 3}) {
    const Layout shifted{.name = "shifted", .offset = offset};
    for (const Index columns : {3, 4, 5, 7}) check_random({67, columns}, {{shifted, shifted, shifted}}, default_plan);
  }
}

TEST_P(RowDistance, NarrowRowsAgainstAMisalignedVectorUnderEachStrategy) {
  for (const Index columns : {2, 4}) {
    check(random({67, columns}), random({columns}), {{row_major, misaligned, row_major}}, both_strategies);
  }
}

TEST_P(RowDistance, CallerSetLaunchShapes) {
  for (const Shape& shape : {Shape{5, 2}, {141, 13}, {132, 76}, {4, 2052}})
    check(random(shape), random(shape), both_orders, rows_plans());
}

TEST_P(RowDistance, NarrowRows) {
  for (const Index columns : {2, 3, 4}) {
    for (const Index rows : {1, 3, 3001}) check_random({rows, columns}, {all_row_major}, narrow_plans);
  }
}

TEST_P(RowDistance, EmptyInputsAreValid) {
  for (const Shape& shape : empty_shapes) check_random(shape, both_orders, default_plan);
}

TEST_P(RowDistance, EqualRowsGiveExactlyZero) {
  for (const Array& a : {constant({128, 64}, 1 + 0x1p-12L), random({128, 3})}) check(a, a);
}

TEST_P(RowDistance, StaysAccurateFarFromTheOrigin) {
  const Real base = type == Type::f32 ? 40'000 : 0x1p30L;
  check_planted({base, base}, {base + 3, base + 4});
  check(array({1, 1}, {8194}), array({1, 1}, {8195}));
  check_planted({8194, 0}, {8195, 0});
}

TEST_P(RowDistance, NeitherOverflowsNorUnderflows) {
  for (const Real scale : extreme_scales()) {
    SCOPED_TRACE(scale);
    check_planted({3 * scale, 0}, {0, 4 * scale});
  }
  check_planted({highest(type), 1}, {highest(type), 2});
}

TEST_P(RowDistance, NanAndInfinityStayInTheirRow) {
  check_planted({not_a_number, 1}, {1, 1});
  check_planted({infinity, 1}, {1, not_a_number});
  check_planted({1, infinity}, {1, 1});
  check_planted({1, infinity}, {1, infinity});
}

TEST_P(RowDistance, BigShapes) {
  for (const Shape& shape : {Shape{70'001, 3}, {1500, 200}, {3, 70'001}}) check(random(shape), random(shape));
}

TEST_P(RowDistance, BigRowsDoNotDrift) {
  const Array a = constant({2, 1 << 18}, 0.1L);
  const Real square = a.values[0] * a.values[0] * a.shape[1];
  const Real drift = type == Type::f32 ? 2e-6L : 1e-10L;
  try_all(a, constant({a.shape[1]}, 0), {distance(Metric::sqeuclidean, Expected(2, {square, drift * square}))},
          both_orders,
          {{}, {.strategy = Strategy::along, .lanes = 1, .splits = 1}, {.strategy = Strategy::across, .splits = 1}});
}

RUN_SUITE_ON(RowDistance, targets(floating_types));

class UserMetric : public Rows {
 protected:
  void check(const Shape& shape, const std::vector<Layouts>& mixes, const std::vector<Plan>& plans) {
    const Array a = random(shape);
    const Array b = random(shape);
    const Expected expected = reference::per_row(reference::difference(a, b), [](Array row) {
      for (Real& value : row.values) value = 3 * std::abs(value);
      return reference::reduce(row, Reduction::sum);
    });
    const auto run = [this](const Operand& x, const Operand& y, const Operand& out, const Plan& plan) {
      call::scaled_cityblock(session, x, y, out, 3, plan);
    };
    try_all(a, b, {{"cityblock", expected, run}}, mixes, plans);
  }
};

TEST_P(UserMetric, RunsUnderEveryPlan) {
  for (const Shape& shape : {Shape{5, 0}, {141, 13}, {4, 2052}}) check(shape, both_orders, rows_plans());
  check({3001, 3}, {all_row_major}, narrow_plans);
  check({21, 37}, layout_mixes(), default_plan);
}

RUN_SUITE_ON(UserMetric, targets({Type::f32}));

}  // namespace
}  // namespace suite
