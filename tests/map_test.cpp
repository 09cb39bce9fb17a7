// map, for_each and map_reduce with an application's functors.
#include <cmath>

#include "calls/user_calls.hpp"
#include "support/fixture.hpp"

namespace suite {
namespace {

// Whole numbers in a pattern of long period, small enough for the functors' arithmetic to be exact.
Array small_integers(Type type, const Shape& shape, Index seed) {
  return tabulated(type, shape, [&](Index i) { return (i + seed) * (2 * seed + 31) % 2003 - 1001; });
}

class Map : public BackendTest {
 protected:
  static Expected squares_plus_half(const Array& a) {
    Expected expected(a.size());
    for (Index i = 0; i < a.size(); ++i) expected[i].value = a.values[i] * a.values[i] + 0.5L;
    return expected;
  }

  void check(const Shape& shape, const Layouts& layouts, const Plan& plan = {}) const {
    SCOPED_TRACE(describe(shape, layouts, plan));
    const Array a = small_integers(type, shape, 1);
    const Placed out = output(shape, layouts[2]);
    call::map_square(session, input(a, layouts[0]), 0.5, out, plan);
    EXPECT_TRUE(matches(out.read(), squares_plus_half(a)));
  }
};

TEST_P(Map, EveryLayout) {
  for (const Layouts& layouts : layout_mixes()) check({3, 19, 13}, layouts);
}

TEST_P(Map, TransposesBlocksWithRaggedEdges) {
  for (const Shape& shape : {Shape{16, 16}, {37, 83}, {150, 17}, {19, 3, 70}}) {
    for (const Plan& plan : {Plan{}, Plan{.blocks = 3}, Plan{.items = 1}, Plan{.items = 9}}) {
      check(shape, {row_major, row_major, column_major}, plan);
      check(shape, {column_major, row_major, row_major}, plan);
    }
  }
}

TEST_P(Map, AwkwardLengthsAndLaunchShapes) {
  for (const Plan& plan : stream_plans()) {
    for (const Index n : {0, 1, 33, 9001}) check({n}, {misaligned, misaligned, misaligned}, plan);
  }
}

TEST_P(Map, WorksInPlace) {
  const Array a = small_integers(type, {23, 45}, 1);
  for (const Layout& layout : all_layouts()) {
    const Placed x = output(a, layout);
    call::map_square(session, x, 0.5, x);
    EXPECT_TRUE(matches(x.read(), squares_plus_half(a))) << layout.name;
  }
}

TEST_P(Map, BigArrays) { check({400'009}, all_row_major); }

RUN_SUITE_ON(Map, targets(floating_types));

// These calls fix their own element types.
class MapMany : public BackendTest {
 protected:
  void check_broadcast(const Shape& shape, const Layouts& layouts, const Plan& plan = {}) const {
    SCOPED_TRACE(describe(shape, layouts, plan));
    const Array a = small_integers(type, shape, 1);
    const Array row = small_integers(type, {shape[1]}, 2);
    const Array column = small_integers(type, {shape[0]}, 3);
    const Array expected = tabulated(
        type, shape, [&](Index i) { return a.values[i] * row.values[i % shape[1]] + column.values[i / shape[1]] - 7; });
    const Placed out = output(shape, layouts[2]);
    call::map_broadcast(session, input(a, layouts[0]), input(row, layouts[1]), input(column, layouts[1]),
                        input(constant({}, 7), misaligned), out, plan);
    EXPECT_TRUE(matches(out.read(), exactly(expected.values)));
  }

  void check_visits(const Shape& shape, const Plan& plan = {}) const {
    SCOPED_TRACE(name_of(shape) + " " + to_string(plan));
    const Placed visits = output(tabulated(Type::i32, shape, [](Index) { return 0; }), {.pitch = 1});
    call::count_visits(session, visits, plan);
    EXPECT_TRUE(matches(visits.read(), Expected(element_count(shape), {1})));
  }
};

TEST_P(MapMany, BroadcastsRowsColumnsAndScalars) {
  for (const Layouts& layouts : layout_mixes()) check_broadcast({19, 37}, layouts);
  for (const Shape& shape : {Shape{1, 1}, {1, 67}, {67, 1}, {0, 4}, {700, 3}, {16, 16}}) {
    check_broadcast(shape, all_row_major);
    check_broadcast(shape, all_column_major);
  }
  for (const Plan& plan : stream_plans()) check_broadcast({7, 1028}, all_row_major, plan);
}

TEST_P(MapMany, RefusesABroadcastOfTheWrongLength) {
  const Placed a = input(random({11, 13}));
  const Placed eleven = input(random({11}));
  const Placed thirteen = input(random({13}));
  const Placed scalar = input(random({}));
  const Placed out = output(a.shape);
  EXPECT_TRUE(refuses([&] { call::map_broadcast(session, a, eleven, eleven, scalar, out); }, {"map", "11", "13"}));
  EXPECT_TRUE(refuses([&] { call::map_broadcast(session, a, thirteen, thirteen, scalar, out); }, {"map", "11", "13"}));
  EXPECT_TRUE(out.unchanged());
}

TEST_P(MapMany, RefusesABroadcastFromItsOwnOutput) {
  const Placed out = output(random({13, 13}));
  const Placed vector = input(random({13}));
  const Placed scalar = input(random({}));
  const Operand first_row{type, out.data, {13}, {1}};
  const Operand first_element{type, out.data, {}, {}};
  EXPECT_TRUE(refuses([&] { call::map_broadcast(session, out, first_row, vector, scalar, out); }, {"map", "overlap"}));
  EXPECT_TRUE(
      refuses([&] { call::map_broadcast(session, out, vector, vector, first_element, out); }, {"map", "overlap"}));
  EXPECT_TRUE(out.unchanged());
}

TEST_P(MapMany, MixesElementTypesAndIndices) {
  const Array a = small_integers(Type::i32, {5003}, 1);
  const Array expected = tabulated(Type::f64, a.shape, [&](Index i) { return a.values[i] + 0.5L * i; });
  for (const Layouts& layouts : layout_mixes()) {
    const Placed out(session, Placed::Role::output, Type::f64, a.shape, layouts[2]);
    call::map_with_index(session, input(a, layouts[0]), out);
    EXPECT_TRUE(matches(out.read(), exactly(expected.values))) << name_of(layouts);
  }
}

TEST_P(MapMany, ForEachVisitsEachIndexOnce) {
  for (const Plan& plan : stream_plans()) {
    for (const Shape& shape : {Shape{5003}, {37, 131}, {1201, 2}, {7, 11, 13}}) check_visits(shape, plan);
  }
  for (const Shape& shape : {Shape{0}, {1}, {0, 3}, {3, 0}, {1, 1, 1}, {2, 0, 2}, {67, 1, 1}}) check_visits(shape);
}

TEST_P(MapMany, ForEachOverBigLeadingExtents) {
  for (const Shape& shape : {Shape{70'001, 2}, {70'001, 1, 2}, {2, 70'001, 1}}) check_visits(shape);
}

TEST_P(MapMany, MapReduceInEveryLayout) {
  const Array a = small_integers(type, {61, 83}, 1);
  const Array b = small_integers(type, a.shape, 2);
  const Array gaps = tabulated(type, a.shape, [&](Index i) { return std::abs(a.values[i] - b.values[i]); });
  const Real greatest = reference::reduce(gaps, Reduction::argmax).value;
  const Index position = reference::locate(gaps, Reduction::argmax);
  for (const Layouts& layouts : layout_mixes()) {
    SCOPED_TRACE(name_of(layouts));
    const Placed x = input(a, layouts[0]);
    const Placed y = input(b, layouts[1]);
    const Placed out(session, Placed::Role::output, Type::i64, {2}, row_major);
    call::greatest_gap(session, x, y, out);
    for (const Reduced& found : {call::stored_location(session, type, out), call::greatest_gap(session, x, y)}) {
      EXPECT_EQ(found.value, greatest);
      EXPECT_EQ(found.index, position);
    }
  }
}

TEST_P(MapMany, MapReduceOverIndices) {
  for (const Plan& plan : stream_plans()) {
    EXPECT_EQ(call::count_indices(session, 9001, 1234, plan), 9001 - 1234) << to_string(plan);
  }
  EXPECT_EQ(call::count_indices(session, 0, 0), 0);
  EXPECT_TRUE(refuses([&] { call::count_indices(session, -5, 0); }, {"-5"}));
}

TEST_P(MapMany, TheMeanOfIntegersKeepsItsFraction) {
  const Real top = highest(Type::i32);
  const Array a = tabulated(Type::i32, {4096}, [&](Index i) { return top - i % 2; });
  EXPECT_EQ(call::integer_mean(session, input(a)), top - 0.5L);
}

RUN_SUITE_ON(MapMany, targets({Type::f32}));

}  // namespace
}  // namespace suite
