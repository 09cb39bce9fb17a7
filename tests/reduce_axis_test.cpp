// reduce_axis with the built-in reductions, and an application's own on an axis and on a whole array.
#include <cmath>

#include "calls/user_calls.hpp"
#include "rows_fixture.hpp"

namespace suite {
namespace {

using enum Reduction;

class ReduceAxis : public Rows {
 protected:
  Trial reduction_along(int axis, Reduction reduction, Expected expected) const {
    return {name_of(reduction) + " on axis " + std::to_string(axis), std::move(expected),
            [this, axis, reduction](const Operand& a, const Operand&, const Operand& out, const Plan& plan) {
              call::reduce_axis(session, a, axis, out, reduction, plan);
            }};
  }

  void check(const Array& a, const std::vector<Reduction>& reductions, const std::vector<Layouts>& mixes = both_orders,
             const std::vector<Plan>& plans = default_plan, const std::vector<int>& axes = {0, 1}) const {
    std::vector<Trial> trials;
    for (const int axis : axes) {
      for (const Reduction reduction : reductions) {
        trials.push_back(reduction_along(axis, reduction, reference::reduce_axis(a, axis, reduction)));
      }
    }
    try_all(a, no_second_input, trials, mixes, plans);
  }

  const std::vector<Reduction> all_reductions{sum, min, max, mean, variance, sample_variance};
};

TEST_P(ReduceAxis, AwkwardShapes) {
  for (const Shape& shape : awkward_shapes) check(random(shape), all_reductions, {all_row_major});
}

TEST_P(ReduceAxis, EveryLayout) {
  std::vector<Layouts> mixes;
  for (const Layout& layout : all_layouts()) mixes.push_back({layout, layout, layout});
  check(random({21, 37}), {sum, variance}, mixes, both_strategies);
  try_all(array({2, 3}, {1, 2, 3, 4, 5, 6}), no_second_input, {reduction_along(1, sum, exactly({6, 15}))}, mixes,
          default_plan);
}

TEST_P(ReduceAxis, CallerSetLaunchShapes) {
  for (const Shape& shape : {Shape{5, 2}, {141, 13}, {132, 76}, {4, 2052}}) {
    check(random(shape), {min, mean, variance}, {all_row_major}, rows_plans());
  }
}

TEST_P(ReduceAxis, NarrowRows) {
  for (const Index columns : {2, 3, 4})
    check(random({3001, columns}), all_reductions, {all_row_major}, narrow_plans, {1});
}

TEST_P(ReduceAxis, EmptyInputsGiveTheIdentity) {
  for (const Shape& shape : empty_shapes) check(random(shape), all_reductions, {all_row_major});
}

TEST_P(ReduceAxis, NanPropagatesFromEveryPlace) {
  for (const Index columns : {3, 1025}) {
    Array a = random({7, columns});
    a(0, 0) = a(3, columns / 2) = a(6, columns - 1) = not_a_number;
    check(a, {sum, min, max, variance}, both_orders, {{}, {.strategy = Strategy::along, .splits = 2}});
  }
}

TEST_P(ReduceAxis, ValuesEqualToTheIdentityAreFound) {
  for (const Index columns : {3, 1025}) {
    const std::vector<Real> row_values{infinity, -infinity, -3, 3};
    check(tabulated(type, {4, columns}, [&](Index i) { return row_values[i / columns]; }), {min, max, sum, mean});
  }
}

TEST_P(ReduceAxis, VarianceIgnoresALargeMean) {
  const Real base = type == Type::f32 ? 50'000 : 0x1p30L;
  for (const Index rows : {3, 3003}) {
    // Columns base + (0, 1, 2), base + (0, 2, 4) and a constant.
    const Array a =
        tabulated(type, {rows, 3}, [&](Index i) { return i % 3 == 2 ? 0.1L : base + (i / 3 % 3) * (i % 3 + 1); });
    try_all(a, no_second_input, {reduction_along(0, variance, {{2.0L / 3, 1e-6L}, {8.0L / 3, 4e-6L}, {0}})},
            both_orders, rows_plans());
  }
}

TEST_P(ReduceAxis, BigVarianceSurvivesAnOutlierInFront) {
  constexpr Index rows = 1 << 17;
  const Array a = tabulated(type, {rows, 2}, [](Index i) { return i < 2 ? 1000 : 0.1L; });
  const Real gap = a.values[0] - a.values[2];
  const Real expected = gap * gap * (rows - 1) / rows / rows;
  const Real tolerance = expected * (type == Type::f32 ? 2e-7L : 1e-10L);
  try_all(a, no_second_input, {reduction_along(0, variance, {{expected, tolerance}, {expected, tolerance}})},
          both_orders, {{.strategy = Strategy::across, .splits = 1}});
}

TEST_P(ReduceAxis, BigShapes) {
  for (const Shape& shape : {Shape{70'001, 3}, {701, 300}}) check(random(shape), {sum, variance});
}

TEST_P(ReduceAxis, BigSumsDoNotDrift) {
  const Array a = constant({1 << 18, 2}, 0.1L);
  const Real total = a.values[0] * a.shape[0];
  const Real drift = type == Type::f32 ? 2e-6L : 1e-10L;
  try_all(a, no_second_input, {reduction_along(0, sum, Expected(2, {total, drift * total}))}, both_orders,
          {{}, {.strategy = Strategy::along, .lanes = 1, .splits = 1}, {.strategy = Strategy::across, .splits = 1}});
}

RUN_SUITE_ON(ReduceAxis, targets(floating_types));

class UserReduction : public Rows {
 protected:
  Array weights(const Shape& shape) {
    const Array signed_values = random(shape);
    return tabulated(type, shape, [&](Index i) { return std::abs(signed_values.values[i]); });
  }

  static Bounded centroid_of(const Array& a) {
    const Real moment = reference::dot(a, tabulated(Type::f64, a.shape, [](Index i) { return i; })).value;
    const Real centroid = moment / reference::reduce(a, sum).value;
    return {centroid, promised_error(a.type) * centroid};
  }

  Trial centroids(const Array& a, int axis) const {
    return {"centroid on axis " + std::to_string(axis), reference::per_row(axis == 0 ? transposed(a) : a, centroid_of),
            [this, axis](const Operand& x, const Operand&, const Operand& out, const Plan& plan) {
              call::centroid(session, x, axis, out, plan);
            }};
  }
};

TEST_P(UserReduction, SeesRowByRowPositionsOfAWholeArray) {
  const Array a = weights({3, 41, 37});
  for (const Layout& layout : all_layouts()) {
    const Placed placed = input(a, layout);
    for (const Plan& plan : stream_plans()) {
      EXPECT_TRUE(matches(type, call::centroid(session, placed, plan), centroid_of(a)))
          << layout.name << ", " << to_string(plan);
    }
  }
}

TEST_P(UserReduction, SeesPositionsAlongAnAxis) {
  for (const Shape& shape : {Shape{141, 13}, {4, 2052}}) {
    const Array a = weights(shape);
    try_all(a, no_second_input, {centroids(a, 0), centroids(a, 1)}, {all_row_major, all_different}, rows_plans());
  }
  const Array narrow = weights({3001, 3});
  try_all(narrow, no_second_input, {centroids(narrow, 1)}, {all_row_major}, narrow_plans);
}

RUN_SUITE_ON(UserReduction, targets({Type::f64}));

}  // namespace
}  // namespace suite
