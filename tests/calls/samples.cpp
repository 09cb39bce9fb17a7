#include "calls/samples.hpp"

#include "calls/calls.hpp"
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

}  // namespace

const std::vector<Sample>& samples() {
  // Reductions are long enough to be split among blocks.
  static const std::vector<Sample> all{
      {"copy", {{5003}, {5003}}, run_copy},
      {"add", {{41, 43}, {41, 43}, {41, 43}}, run_add},
      {"axpy", {{5003}, {5003}}, run_axpy},
      {"map", {{5003}, {5003}}, run_map},
      {"reduce", {{150'001}, {}}, run_sum},
      {"reduce", {{70'001}, {}}, run_variance},
      {"dot", {{70'001}, {70'001}, {}}, run_dot},
      {"norm", {{70'001}, {}}, run_norm},
      {"row_distance", {{67, 41}, {67, 41}, {67}}, run_row_distance},
      {"row_distance", {{2, 70'001}, {70'001}, {2}}, run_row_distance},
      {"reduce_axis", {{20'011, 7}, {7}}, run_column_sums},
      {"gemm", {{131, 67}, {67, 71}, {131, 71}}, run_gemm},
      {"gemm", {{3, 20'011}, {20'011, 3}, {3, 3}}, run_gemm},
      {"gemm", {{67, 301}, {301, 1}, {67, 1}}, run_gemm},
  };
  return all;
}

}  // namespace suite
