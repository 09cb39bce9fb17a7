#pragma once

#include <gridstride/plan/device.hpp>

#include <Kokkos_Core.hpp>

namespace gridstride::detail {

inline Device describe_device(const Kokkos::Cuda& exec) {
  const cudaDeviceProp& gpu = exec.cuda_device_prop();
  return {.name = gpu.name,
          .is_gpu = true,
          .multiprocessors = gpu.multiProcessorCount,
          .warp = gpu.warpSize,
          .max_threads = gpu.maxThreadsPerBlock,
          .resident_threads = gpu.maxThreadsPerMultiProcessor,
          .shared_bytes = gpu.sharedMemPerBlockOptin,
          .architecture = 10 * gpu.major + gpu.minor};
}

}  // namespace gridstride::detail
