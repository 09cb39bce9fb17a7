// Means and scatter matrices. A chunk is centred on its own mean, and joins the state by the update of Chan, Golub and
// LeVeque: scatter += n_a n_b / n (mean_b - mean_a)(mean_b - mean_a)'.
#pragma once

#include <gridstride/backends/centred_products.hpp>
#include <gridstride/backends/statistics.hpp>
#include <gridstride/backends/wide_statistic.hpp>
#include <gridstride/engines/small_statistic.hpp>

#include <optional>

namespace gridstride::detail {

/// Two sets of rows, the first of which may be empty, and how their means differ.
template <class Other>
struct Meeting {
  MomentsData state;
  Other other;

  GRIDSTRIDE_FUNCTION double other_share() const { return double(other.count) / double(state.count + other.count); }
  GRIDSTRIDE_FUNCTION double gap(Index i) const {
    return (other.mean[i].high - state.mean[i].high) + (other.mean[i].low - state.mean[i].low);
  }
};

/// Fresh products were added to the state's scatter as they were made.
template <class Other>
struct JoinScatter : Meeting<Other> {
  GRIDSTRIDE_FUNCTION void operator()(Index i, Index j) const {
    const MomentsData& own = this->state;
    double joined = scatter_of(this->other, i, j);
    if (own.count > 0) {
      if constexpr (std::same_as<Other, MomentsData>) joined += scatter_of(own, i, j);
      joined += double(own.count) * this->other_share() * (this->gap(i) * this->gap(j));
    }
    own.scatter[i * own.columns + j] = without_negative_squares(joined, i, j);
  }
};

template <class Other>
struct JoinMeans : Meeting<Other> {
  GRIDSTRIDE_FUNCTION void operator()(Index i) const {
    PreciseMean& mean = this->state.mean[i];
    mean = this->state.count == 0 ? this->other.mean[i]
                                  : precise_sum(mean.high, mean.low + this->other_share() * this->gap(i));
  }
};

template <class Exec, class Other>
void join(const Call<Exec>& call, const MomentsData& state, const Other& other) {
  for_each_entry(call, state.columns, state.columns, JoinScatter<Other>{{state, other}});
  for_each_index(call, state.columns, JoinMeans<Other>{{state, other}});
}

template <class Exec, class T>
Plan dispatch(const Call<Exec>& call, const AddRowsProblem<T>& problem) {
  FreshMoments<T> fresh{};
  const Plan plan = sum_products(call, problem.rows, problem.state.scatter, problem.state.count > 0 ? 1 : 0, fresh);
  if (fresh.count > 0) join(call, problem.state, fresh);
  return plan;
}

/// A GPU takes longer to start three kernels than one block takes for a small matrix.
template <class Exec, class T, class Out>
std::optional<Plan> try_in_one_block(const Call<Exec>& call, const StatisticProblem<T, Out>& problem) {
  const Matrix<const T>& rows = problem.rows;
  const SmallStatisticKernel<T, Out> kernel{{}, problem};
  const Plan plan{.variant = Variant::portable,
                  .strategy = Strategy::fused,
                  .blocks = 1,
                  .threads = small_statistic_threads,
                  .scratch_bytes = kernel.scratch_doubles() * sizeof(double)};
  Plan asked = call.plan;
  if (asked.variant == Variant::automatic) asked.variant = plan.variant;
  if (asked.strategy == Strategy::automatic) asked.strategy = plan.strategy;
  settle(asked.blocks, plan.blocks);
  settle(asked.threads, plan.threads);
  asked.scratch_bytes = plan.scratch_bytes;
  const bool defined = rows.columns > 0 && rows.rows > std::max(problem.ddof, 0);
  if (asked != plan || !defined || rows.columns > 64 || plan.scratch_bytes > gpu_scratch_bytes) return {};
  if (call.launches()) {
    launch_teams<Tuning<Exec>>(call.context.execution_space(), "gridstride::covariance::small", 1, plan.threads,
                               plan.scratch_bytes, kernel);
  }
  return plan;
}

template <class Exec, class T, class Out>
Plan dispatch(const Call<Exec>& call, const StatisticProblem<T, Out>& problem) {
  if constexpr (!runs_on_host<Exec>) {
    if (const std::optional<Plan> used = try_in_one_block(call, problem)) return *used;
  }
  if (const std::optional<Plan> used = try_as_wide(call, problem)) return *used;
  auto* products = call.workspace().template take<double>(problem.rows.columns * problem.rows.columns);
  FreshMoments<T> fresh{};
  const Plan plan = sum_products(call, problem.rows, products, 0, fresh);
  read_statistic(call, fresh, problem.statistic, problem.ddof, problem.out);
  return plan;
}

template <class Exec>
Plan dispatch(const Call<Exec>& call, const MergeMomentsProblem& problem) {
  if (problem.other.count > 0) join(call, problem.state, problem.other);
  return call.context.last_plan();
}

template <class Exec, class Out>
Plan dispatch(const Call<Exec>& call, const ReadMomentsProblem<Out>& problem) {
  read_statistic(call, problem.state, problem.statistic, problem.ddof, problem.out);
  return call.context.last_plan();
}

}  // namespace gridstride::detail
