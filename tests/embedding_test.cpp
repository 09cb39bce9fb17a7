// What every call promises to the application around it: repeatable bits, the caller's instance, and errors
// that do no harm.
#include <algorithm>
#include <future>

#include "sample_fixture.hpp"

namespace suite {
namespace {

using EveryCall = SampleTest;

TEST_P(EveryCall, GivesTheSameBitsOnEveryRun) {
  const Session other(session.backend());
  for_each_sample([&](const Sample& sample, const std::vector<Array>& values) {
    const Bytes first = Problem(session, sample, values).result();
    EXPECT_TRUE(Problem(session, sample, values).result() == first);
    EXPECT_TRUE(Problem(other, sample, values).result() == first) << "in another context";
    EXPECT_TRUE(Problem(other, sample, values).result(session.last_plan()) == first) << "with the plan it reported";
  });
}

TEST_P(EveryCall, ReportsThePlanItRanWith) {
  for_each_sample([&](const Sample& sample, const std::vector<Array>& values) {
    Problem(session, sample, values).run({.blocks = 3});
    const Plan plan = session.last_plan();
    const Variant forced = session.backend().variant;
    EXPECT_NE(plan.variant, Variant::automatic);
    EXPECT_TRUE(forced == Variant::automatic || plan.variant == forced) << to_string(plan);
    if (plan.variant == Variant::vendor) return;
    EXPECT_NE(plan.strategy, Strategy::automatic);
    EXPECT_EQ(plan.blocks, 3);
    EXPECT_GE(plan.threads, std::max(session.backend().team_size, 1));
  });
}

TEST_P(EveryCall, WaitsItsTurnOnTwoPrivateInstancesAtOnce) {
  const Session first(session.backend(), {.is_private = true});
  const Session second(session.backend(), {.is_private = true});
  for_each_sample([&](const Sample& sample, const std::vector<Array>& values) {
    // The two work on different values, so that a shared workspace would show.
    std::vector<Array> reversed = values;
    for (Array& array : reversed) {
      if (!is_integer(array.type)) std::reverse(array.values.begin(), array.values.end());
    }

    const auto prepare = [&](const Session& own, const std::vector<Array>& own_values) {
      // Running once also grows the workspace, whose allocation would fence and so hide a race.
      const Bytes expected = Problem(own, sample, own_values).result();
      Problem late(own, sample, own_values);
      late.arrays.front().fill(not_a_number);
      Placed source(own, Placed::Role::input, own_values.front(), row_major);
      return [expected, late = std::move(late), source = std::move(source)] {
        late.arrays.front().fill_late_from(source);
        return late.result() == expected;
      };
    };
    const auto on_first = prepare(first, values);
    const auto on_second = prepare(second, reversed);
    std::future<bool> second_is_right = std::async(std::launch::async, std::cref(on_second));
    EXPECT_TRUE(on_first());
    EXPECT_TRUE(second_is_right.get());
  });
}

TEST_P(EveryCall, RefusesWrongShapes) {
  for_each_sample([&](const Sample& sample, const std::vector<Array>& values) {
    const Problem problem(session, sample, values);
    for (std::size_t i = 0; i < values.size(); ++i) {
      const int dimension = i < sample.tied_dimensions.size() ? sample.tied_dimensions[i] : 0;
      if (values[i].shape.empty() || dimension == any_shape) continue;
      Operands operands = problem.operands();
      const Index extent = values[i].shape[dimension];
      operands[i] = operands[i].slice(dimension, 0, extent - 1);
      EXPECT_TRUE(refuses([&] { sample.run(session, operands, {}); },
                          {sample.call, std::to_string(extent), std::to_string(extent - 1)}))
          << "operand " << i;
    }
    EXPECT_TRUE(problem.unchanged());
  });
}

TEST_P(EveryCall, RefusesAnOutputThatOverlapsAnInput) {
  for_each_sample([&](const Sample& sample, const std::vector<Array>& values) {
    const Problem problem(session, sample, values);
    for (std::size_t i = 0; i + 1 < values.size(); ++i) {
      // The output starts on the input's last element.
      const Placed arena = output({values[i].size() + values.back().size()});
      Operands operands = problem.operands();
      operands[i].data = arena.data;
      operands.back().data = arena.slice(0, values[i].size() - 1, 1).data;
      EXPECT_TRUE(refuses([&] { sample.run(session, operands, {}); }, {sample.call, "overlap"})) << "input " << i;
      EXPECT_TRUE(arena.unchanged());

      operands.back().data = arena.slice(0, values[i].size(), 1).data;
      EXPECT_NO_THROW(sample.run(session, operands, {})) << "just after input " << i;
    }
  });
}

TEST_P(EveryCall, RefusesImpossibleLaunches) {
  std::vector<std::pair<Plan, std::string>> plans{
      {{.blocks = -4}, "-4"}, {{.threads = -32}, "-32"}, {{.threads = 4096}, "4096"}};
  if (session.backend().is_gpu) {
    plans.push_back({{.threads = 48}, "48"});
  } else {
    plans.insert(plans.end(), {{{.variant = Variant::native}, "native"}, {{.variant = Variant::vendor}, "vendor"}});
  }
  for_each_sample([&](const Sample& sample, const std::vector<Array>& values) {
    const Problem problem(session, sample, values);
    for (const auto& refused : plans) {
      EXPECT_TRUE(refuses([&] { problem.run(refused.first); }, {sample.call, refused.second}))
          << to_string(refused.first);
    }
    EXPECT_TRUE(refuses([&] { problem.run({.strategy = sample.foreign_strategy}); },
                        {sample.call, to_string(sample.foreign_strategy)}));
    EXPECT_TRUE(problem.unchanged());
    EXPECT_NO_THROW(problem.run()) << "the context did not survive";
  });
}

RUN_SUITE_ON(EveryCall, targets(floating_types));

using CpuThreads = EveryCall;

TEST_P(CpuThreads, TheirNumberChangesNoBit) {
  const Session one(session.backend(), {.is_private = true, .cpu_threads = 1});
  const Session three(session.backend(), {.is_private = true, .cpu_threads = 3});
  const Session eight(session.backend(), {.is_private = true, .cpu_threads = 8});
  for_each_sample([&](const Sample& sample, const std::vector<Array>& values) {
    const Bytes expected = Problem(one, sample, values).result();
    for (const Session* other : {&session, &three, &eight})
      EXPECT_TRUE(Problem(*other, sample, values).result() == expected);
  });
}

RUN_SUITE_ON(CpuThreads, targets(floating_types, {all_backends().front()}));

using Errors = BackendTest;

TEST_P(Errors, AnAxisThatDoesNotExist) {
  const Placed a = input(random({5, 5}));
  const Placed out = output(Shape{5});
  for (const int axis : {2, -3}) {
    EXPECT_TRUE(refuses([&] { call::reduce_axis(session, a, axis, out, Reduction::sum); },
                        {"reduce_axis", "axis", std::to_string(axis)}));
  }
  EXPECT_TRUE(out.unchanged());
}

TEST_P(Errors, TheNarrowStrategyOnOtherMatrices) {
  const Placed out = output(Shape{9});
  for (const auto& [columns, layout] : {std::pair{5, row_major}, {3, column_major}, {3, every_other}}) {
    const Placed a = input(random({9, columns}), layout);
    EXPECT_TRUE(
        refuses([&] { call::row_distance(session, a, a, out, Metric::euclidean, {.strategy = Strategy::narrow}); },
                {"row_distance", "narrow"}))
        << columns << " columns, " << layout.name;
  }
  EXPECT_TRUE(out.unchanged());
}

TEST_P(Errors, LanesThatDoNotDivideTheBlock) {
  const Placed a = input(random({9, 70}));
  const Placed out = output(Shape{9});
  const Plan plan{.strategy = Strategy::along, .threads = session.backend().is_gpu ? 64 : 1, .lanes = 3};
  EXPECT_TRUE(
      refuses([&] { call::reduce_axis(session, a, 1, out, Reduction::sum, plan); }, {"reduce_axis", "lanes", "3"}));
  EXPECT_TRUE(out.unchanged());
}

TEST_P(Errors, AWorkspaceTooBigForMemory) {
  // One element repeated; the partial sums of so many pieces would outgrow any address space.
  const Placed one = input(constant({}, 1));
  const Operand vast{type, one.data, {1 << 17, Index{1} << 44}, {0, 0}};
  const Placed out = output(Shape{1 << 17});
  const Plan plan{.strategy = Strategy::along, .splits = Index{1} << 29};
  EXPECT_TRUE(
      refuses([&] { call::reduce_axis(session, vast, 1, out, Reduction::sum, plan); }, {"reduce_axis", "memory"}));
  EXPECT_TRUE(out.unchanged());
  EXPECT_EQ(call::reduce(session, one, Reduction::sum).value, 1) << "the context did not survive";
}

TEST_P(Errors, InPlaceWithAnotherLayout) {
  const Placed a = output(random({9, 9}));
  const Operand transpose{type, a.data, a.shape, {1, 9}};
  EXPECT_TRUE(refuses([&] { call::copy(session, transpose, a); }, {"copy", "overlap"}));
  EXPECT_TRUE(refuses([&] { call::gemm(session, a, input(random({9, 9})), a); }, {"gemm", "overlap"}));
  EXPECT_TRUE(a.unchanged());
}

TEST_P(Errors, AnOutputThatOverlapsItself) {
  const Placed out = output(Shape{9});
  const Operand repeated{type, out.data, {5, 9}, {0, 1}};
  EXPECT_TRUE(refuses([&] { call::copy(session, input(random({5, 9})), repeated); }, {"copy"}));
  EXPECT_TRUE(out.unchanged());
}

TEST_P(Errors, NoneForDisjointColumnsOfOneMatrix) {
  const Array values = random({9, 10});
  const Placed matrix = output(values);
  call::copy(session, matrix.slice(1, 0, 5), matrix.slice(1, 5, 5));
  const Array expected = tabulated(type, values.shape, [&](Index i) { return values(i / 10, i % 5); });
  EXPECT_TRUE(matches(matrix.read(), exactly(expected.values)));
}

RUN_SUITE_ON(Errors, targets({Type::f32}));

}  // namespace
}  // namespace suite
