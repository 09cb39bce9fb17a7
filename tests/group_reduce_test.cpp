// group_reduce and check_labels.
#include "ragged_fixture.hpp"

namespace suite {
namespace {

Members members_of(const Integers& labels, Index groups) {
  Members members(groups);
  for (std::size_t row = 0; row < labels.size(); ++row) {
    if (labels[row] >= 0 && labels[row] < groups) members[labels[row]].push_back(static_cast<Index>(row));
  }
  return members;
}

class GroupReduce : public Ragged {
 protected:
  Integers random_labels(Index rows, Index low, Index high) {
    const Array labels = whole({rows}, low, high);
    return {labels.values.begin(), labels.values.end()};
  }

  void check(const Array& values, const Integers& labels, Index groups, const std::vector<Reduction>& reductions,
             const std::vector<Layouts>& mixes, const std::vector<Plan>& plans, Type label_type = Type::i64) const {
    const Members members = members_of(labels, groups);
    for (const Reduction reduction : reductions) {
      const Expected expected = per_member(values, members, reduction);
      for (const Layouts& layouts : mixes) {
        const Placed from = input(values, layouts[0]);
        const Placed keys = input(integer_array(labels, label_type), layouts[1]);
        for (const Plan& plan : plans) {
          const Placed out = output(with_rows(values.shape, groups), layouts[2]);
          call::group_reduce(session, from, keys, out, reduction, plan);
          EXPECT_TRUE(matches(out.read(), expected))
              << name_of(reduction) << " in " << groups << " groups of " << describe(values.shape, layouts, plan);
        }
      }
    }
  }

