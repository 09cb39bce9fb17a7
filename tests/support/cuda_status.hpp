#pragma once

#include <stdexcept>

#include <Kokkos_Core.hpp>

namespace suite {

#ifdef KOKKOS_ENABLE_CUDA
inline void require(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}
#endif

}  // namespace suite
