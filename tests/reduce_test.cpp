// reduce, dot and norm.
#include <algorithm>

#include "support/fixture.hpp"

namespace suite {
namespace {

using enum Reduction;

class Reduce : public BackendTest {
 protected:
  std::vector<Reduction> all_reductions() const {
    if (is_integer(type)) return {sum, min, max, argmin, argmax};
    return {sum, min, max, argmin, argmax, mean, variance, sample_variance, norm};
  }

  Type result_type(Reduction reduction) const { return reduction == sum && is_integer(type) ? Type::i64 : type; }

  void check(const Array& a, const std::vector<Reduction>& reductions, const std::vector<Layout>& layouts = {row_major},
             const std::vector<Plan>& plans = default_plan) const {
    std::vector<Placed> placed;
    placed.reserve(layouts.size());
    for (const Layout& layout : layouts) placed.push_back(input(a, layout));
    for (const Reduction reduction : reductions) {
      const Bounded value = reference::reduce(a, reduction);
      const Index index = reference::locate(a, reduction);
      for (std::size_t i = 0; i < layouts.size(); ++i) {
        for (const Plan& plan : plans) {
          SCOPED_TRACE(name_of(reduction) + " of " + name_of(a.shape) + ", " + layouts[i].name + ", " +
                       to_string(plan));
          const Reduced result = call::reduce(session, placed[i], reduction, plan);
          EXPECT_TRUE(matches(result_type(reduction), result.value, value));
          EXPECT_EQ(result.index, index);
        }
      }
    }
  }