  void check_sums(const Integers& labels, Index groups) {
    const auto rows = static_cast<Index>(labels.size());
    std::vector<Plan> plans = ragged_plans();
    plans.push_back({.strategy = Strategy::binned, .threads = session.backend().is_gpu ? 32 : 0, .splits = 1});
    plans.push_back({.strategy = Strategy::binned, .blocks = 3, .splits = 40});
    check(random({rows}), labels, groups, {Reduction::sum}, {all_row_major}, plans);
    check(random({rows, 4}), labels, groups, {Reduction::sum}, both_orders, plans);
  }
};

TEST_P(GroupReduce, FewAndManyGroups) {
  // Around powers of two, where the sort needs another bit or another pass.
  for (const Index groups : {1, 2, 7, 256, 2047, 2048}) check_sums(random_labels(1500, 0, groups - 1), groups);
}

TEST_P(GroupReduce, EveryReduction) {
  // The first and last groups are empty.
  const Integers labels = random_labels(301, 1, 9);
  for (const Shape& shape : {Shape{301}, {301, 37}}) {
    check(random(shape), labels, 11, ragged_reductions, {all_row_major},
          {{}, {.items = 2}, {.strategy = Strategy::binned, .splits = 4}}, Type::i32);
  }
}

TEST_P(GroupReduce, EveryLayout) {
  check(random({131, 12}), random_labels(131, 0, 4), 5, {Reduction::mean}, layout_mixes(),
        {{.strategy = Strategy::binned}, {.strategy = Strategy::balanced}}, Type::i32);
}

TEST_P(GroupReduce, RunsOfOneLabelOfEveryLength) {
  Integers labels;
  for (Index run = 1; run <= 70; ++run) labels.insert(labels.end(), run, run % 5);
  check_sums(labels, 5);
}

TEST_P(GroupReduce, BinsThatDoNotFitAreRefusedButTheDefaultSorts) {
  constexpr Index groups = 1'000'003;
  const Placed values = input(constant({9}, 1));
  const Placed labels = input(integer_array(Integers(9, groups - 1)));
  const Placed out = output({groups});
  const auto sum = [&](const Plan& plan) { call::group_reduce(session, values, labels, out, Reduction::sum, plan); };
  EXPECT_TRUE(refuses([&] { sum({.strategy = Strategy::binned}); }, {"group_reduce", "1000003", "scratch"}));
  EXPECT_TRUE(out.unchanged());
  sum({});
  EXPECT_EQ(out.read().values.back(), 9);
}

TEST_P(GroupReduce, RowsWithBadLabelsAreLeftOut) {
  Integers labels = random_labels(1500, -3, 10);
  // The first two would be good labels if cut to 32 bits.
  labels[0] = (Index{1} << 32) + 1;
  labels[700] = std::numeric_limits<Index>::min();
  labels[1499] = std::numeric_limits<Index>::max();
  check_sums(labels, 8);
  check_sums(Integers(70, -1), 3);
}

TEST_P(GroupReduce, EmptyInputsAreValid) {
  check_sums({}, 0);
  check_sums({}, 3);
  check_sums({0, 1}, 0);
}

TEST_P(GroupReduce, MeansWithCounts) {
  for (const Shape& shape : {Shape{1031, 5}, {7, 0}, {0, 5}, {50'021, 0}, {50'021, 2}}) {
    const Array values = random(shape);
    const Integers labels = random_labels(shape[0], -1, 5);
    const Members members = members_of(labels, 7);
    const Placed means = output(with_rows(shape, 7));
    const Placed counts(session, Placed::Role::output, Type::i64, {7}, every_other);
    call::group_means_and_counts(session, input(values), input(integer_array(labels, Type::i32)), means, counts);
    EXPECT_TRUE(matches(means.read(), per_member(values, members, Reduction::mean)));
    const Array sizes = tabulated(Type::i64, {7}, [&](Index group) { return members[group].size(); });
    EXPECT_TRUE(matches(counts.read(), exactly(sizes.values)));
  }
}

TEST_P(GroupReduce, RefusesCountsOfTheWrongLengthOrOverTheLabels) {
  const Placed values = input(random({7, 2}));
  const Placed labels = input(integer_array(random_labels(7, 0, 2)));
  const Placed means = output({3, 2});
  const Placed counts = input(integer_array({0, 0, 0, 0}));
  EXPECT_TRUE(refuses([&] { call::group_means_and_counts(session, values, labels, means, counts); },
                      {"group_reduce", "counts", "4", "3"}));
  EXPECT_TRUE(refuses([&] { call::group_means_and_counts(session, values, labels, means, labels.slice(0, 0, 3)); },
                      {"counts", "overlaps", "labels"}));
  EXPECT_TRUE(means.unchanged());
}

TEST_P(GroupReduce, TheCheckNamesTheFirstBadLabel) {
  for (const Type label_type : {Type::i32, Type::i64}) {
    const auto check_labels = [&](const Integers& labels, Index groups) {
      call::check_labels(session, input(integer_array(labels, label_type)), groups);
    };
    EXPECT_NO_THROW(check_labels({}, 0));
    EXPECT_TRUE(refuses([&] { check_labels({2, -1}, 3); }, {"check_labels", "labels(1) is -1"}));
    Integers labels = random_labels(20'011, 0, 6);
    EXPECT_NO_THROW(check_labels(labels, 7));
    labels[12'345] = labels[20'010] = 7;
    EXPECT_TRUE(refuses([&] { check_labels(labels, 7); }, {"labels(12345) is 7"}));
  }
}

TEST_P(GroupReduce, BigInputs) {
  for (const Index groups : {10, 70'001}) {
    check(random({100'003, 3}), random_labels(100'003, 0, groups - 1), groups, {Reduction::sum}, {all_row_major},
          default_plan, Type::i32);
  }
}

RUN_SUITE_ON(GroupReduce, targets(floating_types));

using UserGroupReduction = GroupReduce;

TEST_P(UserGroupReduction, SeesEachRowsPosition) {
  const Integers labels = random_labels(1031, 0, 5);
  for (const Index width : {1, 6}) {
    const Array values = whole({1031, width}, 1, 9);
    const Placed out = output({7, width});
    call::group_centroids(session, input(values), input(integer_array(labels)), out);
    EXPECT_TRUE(matches(out.read(), centroids(values, members_of(labels, 7)))) << width << " columns";
  }
}

RUN_SUITE_ON(UserGroupReduction, targets({Type::f64}));

}  // namespace
}  // namespace suite
