#include "calls/samples.hpp"

#include <cmath>

#include "calls/calls.hpp"
#include "calls/gram_calls.hpp"
#include "calls/neighbour_calls.hpp"
#include "calls/ragged_calls.hpp"
#include "calls/semiring_calls.hpp"
#include "calls/user_calls.hpp"

namespace suite {
namespace {

void run_copy(const Session& session, const Operands& x, const Plan& plan) { call::copy(session, x[0], x[1], plan); }

void run_add(const Session& session, const Operands& x, const Plan& plan) {
  call::add(session, x[0], x[1], x[2], plan);
}

void run_axpy(const Session& session, const Operands& x, const Plan& plan) {
  call::axpy(session, 0.3L, x[0], x[1], plan);
}

void run_map(const Session& session, const Operands& x, const Plan& plan) {
  call::map_square(session, x[0], 0.3L, x[1], plan);
}

void run_sum(const Session& session, const Operands& x, const Plan& plan) {
  call::reduce(session, x[0], x[1], Reduction::sum, plan);
}

void run_variance(const Session& session, const Operands& x, const Plan& plan) {
  call::reduce(session, x[0], x[1], Reduction::variance, plan);
}

void run_dot(const Session& session, const Operands& x, const Plan& plan) {
  call::dot(session, x[0], x[1], x[2], plan);
}

void run_norm(const Session& session, const Operands& x, const Plan& plan) { call::norm(session, x[0], x[1], plan); }

void run_row_distance(const Session& session, const Operands& x, const Plan& plan) {
  call::row_distance(session, x[0], x[1], x[2], Metric::euclidean, plan);
}

void run_column_sums(const Session& session, const Operands& x, const Plan& plan) {
  call::reduce_axis(session, x[0], 0, x[1], Reduction::sum, plan);
}

void run_gemm(const Session& session, const Operands& x, const Plan& plan) {
  call::gemm(session, x[0], x[1], x[2], {}, plan);
}

void run_gram(const Session& session, const Operands& x, const Plan& plan) {
  call::gram(session, x[0], x[1], {}, plan);
}

void run_weighted_gram(const Session& session, const Operands& x, const Plan& plan) {
  call::weighted_gram(session, x[0], x[1], x[2], {}, plan);
}

void run_covariance(const Session& session, const Operands& x, const Plan& plan) {
  call::covariance(session, x[0], x[1], 1, plan);
}

void run_correlation(const Session& session, const Operands& x, const Plan& plan) {
  call::correlation(session, x[0], x[1], plan);
}

void run_segment_sums(const Session& session, const Operands& x, const Plan& plan) {
  call::segment_reduce(session, x[0], x[1], x[2], Reduction::sum, plan);
}

void run_group_means(const Session& session, const Operands& x, const Plan& plan) {
  call::group_reduce(session, x[0], x[1], x[2], Reduction::mean, plan);
}

void run_two_sets(const Session& session, const Operands& x, const Plan& plan) {
  call::pairwise_distance(session, x[0], x[1], x[2], Metric::euclidean, plan);
}

void run_one_set(const Session& session, const Operands& x, const Plan& plan) {
  call::pairwise_distance(session, x[0], {}, x[1], Metric::correlation, plan);
}

void run_weighted_set(const Session& session, const Operands& x, const Plan& plan) {
  Measure measure(Metric::minkowski, 3);
  measure.weights = x[1];
  call::pairwise_distance(session, x[0], {}, x[2], measure, plan);
}

void run_gaussian_sums(const Session& session, const Operands& x, const Plan& plan) {
  call::pairwise_reduce(session, x[0], x[1], x[2], Metric::euclidean, {Reducer::Kind::gaussian_sum, 1}, plan);
}

void run_min_plus(const Session& session, const Operands& x, const Plan& plan) {
  call::semiring_gemm(session, x[0], x[1], x[2], Semiring::min_plus, false, plan);
}

void run_shortest_paths(const Session& session, const Operands& x, const Plan& plan) {
  call::shortest_paths(session, x[0], x[1], {}, plan);
}

// The third operand is only room, twice as wide as the distances: the indices end where its rows do.
void run_knn(const Session& session, const Operands& x, const Plan& plan) {
  const Index k = x[3].shape[1];
  const Index pitch = x[2].strides[0] * static_cast<Index>(size_of(x[2].type)) / static_cast<Index>(sizeof(Index));
  const Operand room{Type::i64, x[2].data, {x[2].shape[0], pitch}, {pitch, 1}};
  call::knn(session, x[0], x[1], {room.slice(1, pitch - k, k), x[3]}, Metric::euclidean, {}, plan);
}

void run_filtered_knn(const Session& session, const Operands& x, const Plan& plan) {
  Plan filtered = plan;
  if (plan.strategy == Strategy::automatic) filtered.strategy = Strategy::filtered;
  run_knn(session, x, filtered);
}

void make_positive(std::vector<Array>& x) {
  for (Array& array : x) {
    for (Real& value : array.values) value = std::abs(value);
  }
}

Type integer_as_wide_as(Type type) { return type == Type::f32 ? Type::i32 : Type::i64; }

// Segments grow from empty to thousands of rows.
void make_offsets(std::vector<Array>& x) {
  const Index rows = x[0].shape[0];
  const Index segments = x[2].shape[0];
  x[1] = tabulated(integer_as_wide_as(x[0].type), x[1].shape,
                   [&](Index i) { return rows * i * i * i / (segments * segments * segments); });
}

void make_labels(std::vector<Array>& x) {
  x[1] = tabulated(integer_as_wide_as(x[0].type), x[1].shape, [&](Index i) { return i * i / 7 % x[2].shape[0]; });
}

}  // namespace

const std::vector<Sample>& samples() {
  // Reductions are long enough to be split among blocks.
  static const std::vector<Sample> all{
      {"copy", {{5003}, {5003}}, run_copy},
      {"add", {{41, 43}, {41, 43}, {41, 43}}, run_add},
      {"axpy", {{5003}, {5003}}, run_axpy},
      {"map", {{5003}, {5003}}, run_map},
      {"reduce", {{150'001}, {}}, run_sum, {any_shape}},
      {"reduce", {{70'001}, {}}, run_variance, {any_shape}},
      {"dot", {{70'001}, {70'001}, {}}, run_dot},
      {"norm", {{70'001}, {}}, run_norm, {any_shape}},
      {"row_distance", {{67, 41}, {67, 41}, {67}}, run_row_distance},
      {"row_distance", {{2, 70'001}, {70'001}, {2}}, run_row_distance},
      {"reduce_axis", {{20'011, 7}, {7}}, run_column_sums, {1}},
      {"gemm", {{131, 67}, {67, 71}, {131, 71}}, run_gemm},
      {"gemm", {{3, 20'011}, {20'011, 3}, {3, 3}}, run_gemm},
      {"gemm", {{67, 301}, {301, 1}, {67, 1}}, run_gemm},
      {"gram", {{20'011, 5}, {5, 5}}, run_gram, {1}},
      {"gram", {{2053, 37}, {2053}, {37, 37}}, run_weighted_gram},
      {"covariance", {{10'007, 13}, {13, 13}}, run_covariance, {1}},
      {"correlation", {{301, 7}, {7, 7}}, run_correlation, {1}},
      {"segment_reduce",
       {{70'001}, {68}, {67}},
       run_segment_sums,
       {any_shape, any_shape},
       make_offsets,
       Strategy::tiled},
      {"segment_reduce", {{5003, 9}, {42}, {41, 9}}, run_segment_sums, {1, any_shape}, make_offsets, Strategy::tiled},
      {"group_reduce", {{20'011, 3}, {20'011}, {11, 3}}, run_group_means, {0, 0, 1}, make_labels, Strategy::tiled},
      {"pairwise_distance", {{131, 19}, {71, 19}, {131, 71}}, run_two_sets},
      {"pairwise_distance", {{67, 301}, {2, 301}, {67, 2}}, run_two_sets},
      {"pairwise_distance", {{19, 5003}, {17, 5003}, {19, 17}}, run_two_sets},
      {"pairwise_distance", {{131, 19}, {131, 131}}, run_one_set},
      {"pairwise_distance", {{40, 7}, {7}, {780}}, run_weighted_set, {1}, make_positive},
      {"pairwise_reduce", {{67, 3}, {2053, 3}, {67}}, run_gaussian_sums, {0, 1}},
      {"knn", {{67, 5}, {2053, 5}, {67, 14}, {67, 7}}, run_knn, {0, 1}},
      {"knn", {{2, 5}, {9001, 5}, {2, 14}, {2, 7}}, run_knn, {0, 1}},
      {"knn", {{131, 19}, {1031, 19}, {131, 6}, {131, 3}}, run_filtered_knn, {0, 1}},
      {"gemm", {{131, 67}, {67, 71}, {131, 71}}, run_min_plus},
      {"shortest_paths", {{131, 131}, {131, 131}}, run_shortest_paths, {}, make_positive},
      {"shortest_paths", {{33, 33}, {33, 33}}, run_shortest_paths, {}, make_positive},
  };
  return all;
}

}  // namespace suite
