#pragma once

#include "on.hpp"

namespace gridstride::program {

// `pairwise` with a metric that the library does not know. Its kernels are compiled apart, in user_metrics.cpp.
template <class Exec, std::floating_point T>
void measure_with_users_metric(On<Exec, T>& on, const Problem& problem, const Operands& x, const Plan& plan);

}  // namespace gridstride::program
