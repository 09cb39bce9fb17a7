// Finds a centre and a scale for a set of rows from a sample of them.
#pragma once

#include <gridstride/backends/stream.hpp>
#include <gridstride/ops/neighbour_problems.hpp>

namespace gridstride::detail {

template <class T>
struct FindCentre {
  static constexpr int sample = 32;
  CentredRows<T> set;
  T* centre;
  T* spreads;

  GRIDSTRIDE_FUNCTION void operator()(Index column) const {
    T values[sample];
    GRIDSTRIDE_UNROLL
    for (int i = 0; i < sample; ++i) {
      const Index row = set.rows.rows * i / sample;
      values[i] = set.framing(row)(set.rows(row, column));
    }
    T mean = 0;
    GRIDSTRIDE_UNROLL
    for (const T value : values) mean += value / sample;
    T spread = 0;
    GRIDSTRIDE_UNROLL
    for (const T value : values) spread = gridstride::max(spread, gridstride::abs(value - mean));
    centre[column] = mean;
    spreads[column] = spread;
  }
};

/// The sample's spread becomes about 64, which leaves half precision room for values 500 times as large.
template <class T>
struct FindScale {
  T* scale;

  GRIDSTRIDE_FUNCTION void operator()(Index /*once*/) const {
    // Beyond these, squared distances could leave the type's range, where they tie.
    constexpr T widest = sizeof(T) == 4 ? 30 : 400;
    const T exponent = 6 - gridstride::rint(gridstride::log2(*scale));
    *scale = gridstride::abs(exponent) <= widest ? Format<T>::two_to(exponent) : not_a_number<T>;
  }
};

template <class Exec, class T>
Plan dispatch(const Call<Exec>& call, const CentringProblem<T>& problem) {
  const Index columns = problem.set.rows.columns;
  T* spreads = call.workspace().template take<T>(columns);
  for_each_index(call, columns, FindCentre<T>{problem.set, problem.centre, spreads});
  run(call,
      ReduceProblem<Unmapped, Max, In<T>>{
          {1, 1, columns, false}, {Fold<Max, T>({}), {}}, {}, tuple_of(In<T>{spreads, {{0, 0, 1}}}), problem.scale});
  for_each_index(call, 1, FindScale<T>{problem.scale});
  return {};
}

}  // namespace gridstride::detail
