#include <cmath>

#include "calls/gram_calls.hpp"
#include "calls/neighbour_calls.hpp"
#include "calls/ragged_calls.hpp"
#include "calls/samples.hpp"
#include "calls/semiring_calls.hpp"
#include "calls/user_calls.hpp"
#include "support/device.hpp"

namespace suite {
namespace {

// Turns the listed operands into integers below `limit`.
std::function<void(std::vector<Array>&)> integers(Type type, const std::vector<int>& operands, Index limit) {
  return [=](std::vector<Array>& x) {
    for (const int operand : operands) {
      const Array& drawn = x[operand];
      x[operand] = tabulated(type, drawn.shape, [&](Index i) { return std::floor(std::abs(drawn.values[i]) * limit); });
    }
  };
}

void make_graph(std::vector<Array>& x) {
  for (Real& weight : x[0].values) weight = std::abs(weight);
  integers(Type::i64, {2}, 9)(x);
}

std::vector<Sample> tensor_samples() {
  static const Plan tensor{.strategy = Strategy::tensor};
  return {
      {"gemm",
       {{200, 300}, {300, 140}, {200, 140}},
       [](const Session& on, const Operands& x, const Plan&) { call::gemm(on, x[0], x[1], x[2], {}, tensor); }},
      {"gram",
       {{1000, 130}, {130, 130}},
       [](const Session& on, const Operands& x, const Plan&) { call::gram(on, x[0], x[1], {}, tensor); }},
      {"pairwise_distance", {{200, 64}, {140, 64}, {200, 140}}, [](const Session& on, const Operands& x, const Plan&) {
         call::pairwise_distance(on, x[0], x[1], x[2], Metric::euclidean, tensor);
       }}};
}

}  // namespace

std::vector<Sample> irregular_samples(const Session& session, Type type) {
  std::vector<Sample> all{
      {"for_each",
       {{41, 43}},
       [](const Session& on, const Operands& x, const Plan&) { call::count_visits(on, x[0]); },
       {},
       integers(Type::i32, {0}, 9)},
      {"group_reduce",
       {{70'001, 2}, {70'001}, {301, 2}, {301}},
       [](const Session& on, const Operands& x, const Plan&) {
         call::group_means_and_counts(on, x[0], x[1], x[2], x[3]);
       },
       {},
       integers(Type::i64, {1, 3}, 301)},
      {"merge_neighbours",
       {{67, 5}, {67, 5}, {67, 3}, {67, 3}, {67, 4}, {67, 4}},
       [](const Session& on, const Operands& x, const Plan&) {
         call::merge_neighbours(on, {x[0], x[1]}, {x[2], x[3]}, {x[4], x[5]});
       },
       {},
       integers(Type::i64, {0, 2, 4}, 1 << 20)},
      {"knn",
       {{301, 19}, {257, 19}, {301, 1}, {301, 1}},
       [](const Session& on, const Operands& x, const Plan&) {
         call::knn(on, x[0], x[1], {x[2], x[3]}, Metric::cosine, {}, {.strategy = Strategy::filtered});
       },
       {},
       integers(Type::i64, {2}, 9)},
      {"shortest_paths",
       {{67, 67}, {67, 67}, {67, 67}},
       [](const Session& on, const Operands& x, const Plan&) { call::shortest_paths(on, x[0], x[1], x[2]); },
       {},
       make_graph},
  };
  if (type == Type::f32) {
    all.push_back({"map_reduce",
                   {{70'001}, {70'001}, {2}},
                   [](const Session& on, const Operands& x, const Plan&) {
                     call::greatest_gap(on, x[0], x[1], x[2]);
                     // What lands in the padding after the value is no part of the result.
                     const Operand value{Type::f32, x[2].data, {1}, {1}};
                     call::copy(on, value, value.slice(0, 1, 1));
                   },
                   {},
                   integers(Type::i64, {2}, 9)});
  }
  if (type == Type::f64) {
    all.push_back(
        {"pairwise_distance", {{200, 3}, {140, 3}, {200, 140}}, [](const Session& on, const Operands& x, const Plan&) {
           call::pairwise_distance(on, x[0], x[1], x[2], Metric::euclidean, {.strategy = Strategy::expanded});
         }});
  }
  const Variant variant = session.backend().variant;
  if (session.backend().is_gpu && variant == Variant::automatic) {
    all.push_back({"gemm", {{131, 2053}, {2053, 71}, {131, 71}}, [](const Session& on, const Operands& x, const Plan&) {
                     call::gemm(on, x[0], x[1], x[2], {.alpha = 2, .beta = 1}, {.variant = Variant::vendor});
                   }});
  }
  if (architecture_of(session) == 90 && variant != Variant::portable && type == Type::f32) {
    for (Sample& sample : tensor_samples()) all.push_back(std::move(sample));
  }
  return all;
}

}  // namespace suite
