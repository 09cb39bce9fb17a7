// Other libraries' calls, which the operations are timed beside.
#pragma once

#include "harness/operation.hpp"

namespace gridstride::program {

inline Peer as_yardstick(Peer peer) {
  peer.method = "a plain product of this shape";
  peer.gives = Peer::Gives::other_work;
  return peer;
}

Peer blas_dot();
Peer blas_gemm();
Peer blas_inner_products();
Peer blas_inner_products_in_blocks();  // for a result too large to store
std::vector<Peer> blas_gram();

// These are defined in CUDA builds only: name them under `if constexpr (cuda_build)`.
Peer device_copy();
Peer cub_add();
Peer cub_reduce();
Peer cub_segments();
Peer cublas_dot();
Peer cublas_gemm();
Peer cublas_inner_products();
std::vector<Peer> cublas_gram();

}  // namespace gridstride::program
