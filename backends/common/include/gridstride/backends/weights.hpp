// Turns a metric's weights into the factors for its columns' differences.
#pragma once

#include <gridstride/backends/stream.hpp>
#include <gridstride/ops/row_metric_problems.hpp>

namespace gridstride::detail {

template <class T>
struct ColumnScales : ColumnScalesProblem<T> {
  GRIDSTRIDE_FUNCTION void operator()(Index column) const {
    const double weight = this->weights[column];
    // As p grows, the root of any positive weight tends to 1, and that of 0 stays 0.
    this->scales[column] = weight > 0 ? Kokkos::pow(weight, 1 / this->power) : weight == 0 ? 0 : not_a_number<double>;
    this->scales[this->columns + column] = Kokkos::log2(weight) / this->power;
  }
};

template <class Exec, class T>
Plan dispatch(const Call<Exec>& call, const ColumnScalesProblem<T>& problem) {
  for_each_index(call, problem.columns, ColumnScales<T>{problem});
  return {};
}

}  // namespace gridstride::detail
