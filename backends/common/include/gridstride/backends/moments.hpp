// Means and scatter matrices. A chunk is centred on its own mean, and joins the state by the update of Chan, Golub and
// LeVeque: scatter += n_a n_b / n (mean_b - mean_a)(mean_b - mean_a)'.
#pragma once

#include <gridstride/backends/stream.hpp>
#include <gridstride/ops/gram_problems.hpp>

namespace gridstride::detail {

GRIDSTRIDE_FUNCTION PreciseMean precise_sum(double origin, double offset) {
  const double high = origin + offset;
  return {high, (origin - high) + offset};
}

template <class T>
struct PlaceMeans {
  Line<const T> origins;
  const MeanOffset::Result* offsets;
  PreciseMean* means;

  GRIDSTRIDE_FUNCTION void operator()(Index i) const { means[i] = precise_sum(origins[i], offsets[i].offset); }
};

/// Two sets of rows, the first of which may be empty, and how their means differ.
struct Meeting {
  MomentsData state;
  MomentsData other;

  GRIDSTRIDE_FUNCTION double other_share() const { return double(other.count) / double(state.count + other.count); }
  GRIDSTRIDE_FUNCTION double gap(Index i) const {
    return (other.mean[i].high - state.mean[i].high) + (other.mean[i].low - state.mean[i].low);
  }
};

/// Without `other.scatter`, the state's already holds the other rows' products about the high part of their mean.
struct JoinScatter : Meeting {
  GRIDSTRIDE_FUNCTION void operator()(Index entry) const {
    const auto [i, j] = divide(entry, state.columns);
    double& scatter = state.scatter[entry];
    // Each product pairs i with j first, so the result stays exactly symmetric.
    double joined = other.scatter == nullptr ? scatter - double(other.count) * (other.mean[i].low * other.mean[j].low)
                    : state.count == 0       ? other.scatter[entry]
                                             : scatter + other.scatter[entry];
    if (state.count > 0) joined += double(state.count) * other_share() * (gap(i) * gap(j));
    scatter = i == j ? gridstride::max(joined, 0.0) : joined;
  }
};

struct JoinMeans : Meeting {
  GRIDSTRIDE_FUNCTION void operator()(Index i) const {
    if (state.count == 0) {
      state.mean[i] = other.mean[i];
      return;
    }
    state.mean[i] = precise_sum(state.mean[i].high, state.mean[i].low + other_share() * gap(i));
  }
};

template <class Out>
struct ReadMoments : ReadMomentsProblem<Out> {
  GRIDSTRIDE_FUNCTION double value(Index i, Index j) const {
    const MomentsData& data = this->state;
    if (data.count == 0) return this->statistic == Statistic::scatter ? 0 : not_a_number<double>;
    if (this->statistic == Statistic::mean) return data.mean[j].high;
    const Matrix<double> scatter = row_major(data.scatter, data.columns, data.columns);
    if (this->statistic == Statistic::scatter) return scatter(i, j);
    if (this->statistic == Statistic::covariance) {
      return data.count > this->ddof ? scatter(i, j) / double(data.count - this->ddof) : not_a_number<double>;
    }
    if (i == j) return scatter(i, i) / scatter(i, i);
    const double correlation = scatter(i, j) / (gridstride::sqrt(scatter(i, i)) * gridstride::sqrt(scatter(j, j)));
    return gridstride::min(gridstride::max(correlation, -1.0), 1.0);
  }

  GRIDSTRIDE_FUNCTION void operator()(Index entry) const {
    const auto [i, j] = divide(entry, this->out.columns);
    this->out(i, j) = static_cast<Out>(value(i, j));
  }
};

template <class Exec>
void join(const Call<Exec>& call, const Meeting& meeting) {
  for_each_index(call, meeting.state.columns * meeting.state.columns, JoinScatter{meeting});
  for_each_index(call, meeting.state.columns, JoinMeans{meeting});
}

template <class Exec, class T>
Plan dispatch(const Call<Exec>& call, const AddRowsProblem<T>& problem) {
  const auto& [state, rows] = problem;
  const Plan checked = request_of(call).start(Strategy::split, {Strategy::split}, max_rows_threads);
  if (rows.rows == 0) return checked;
  auto* mean = call.workspace().template take<PreciseMean>(state.columns);
  auto* offsets = call.workspace().template take<MeanOffset::Result>(state.columns);
  // Measured from the first row, a constant column's mean is exact.
  const Matrix<const T> first_row{rows.data, rows.columns, rows.rows, rows.column_stride, 0};
  run(call.with({.variant = call.plan.variant}),
      RowsProblem<MeanOffset, T, 2>{Fold<MeanOffset, T>({}), rows.transposed(), first_row, {offsets, 1}});
  for_each_index(call, state.columns, PlaceMeans<T>{rows.row(0), offsets, mean});
  const Plan plan = run(call, GramProblem<T, double>{{rows, rows, true, {}, mean},
                                                     row_major(state.scatter, state.columns, state.columns),
                                                     1,
                                                     state.count > 0 ? 1.0 : 0.0});
  join(call, {state, {rows.rows, state.columns, mean, nullptr}});
  return plan;
}

template <class Exec>
Plan dispatch(const Call<Exec>& call, const MergeMomentsProblem& problem) {
  if (problem.other.count > 0) join(call, {problem.state, problem.other});
  return call.context.last_plan();
}

template <class Exec, class Out>
Plan dispatch(const Call<Exec>& call, const ReadMomentsProblem<Out>& problem) {
  for_each_index(call, problem.out.rows * problem.out.columns, ReadMoments<Out>{problem});
  return call.context.last_plan();
}

}  // namespace gridstride::detail
