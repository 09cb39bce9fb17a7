// segment_reduce and check_offsets.
#include <algorithm>
#include <numeric>

#include "ragged_fixture.hpp"

namespace suite {
namespace {

Integers offsets_for(Index segments, const std::function<Index(Index)>& length_of, Index first = 0) {
  Integers offsets{first};
  for (Index s = 0; s < segments; ++s) offsets.push_back(offsets.back() + length_of(s));
  return offsets;
}

// Mostly a few rows or none, with some dozens and two of hundreds.
Integers skewed_offsets(Index first = 0) {
  return offsets_for(
      90, [](Index s) { return s % 41 == 20 ? 700 + s
                               : s % 9 == 4 ? 25 + s / 4
                                            : s * s % 5; }, first);
}

Members members_of(const Integers& offsets) {
  Members members;
  for (std::size_t s = 1; s < offsets.size(); ++s) {
    Integers& rows = members.emplace_back(offsets[s] - offsets[s - 1]);
    std::iota(rows.begin(), rows.end(), offsets[s - 1]);
  }
  return members;
}

class SegmentReduce : public Ragged {
 protected:
  void check(const Array& values, const Integers& offsets, const std::vector<Reduction>& reductions,
             const std::vector<Layouts>& mixes, const std::vector<Plan>& plans, Type offset_type = Type::i64) const {
    const Members members = members_of(offsets);
    for (const Reduction reduction : reductions) {
      const Expected expected = per_member(values, members, reduction);
      for (const Layouts& layouts : mixes) {
        const Placed from = input(values, layouts[0]);
        const Placed bounds = input(integer_array(offsets, offset_type), layouts[1]);
        for (const Plan& plan : plans) {
          const Placed out = output(with_rows(values.shape, members.size()), layouts[2]);
          call::segment_reduce(session, from, bounds, out, reduction, plan);
          EXPECT_TRUE(matches(out.read(), expected))
              << name_of(reduction) << " of " << describe(values.shape, layouts, plan);
        }
      }
    }
  }

