// The covariance or correlation of few, wide rows. Moving so large a result takes longer than computing it, so the Gram
// kernel writes it in its final form.
#pragma once

#include <gridstride/backends/centred_products.hpp>
#include <gridstride/backends/split_plan.hpp>

#include <optional>

namespace gridstride::detail {

template <class T>
struct DescribeColumn {
  Matrix<const T> rows;
  ColumnMeans<T> means;
  double* lows;
  double* scales;

  GRIDSTRIDE_FUNCTION void operator()(Index column) const {
    const PreciseMean mean = means[column];
    const double low = lows[column] = gridstride::sqrt(double(rows.rows)) * mean.low;
    if (scales == nullptr) return;
    double squares = 0;
    for (Index k = 0; k < rows.rows; ++k) squares += (rows(k, column) - mean.high) * (rows(k, column) - mean.high);
    scales[column] = 1 / gridstride::sqrt(without_negative_squares(squares - low * low, column, column));
  }
};

template <class Exec, class T, class Out>
std::optional<Plan> try_as_wide(const Call<Exec>& call, const StatisticProblem<T, Out>& problem) {
  const Matrix<const T>& rows = problem.rows;
  if (4 * rows.rows > rows.columns || rows.rows <= std::max(problem.ddof, 0)) return {};
  const GramShape shape{rows.rows, rows.columns, rows.columns, true, sizeof(double)};
  if (!plan_split<double>(call, shape).finishes) return {};

  const bool correlates = problem.statistic == Statistic::correlation;
  const ColumnMeans<T> means = find_means(call, rows, 1);
  const double alpha = correlates ? 1 : 1 / double(rows.rows - problem.ddof);
  GramProblem<T, double> gram{{rows, rows, true, {}, means}, {nullptr, shape.rows, shape.columns, 0, 0}, alpha, 0};
  if constexpr (std::same_as<Out, float>) {
    gram.statistic.singles = problem.out;
  } else {
    gram.out = problem.out;
  }
  // The low parts of the means lie far below any spread that so few floats can have.
  if (correlates || !std::same_as<T, float>) {
    auto* lows = call.workspace().template take<double>(rows.columns);
    auto* scales = correlates ? call.workspace().template take<double>(rows.columns) : nullptr;
    for_each_index(call, rows.columns, DescribeColumn<T>{rows, means, lows, scales},
                   correlates ? 10 + 1.5 * double(rows.rows) : 3);
    gram.statistic.lows = lows;
    gram.statistic.scales = scales;
  }
  return run(call, gram);
}

}  // namespace gridstride::detail