  Reduced stored(const Operand& a, Reduction reduction) const {
    if (locates(reduction)) {
      const Placed out(session, Placed::Role::output, Type::i64, {2}, row_major);
      call::reduce(session, a, out, reduction);
      out.read();
      return call::stored_location(session, type, out);
    }
    const Placed out(session, Placed::Role::output, result_type(reduction), {}, misaligned);
    call::reduce(session, a, out, reduction);
    return {out.read().values[0]};
  }
};

TEST_P(Reduce, AwkwardLengths) {
  for (const Index n : {1, 2, 3, 17, 255, 1025, 4099}) check(random({n}), all_reductions(), {row_major, misaligned});
}

TEST_P(Reduce, EveryLayout) {
  for (const Shape& shape : {Shape{19, 37}, {3, 5, 7}}) check(random(shape), all_reductions(), all_layouts());
}

TEST_P(Reduce, CallerSetLaunchShapes) {
  check(random({71, 127}), all_reductions(), {misaligned, {.name = "padded", .pitch = 16}}, stream_plans());
}

TEST_P(Reduce, EmptyInputsGiveTheIdentity) {
  for (const Shape& shape : {Shape{0}, {5, 0}, {0, 5}}) check(random(shape), all_reductions());
}

TEST_P(Reduce, StoresItsResultInAView) {
  for (const Index n : {0, 5, 20'011}) {
    const Array a = random({n});
    const Placed placed = input(a);
    for (const Reduction reduction : all_reductions()) {
      SCOPED_TRACE(name_of(reduction) + " of " + name_of(a.shape));
      const Reduced result = stored(placed, reduction);
      EXPECT_TRUE(matches(result_type(reduction), result.value, reference::reduce(a, reduction)));
      EXPECT_EQ(result.index, reference::locate(a, reduction));
    }
  }
}

TEST_P(Reduce, TheLowestIndexWinsTies) {
  // Column-major memory meets these in another order than their row-by-row positions.
  Array a = constant({61, 83}, 0);
  a(7, 80) = a(8, 2) = a(60, 0) = -1;
  a(30, 82) = a(31, 0) = a(59, 41) = 1;
  check(a, {argmin, argmax}, {row_major, column_major, every_other}, stream_plans());
  check(constant({3, 41, 17}, 7), {argmin, argmax}, all_layouts());
}

TEST_P(Reduce, ValuesEqualToTheIdentityAreFound) {
  const Real top = is_integer(type) ? highest(type) : infinity;
  const Real bottom = is_integer(type) ? lowest(type) : -infinity;
  for (const Index n : {3, 5003}) {
    check(constant({n}, top), {min, argmin});
    check(constant({n}, bottom), {max, argmax});
    check(tabulated(type, {n}, [](Index i) { return i == 1 ? -3 : -8; }), {max, argmax});
  }
}

TEST_P(Reduce, BigArrays) {
  check(random({400'009}), all_reductions(), {misaligned});
  check(random({401, 499}), {sum, argmin}, {column_major, every_other});
}

RUN_SUITE_ON(Reduce, targets(all_types));

using ReduceIntegers = Reduce;

TEST_P(ReduceIntegers, SumsAreExactIn64Bits) {
  const Real term = type == Type::i32 ? highest(type) : 0x1p50L + 1;
  EXPECT_EQ(call::reduce(session, input(constant({4099}, term)), sum).value, 4099 * term);
}

TEST_P(ReduceIntegers, NeighbouringHugeValuesStayApart) {
  check(tabulated(type, {1025}, [&](Index i) { return highest(type) - 2 + (i == 700) - (i == 900); }),
        {min, max, argmin, argmax});
}

RUN_SUITE_ON(ReduceIntegers, targets({Type::i32, Type::i64}));

class ReduceFloats : public Reduce {
 protected:
  void check_dot(const Shape& shape, const Layouts& layouts, const Plan& plan = {}) {
    SCOPED_TRACE(describe(shape, layouts, plan));
    const Array a = random(shape);
    const Array b = random(shape);
    const Placed x = input(a, layouts[0]);
    const Placed y = input(b, layouts[1]);
    const Placed out = output(Shape{});
    call::dot(session, x, y, out, plan);
    EXPECT_TRUE(matches(out.read(), {reference::dot(a, b)}));
    EXPECT_TRUE(matches(type, call::dot(session, x, y, plan), reference::dot(a, b)));
  }

  void check_norm(const Array& a, Bounded expected) const {
    SCOPED_TRACE("norm of " + name_of(a.shape));
    const Placed x = input(a);
    const Placed out = output(Shape{});
    call::norm(session, x, out);
    EXPECT_TRUE(matches(out.read(), {expected}));
    EXPECT_TRUE(matches(type, call::norm(session, x), expected));
  }
};

TEST_P(ReduceFloats, DotInEveryLayout) {
  for (const Layouts& layouts : layout_mixes()) check_dot({19, 37}, layouts);
  check_dot({83, 150}, {row_major, column_major, row_major});
  for (const Index n : {0, 1, 3, 1025}) check_dot({n}, all_row_major);
  for (const Plan& plan : stream_plans()) check_dot({9001}, all_row_major, plan);
}

TEST_P(ReduceFloats, NanPropagatesButRanksLast) {
  for (const Index n : {3, 1025, 9001}) {
    for (const Index place : {Index{0}, n / 2, n - 1}) {
      SCOPED_TRACE(place);
      Array a = random({n});
      a.values[place] = not_a_number;
      check(a, all_reductions());
    }
    check(constant({n}, not_a_number), {argmin, argmax});
    check(tabulated(type, {n}, [&](Index i) { return i == n - 2 ? infinity : not_a_number; }), {argmin, argmax, min});
  }
}

TEST_P(ReduceFloats, InfinitiesFollowArithmetic) {
  for (const Index n : {3, 9001}) {
    Array a = random({n});
    a.values[0] = infinity;
    check(a, {sum, mean, min, max, norm});
    a.values[n - 1] = -infinity;
    check(a, {sum, mean, min, max, norm, argmin, argmax});
  }
}

TEST_P(ReduceFloats, NormNeitherOverflowsNorUnderflows) {
  for (const Real scale : extreme_scales()) {
    SCOPED_TRACE(scale);
    for (const Index n : {2, 9001}) {
      Array a = constant({n}, 0);
      a.values.front() = 3 * scale;
      a.values.back() = -4 * scale;
      check_norm(a, {5 * scale, 5 * scale * promised_error(type)});
    }
  }
}

TEST_P(ReduceFloats, NormOfValuesOfEverySize) {
  for (const Real greatest : extreme_scales()) {
    Array a = random({2003});
    for (Index i = 0; i < a.size(); ++i) a.values[i] = rounded(type, a.values[i] * greatest / (1LL << (i % 61)));
    check_norm(a, reference::reduce(a, norm));
  }
  check_norm(constant({100}, 0), {0});
}

TEST_P(ReduceFloats, VarianceIgnoresALargeMean) {
  const Real base = type == Type::f32 ? 50'000 : 0x1p30L;
  EXPECT_EQ(call::reduce(session, input(array({3}, {base, base + 1, base + 2})), sample_variance).value, 1);
  const Placed cycle = input(tabulated(type, {9003}, [&](Index i) { return base + i % 3; }));
  EXPECT_TRUE(matches(type, call::reduce(session, cycle, variance).value, {2.0L / 3, 1e-6L}));
  EXPECT_EQ(call::reduce(session, input(constant({9001}, 0.1L)), variance).value, 0);
}

TEST_P(ReduceFloats, BigSumsDoNotDrift) {
  // One small block makes each thread's run of terms as long as it can be.
  const Array tenths = constant({1 << 20}, 0.1L);
  const Plan one_block = stream_plans()[1];
  const Real term = tenths.values[0];
  const Real drift = type == Type::f32 ? 2e-6L : 1e-10L;
  const Real total = term * tenths.size();
  const Placed a = input(tenths);
  for (const Plan& plan : {Plan{}, one_block}) {
    EXPECT_TRUE(matches(type, call::reduce(session, a, sum, plan).value, {total, drift * total}));
    EXPECT_TRUE(matches(type, call::reduce(session, a, mean, plan).value, {term, drift * term}));
    EXPECT_TRUE(matches(type, call::dot(session, a, a, plan), {term * total, drift * term * total}));
    EXPECT_TRUE(matches(type, call::norm(session, a, plan), {1024 * term, drift * 1024 * term}));
  }
}

RUN_SUITE_ON(ReduceFloats, targets(floating_types));

}  // namespace
}  // namespace suite
