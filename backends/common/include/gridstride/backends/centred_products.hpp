// The means of some rows, and the sum of their outer products about those. The means take a pass of their own, unless
// the products are summed about the means of a sample and then moved.
#pragma once

#include <gridstride/backends/stream.hpp>
#include <gridstride/ops/statistics.hpp>
#include <gridstride/plan/gram_plan.hpp>

namespace gridstride::detail {

/// Products about the mean of every so-manyth row are at most so many times the scatter. That costs 8 of the 29 bits
/// that a double has beyond a float.
inline constexpr Index centre_sample_step = 251;

/// The means of every `step`-th row.
template <class Exec, class T>
ColumnMeans<T> find_means(const Call<Exec>& call, const Matrix<const T>& rows, Index step) {
  auto* offsets = call.workspace().template take<MeanOffset::Result>(rows.columns);
  const Index count = ceil_div(rows.rows, step);
  const Matrix<const T> columns{rows.data, rows.columns, count, rows.column_stride, rows.row_stride * step};
  const Matrix<const T> first_row{rows.data, rows.columns, count, rows.column_stride, 0};
  run(call.with({.variant = call.plan.variant}),
      RowsProblem<MeanOffset, T, 2>{Fold<MeanOffset, T>({}), columns, first_row, {offsets, 1}});
  return {rows.row(0), offsets};
}

/// Finds the means from the sums of the columns about `centre`, and moves the products to their high parts.
template <class T>
struct Recentre {
  ColumnMeans<T> centre;
  const double* centred_sums;
  double count;
  Matrix<double> products;
  MeanOffset::Result* offsets;

  GRIDSTRIDE_FUNCTION double lag(Index i) const { return centred_sums[i] / count; }
  GRIDSTRIDE_FUNCTION double offset(Index i) const { return (centre[i].high - centre.origins[i]) + lag(i); }
  GRIDSTRIDE_FUNCTION double low(Index i) const { return precise_sum(centre.origins[i], offset(i)).low; }

  GRIDSTRIDE_FUNCTION void operator()(Index i, Index j) const {
    if (i == j) offsets[i].offset = offset(i);
    products(i, j) += count * (low(i) * low(j) - lag(i) * lag(j));
  }
};

/// products = beta products + the centred rows' outer products. Returns the plan of that.
template <class Exec, class T>
Plan sum_products(const Call<Exec>& call, const Matrix<const T>& rows, double* products, double beta,
                  FreshMoments<T>& fresh) {
  const Plan checked = request_of(call).start(Strategy::split, {Strategy::split}, max_rows_threads);
  fresh = {rows.rows, rows.columns, {}, products};
  if (rows.rows == 0) return checked;
  GramProblem<T, double> problem{{rows, rows, true}, row_major(products, rows.columns, rows.columns), 1, beta};
  if constexpr (sums_columns<T, double>) {
    if (rows.columns <= most_summed_columns && sampled_centre_pays(call.context.device(), rows.rows, rows.columns)) {
      auto* offsets = call.workspace().template take<MeanOffset::Result>(rows.columns);
      problem.centred_sums = call.workspace().template take<double>(rows.columns);
      problem.operands.centre = find_means(call, rows, centre_sample_step);
      const Plan used = run(call, problem);
      for_each_entry(
          call, rows.columns, rows.columns,
          Recentre<T>{problem.operands.centre, problem.centred_sums, double(rows.rows), problem.out, offsets});
      fresh.mean = {rows.row(0), offsets};
      return used;
    }
  }
  problem.operands.centre = fresh.mean = find_means(call, rows, 1);
  return run(call, problem);
}

}  // namespace gridstride::detail
