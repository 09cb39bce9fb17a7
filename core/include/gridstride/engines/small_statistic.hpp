// The covariance or correlation of a matrix that fits a GPU block's scratch, in one launch. Parts of warps take the
// columns' means, and then the entries' sums of products.
#pragma once

#include <gridstride/engines/launch.hpp>
#include <gridstride/ops/statistics.hpp>

namespace gridstride::detail {

inline constexpr int small_statistic_threads = 512;

template <class Element, class Out>
struct SmallStatisticKernel : KernelTraits<small_statistic_threads> {
  StatisticProblem<Element, Out> problem;

  /// Odd, so that a column's elements lie in different banks.
  GRIDSTRIDE_FUNCTION int pitch() const { return static_cast<int>(problem.rows.columns) | 1; }
  /// The rows, the products, and each column's mean and spread.
  GRIDSTRIDE_FUNCTION Index scratch_doubles() const { return (problem.rows.rows + problem.rows.columns + 2) * pitch(); }

  template <Team T>
  GRIDSTRIDE_FUNCTION void operator()(const T& team) const {
    const auto length = static_cast<int>(problem.rows.rows);
    const auto width = static_cast<int>(problem.rows.columns);
    double* rows = team.template scratch<double>(static_cast<int>(scratch_doubles()));
    double* products = rows + length * pitch();
    double* spreads = products + width * width;
    auto* offsets = reinterpret_cast<MeanOffset::Result*>(spreads + width);
    const FreshMoments<Element> moments{length, width, {problem.rows.row(0), offsets}, products};
    const auto for_each_pair = [&](int height, const auto& visit) {
      for (int at = team.rank(); at < height * width; at += team.size()) visit(at / width, at % width);
    };

    for_each_pair(length, [&](int k, int j) { rows[k * pitch() + j] = problem.rows(k, j); });
    team.barrier();  // The rows are in.
    sum_each(
        team, width, [&](int j, int k, double sum) { return MeanOffset{}.step(sum, rows[k * pitch() + j], rows[j]); },
        [&](int j, double sum) { offsets[j] = MeanOffset{}.finish(sum, length); });
    team.barrier();  // The means are known.
    for_each_pair(length, [&](int k, int j) { rows[k * pitch() + j] -= moments.mean[j].high; });
    team.barrier();  // The rows are centred.
    sum_each(
        team, width * width,
        [&](int at, int k, double sum) {
          return gridstride::fma(rows[k * pitch() + at / width], rows[k * pitch() + at % width], sum);
        },
        [&](int at, double sum) { products[at] = sum; });
    team.barrier();  // The products are summed.
    if (problem.statistic == Statistic::correlation) {
      if (team.rank() < width) FindSpreads<FreshMoments<Element>>{moments, spreads}(team.rank());
      team.barrier();  // The spreads are known.
      for_each_pair(width, entries_of(problem.out, CorrelationOf<FreshMoments<Element>>{moments, spreads}));
    } else {
      const auto divisor = double(moments.count - problem.ddof);
      for_each_pair(width, entries_of(problem.out, ScatterOver<FreshMoments<Element>>{moments, divisor}));
    }
  }

 private:
  /// Calls done(i, sum) for each of `count` sums down the rows. The whole team calls it.
  template <Team T, class Add, class Done>
  GRIDSTRIDE_FUNCTION void sum_each(const T& team, int count, const Add& add, const Done& done) const {
    const auto length = static_cast<int>(problem.rows.rows);
    const Seat seat = seat_in(team, lanes_for(gridstride::min(length / 4, team.size() / count), T::warp));
    for (int first = 0; first < count; first += seat.groups) {
      const int own = first + seat.group;
      double sum = 0;
      for (int k = seat.lane; own < count && k < length; k += seat.lanes) sum = add(own, k, sum);
      sum = merge_in_warp(MergeBySum{}, sum, seat.lanes);
      if (own < count && seat.lane == 0) done(own, sum);
    }
  }
};

}  // namespace gridstride::detail
