// Two metrics written as an application would write them, to be timed against the built-in ones.
#include "user_metrics.hpp"

#include <gridstride/gridstride.hpp>

#include "operations/pairwise.hpp"

namespace gridstride::program {

// The Euclidean distance to the nearest image in a periodic cube.
template <Real T>
struct Periodic {
  T box;
  T inverse = 1 / box;

  template <class V>
  GRIDSTRIDE_FUNCTION V identity() const {
    return V(0);
  }
  template <class V>
  GRIDSTRIDE_FUNCTION V step(V sum, V a, V b) const {
    const V gap = a - b - V(box) * gridstride::rint((a - b) * V(inverse));
    return sum + gap * gap;
  }
  template <class V>
  GRIDSTRIDE_FUNCTION V merge(V x, V y) const {
    return x + y;
  }
  template <class V>
  GRIDSTRIDE_FUNCTION V finish(V sum) const {
    return gridstride::sqrt(sum);
  }
};

struct UserCityblock {
  template <class V>
  GRIDSTRIDE_FUNCTION V identity() const {
    return V(0);
  }
  template <class V>
  GRIDSTRIDE_FUNCTION V step(V sum, V a, V b) const {
    return sum + gridstride::abs(a - b);
  }
  template <class V>
  GRIDSTRIDE_FUNCTION V merge(V x, V y) const {
    return x + y;
  }
  template <class V>
  GRIDSTRIDE_FUNCTION V finish(V sum) const {
    return sum;
  }
};

template <class Exec, std::floating_point T>
void measure_with_users_metric(On<Exec, T>& on, const Problem& problem, const Operands& x, const Plan& plan) {
  const MetricChoice metric = metric_of(problem);
  if (metric.kind == MetricChoice::Kind::periodic) {
    PairwiseOperation::measure(on, problem, x, Periodic<T>{T(metric.box)}, plan);
  } else {
    PairwiseOperation::measure(on, problem, x, UserCityblock{}, plan);
  }
}

template void measure_with_users_metric(On<Kokkos::OpenMP, float>&, const Problem&, const Operands&, const Plan&);
template void measure_with_users_metric(On<Kokkos::OpenMP, double>&, const Problem&, const Operands&, const Plan&);
#ifdef GRIDSTRIDE_PROGRAM_CUDA
template void measure_with_users_metric(On<Kokkos::Cuda, float>&, const Problem&, const Operands&, const Plan&);
template void measure_with_users_metric(On<Kokkos::Cuda, double>&, const Problem&, const Operands&, const Plan&);
#endif

}  // namespace gridstride::program
