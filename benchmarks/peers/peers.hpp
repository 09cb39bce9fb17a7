// Other libraries' calls, which the operations are timed beside.
#pragma once

#include "harness/operation.hpp"

namespace gridstride::program {

Peer blas_dot();
Peer blas_gemm();

// These are defined in CUDA builds only: name them under `if constexpr (cuda_build)`.
Peer device_copy();
Peer cub_reduce();
Peer cublas_add();
Peer cublas_dot();
Peer cublas_gemm();

}  // namespace gridstride::program
