// Calls captured in CUDA graphs.
#include <optional>

#include "calls/gram_calls.hpp"
#include "calls/ragged_calls.hpp"
#include "sample_fixture.hpp"
#include "support/application.hpp"

namespace suite {
namespace {

class Graphs : public SampleTest {
 protected:
  // Values that send the fast paths through their flags and gates.
  std::vector<Array> spoiled(std::vector<Array> values) const {
    if (is_integer(values[0].type)) return values;
    values[0].values[1] = extreme_scales()[0];
    values[0].values.back() = not_a_number;
    return values;
  }

  void overwrite(const Problem& problem, const Problem& source) const {
    for (std::size_t i = 0; i < source.arrays.size(); ++i) {
      const Placed& from = source.arrays[i];
      stream.transfer(problem.arrays[i].data, from.data, element_count(from.shape) * size_of(from.type));
    }
  }

  const Session stream{session.backend(), {.is_private = true}};
};

TEST_P(Graphs, EveryCallReplaysOnNewData) {
  for_each_call([&](const Sample& sample, const std::vector<Array>& values) {
    const Problem warm_up(stream, sample, values);
    warm_up.result();
    const Problem problem(stream, sample, values);
    std::optional<Graph> graph;
    ASSERT_NO_THROW(graph.emplace(stream, [&] { problem.run(); }));
    EXPECT_TRUE(problem.unchanged()) << "something ran outside the graph";
    EXPECT_GT(graph->kernels, 0);
    EXPECT_EQ(graph->labelled_kernels, graph->kernels);
    EXPECT_EQ(graph->other_nodes, 0);

    int replay = 0;
    for (const std::vector<Array>& data : {spoiled(draw(sample)), draw(sample), spoiled(values)}) {
      const Problem direct(session, sample, data);
      overwrite(problem, direct);
      direct.run();
      graph->replay();
      EXPECT_TRUE(problem.contents() == direct.contents()) << "replay " << replay;
      // A direct call between replays takes the same workspace and flags.
      if (++replay == 2) warm_up.result();
    }
  });
}

TEST_P(Graphs, OutliveTheGrowthOfTheWorkspace) {
  const Placed v(stream, Placed::Role::input, constant({3001, 2}, 1), row_major);
  Placed m(stream, Placed::Role::output, type, {2, 2}, row_major);
  call::gram(stream, v, m);
  const Graph graph(stream, [&] { call::gram(stream, v, m); });
  const std::size_t captured = stream.workspace_bytes();

  const Placed wide(stream, Placed::Role::input, constant({3001, 200}, 1), row_major);
  const Placed large(stream, Placed::Role::output, type, {200, 200}, row_major);
  call::gram(stream, wide, large);
  reserve_workspace(stream, 1 << 20);
  EXPECT_EQ(stream.workspace_bytes(), captured + (1 << 20));
  m.fill(0);
  graph.replay();
  EXPECT_EQ(m.read().values, std::vector<Real>(4, 3001));
}

TEST_P(Graphs, WhatCannotBeReplayedIsRefusedAndTheCaptureGoesOn) {
  const Placed v(stream, Placed::Role::input, constant({3001, 2}, 1), row_major);
  const Placed labels(stream, Placed::Role::input, Array{Type::i32, {1}, {0}}, row_major);
  Placed m(stream, Placed::Role::output, type, {2, 2}, row_major);
  const call::Moments moments(stream, 2);
  const auto expect_refusal = [&](const std::function<void()>& call, const std::vector<std::string>& words) {
    const Graph graph(stream, [&] { EXPECT_TRUE(refuses(call, words)); });
  };
  // Kokkos prepares a kernel at its first launch.
  call::gram(stream, v, m);
  call::reduce(stream, v, Reduction::sum);
  call::check_labels(stream, labels, 1);
  m.fill(0);

  expect_refusal([&] { call::reduce(stream, v, Reduction::sum); }, {"reduce", "graph", "waits"});
  expect_refusal([&] { call::check_labels(stream, labels, 1); }, {"check_labels", "graph", "waits"});
  expect_refusal([&] { moments.add(v); }, {"Moments::add", "graph"});
  expect_refusal([&] { moments.read(Statistic::scatter, m); }, {"Moments::scatter", "graph"});
  expect_refusal([&] { reserve_workspace(stream, 1 << 20); }, {"reserve_workspace", "graph"});
  release_workspace(stream);
  expect_refusal([&] { call::gram(stream, v, m); }, {"gram", "graph", "grow"});

  reserve_workspace(stream, workspace_for(stream, [&] { call::gram(stream, v, m); }));
  const Graph graph(stream, [&] { call::gram(stream, v, m); });
  graph.replay();
  EXPECT_EQ(m.read().values, std::vector<Real>(4, 3001));
}

std::vector<Backend> gpu_backends() {
  std::vector<Backend> backends = all_backends();
  std::erase_if(backends, [](const Backend& backend) { return !backend.is_gpu; });
  return backends;
}

RUN_SUITE_ON(Graphs, targets(floating_types, gpu_backends()));
GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(Graphs);

}  // namespace
}  // namespace suite
