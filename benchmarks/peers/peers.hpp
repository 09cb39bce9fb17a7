// Other libraries' calls, which the operations are timed beside.
#pragma once

#include "harness/operation.hpp"

namespace gridstride::program {

Peer blas_dot();
Peer blas_gemm();
std::vector<Peer> blas_gram();

// These are defined in CUDA builds only: name them under `if constexpr (cuda_build)`.
Peer device_copy();
Peer cub_add();
Peer cub_reduce();
Peer cub_segments();
Peer cublas_dot();
Peer cublas_gemm();
std::vector<Peer> cublas_gram();

}  // namespace gridstride::program