  // Sums of scalars and of whole rows, under every plan.
  void check_sums(const Integers& offsets, Index unused_rows = 0) {
    const Index rows = offsets.back() + unused_rows;
    check(random({rows}), offsets, {Reduction::sum}, {all_row_major}, ragged_plans(), Type::i32);
    check(random({rows, 5}), offsets, {Reduction::sum}, both_orders, ragged_plans());
  }
};

TEST_P(SegmentReduce, EmptySegmentsGiveTheIdentity) {
  const Placed out = output(Shape{5});
  call::segment_reduce(session, input(array({3}, {4, 5, 6})), input(integer_array({0, 0, 2, 2, 3, 3})), out,
                       Reduction::sum);
  EXPECT_TRUE(matches(out.read(), exactly({0, 9, 0, 6, 0})));
  check(random({3}), {0, 0, 2, 2, 3, 3}, ragged_reductions, {all_row_major}, ragged_plans());
}

TEST_P(SegmentReduce, UniformLengths) {
  // With its end, a segment of 31 fills a share of 32 exactly.
  for (const Index length : {1, 2, 6, 31, 32, 33, 257}) {
    SCOPED_TRACE(length);
    check_sums(offsets_for(1200 / length, [&](Index) { return length; }));
  }
}

TEST_P(SegmentReduce, MiddlingAndLongPiecesShareABlockAtEveryAlignment) {
  constexpr std::array<Index, 9> lengths{33, 3, 256, 257, 34, 255, 700, 35, 513};
  for (const Index first : {0, 1, 2, 3}) {
    const Integers offsets = offsets_for(
        2 * lengths.size(), [&](Index s) { return lengths[s % lengths.size()]; }, first);
    check(random({offsets.back()}), offsets, ragged_reductions, {all_row_major}, {{.items = 16}, {.items = 30}});
  }
}

// A GPU stages such rows whole with one lane, and reads them in place with more.
TEST_P(SegmentReduce, NarrowRowsInPiecesOfEveryLength) {
  constexpr std::array<Index, 9> lengths{33, 3, 256, 0, 257, 32, 1, 700, 35};
  const Integers offsets = offsets_for(
      lengths.size(), [&](Index s) { return lengths[s]; }, 1);
  const int lanes = session.backend().is_gpu ? 4 : 0;
  for (const Index width : {2, 3, 7, 16, 31, 48}) {
    check(random({offsets.back(), width}), offsets, {Reduction::sum, Reduction::variance},
          {all_row_major, all_different}, {{.items = 32, .lanes = 1}, {.lanes = 1}, {.items = 8, .lanes = lanes}});
  }
}

TEST_P(SegmentReduce, OneHugeSegment) {
  check_sums({0, 9001});
  check_sums({0, 1, 1, 8999, 9001});
}

TEST_P(SegmentReduce, ManyEmptySegmentsInARow) {
  const auto two_filled = [](Index segments) {
    return offsets_for(segments, [&](Index s) { return s == 300 || s == segments - 300 ? 50 : 0; });
  };
  check_sums(two_filled(1100));
  check(random({100}), two_filled(20'011), {Reduction::sum}, {all_row_major}, default_plan);
}

TEST_P(SegmentReduce, EveryReductionOnSkewedLengths) {
  const Integers offsets = skewed_offsets();
  check(random({offsets.back()}), offsets, ragged_reductions, {all_row_major}, ragged_plans());
  check(random({offsets.back(), 4}), offsets, ragged_reductions, {all_row_major}, ragged_plans(), Type::i32);
}

TEST_P(SegmentReduce, RowsOfEveryWidth) {
  const Integers offsets{0, 3, 3, 4, 150, 152, 171};
  for (const Index width : {1, 2, 3, 8, 33, 64, 132, 521}) {
    check(random({171, width}), offsets, {Reduction::sum}, {all_row_major}, ragged_plans());
  }
}

TEST_P(SegmentReduce, EveryLayout) {
  const Integers offsets{0, 3, 3, 4, 150, 152, 171};
  for (const Shape& shape : {Shape{171}, {171, 7}, {171, 12}}) {
    check(random(shape), offsets, {Reduction::sum}, layout_mixes(), {{}, {.items = 2}},
          shape.size() == 1 ? Type::i64 : Type::i32);
  }
}

TEST_P(SegmentReduce, OffsetsThatStartLateOrEndEarly) {
  check_sums(skewed_offsets(1));
  check_sums(skewed_offsets(333), 4500);
  check_sums({4500, 4500, 4503}, 1);
}

TEST_P(SegmentReduce, EmptyInputsAreValid) {
  check_sums({0});
  check_sums({0, 0, 0});
  check_sums({2}, 3);
  check(random({3}), {}, {Reduction::sum}, {all_row_major}, ragged_plans());
  check(random({3, 0}), {0, 1, 3}, {Reduction::sum}, both_orders, ragged_plans());
}

TEST_P(SegmentReduce, NanAndInfinityStayInTheirSegment) {
  const Integers offsets = skewed_offsets();
  for (const Shape& shape : {Shape{offsets.back()}, {offsets.back(), 2}}) {
    Array values = random(shape);
    const Index width = values.size() / shape[0];
    values.values[width * offsets[20]] = values.values[width * offsets[5] - 1] = not_a_number;
    values.values[width * (offsets[61] + 350)] = infinity;
    check(values, offsets, {Reduction::sum, Reduction::min, Reduction::max}, {all_row_major}, ragged_plans());
  }
}

TEST_P(SegmentReduce, BadOffsetsCauseNoStrayAccess) {
  const Index most = std::numeric_limits<Index>::max();
  std::vector<Integers> faulty{{0, 2, 1, 3}, {-5, 2, 3}, {0, 2, 5000}, {999, 500, 0}, {most, -most - 1, most, 7}};
  faulty.push_back(offsets_for(
      700, [](Index s) { return s % 2 == 0 ? 1100 - s : s - 1099; }, -50));
  faulty.push_back(offsets_for(700, [](Index s) { return s % 50 == 49 ? -1950 : 40; }));
  for (const Shape& shape : {Shape{1000}, {1000, 5}}) {
    const Placed ones = input(constant(shape, 1));
    for (const Integers& offsets : faulty) {
      const Placed bounds = input(integer_array(offsets));
      for (const Plan& plan : ragged_plans()) {
        SCOPED_TRACE(name_of(shape) + ", offsets from " + std::to_string(offsets[0]) + ", " + to_string(plan));
        // Any result will do, or none. Reading back shows stray writes, and the poison that a stray read brings.
        const Placed out = output(constant(with_rows(shape, offsets.size() - 1), 0));
        call::segment_reduce(session, ones, bounds, out, Reduction::sum, plan);
        out.read();
      }
    }
  }
}

// Such segments overlap, so a share has more long pieces than it can queue.
TEST_P(SegmentReduce, BadOffsetsBringNothingFromAnEarlierCall) {
  const Placed good = input(integer_array(offsets_for(700, [](Index s) { return s % 7 == 0 ? 10 : 0; })));
  const Placed bad = input(integer_array(offsets_for(
      700, [](Index s) { return s % 2 == 0 ? 1100 - s : s - 1099; }, -50)));
  for (const Shape& shape : {Shape{1000}, {1000, 5}, {1000, 72}}) {
    const Placed earlier = input(constant(shape, -1));
    const Placed ones = input(constant(shape, 1));
    for (const Plan& plan : ragged_plans()) {
      call::segment_reduce(session, earlier, good, output(with_rows(shape, 700)), Reduction::min, plan);
      const Placed out = output(constant(with_rows(shape, 700), 0));
      call::segment_reduce(session, ones, bad, out, Reduction::min, plan);
      EXPECT_GE(std::ranges::min(out.read().values), 0) << name_of(shape) << ", " << to_string(plan);
    }
  }
}

TEST_P(SegmentReduce, TheCheckNamesTheFirstBadOffset) {
  for (const Type offset_type : {Type::i32, Type::i64}) {
    const auto check_offsets = [&](const Integers& offsets, Index rows) {
      call::check_offsets(session, input(integer_array(offsets, offset_type), every_other), rows);
    };
    for (const Integers& offsets : {Integers{}, {3}, {0, 0, 2, 2, 3, 3}, {1, 2}})
      EXPECT_NO_THROW(check_offsets(offsets, 3));
    EXPECT_TRUE(refuses([&] { check_offsets({0, 2, 1, 3}, 3); }, {"check_offsets", "offsets(2) is 1"}));
    EXPECT_TRUE(refuses([&] { check_offsets({-1, 2}, 3); }, {"offsets(0) is -1"}));
    EXPECT_TRUE(refuses([&] { check_offsets({0, 4}, 3); }, {"offsets(1) is 4", "3"}));
    const Integers two_faults = offsets_for(20'000, [](Index s) { return s == 12'344 || s == 19'000 ? -1 : 1; });
    EXPECT_TRUE(refuses([&] { check_offsets(two_faults, 20'000); }, {"offsets(12345) is 12343"}));
  }
}

TEST_P(SegmentReduce, BigSkewedSegments) {
  const Integers offsets = offsets_for(20'000, [](Index s) { return 100'000 / (1 + s * 7919 % 20'000) / 4; });
  check(random({offsets.back()}), offsets, {Reduction::sum}, {all_row_major}, default_plan, Type::i32);
  check(random({offsets.back(), 4}), offsets, {Reduction::mean}, {all_row_major}, default_plan);
}

TEST_P(SegmentReduce, BigSegmentsDoNotDrift) {
  const Index n = Index{1} << 18;
  check(constant({n}, 0.1F), {0, n}, {Reduction::sum}, {all_row_major},
        {{}, {.strategy = Strategy::thread_per_segment}, {.strategy = Strategy::team_per_segment}});
  check(constant({n, 2}, 0.1F), {0, n}, {Reduction::sum}, {all_row_major}, default_plan);
}

RUN_SUITE_ON(SegmentReduce, targets(floating_types));

using UserSegmentReduction = Ragged;

TEST_P(UserSegmentReduction, SeesEachRowsPositionUnderEveryPlan) {
  const Integers offsets = skewed_offsets(3);
  const Placed bounds = input(integer_array(offsets));
  for (const Index width : {1, 6}) {
    const Array values = whole({offsets.back(), width}, 1, 9);
    const Expected expected = centroids(values, members_of(offsets));
    const Placed from = input(values);
    for (const Plan& plan : ragged_plans()) {
      const Placed out = output(with_rows(values.shape, offsets.size() - 1));
      call::segment_centroids(session, from, bounds, out, plan);
      EXPECT_TRUE(matches(out.read(), expected)) << width << " columns, " << to_string(plan);
    }
  }
}

RUN_SUITE_ON(UserSegmentReduction, targets({Type::f64}));

using UserSegmentElements = Ragged;

TEST_P(UserSegmentElements, MayHaveAnOddSize) {
  const Integers offsets = skewed_offsets(3);
  const Placed bounds = input(integer_array(offsets));
  for (const Index width : {1, 3, 5}) {
    const Array parts = whole({offsets.back(), 3 * width}, 1, 9);
    const Array totals = tabulated(type, {offsets.back(), width}, [&](Index i) {
      return parts.values[3 * i] + parts.values[3 * i + 1] + parts.values[3 * i + 2];
    });
    const Expected expected = per_member(totals, members_of(offsets), Reduction::sum);
    const Placed from = input(parts);
    for (const Plan& plan : {Plan{}, {.items = 3, .lanes = 1}, {.items = 7, .lanes = 1}}) {
      const Placed out = output(with_rows(totals.shape, offsets.size() - 1));
      call::segment_sums_of_triples(session, from, bounds, out, plan);
      EXPECT_TRUE(matches(out.read(), expected)) << width << " columns, " << to_string(plan);
    }
  }
}

RUN_SUITE_ON(UserSegmentElements, targets({Type::f32}));

}  // namespace
}  // namespace suite
