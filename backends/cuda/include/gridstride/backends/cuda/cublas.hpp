// cuBLAS as one more variant of the plain matrix product.
#pragma once

#include <gridstride/detail/run.hpp>
#include <gridstride/ops/pairs_problems.hpp>

namespace gridstride::detail {

/// Runs the product if the plan asks for cuBLAS, or leaves the choice open and cuBLAS is the faster; says whether it
/// did. `ours` is the strategy that would run otherwise.
template <Real T>
bool multiply_by_cublas(const Call<Kokkos::Cuda>& call, ProductProblem<Dot, T> problem, Strategy ours);

}  // namespace gridstride::detail
