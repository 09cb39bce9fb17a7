#pragma once

#include <gridstride/plan/device.hpp>

#include <Kokkos_Core.hpp>

namespace gridstride::detail {

/// Until an instance has some level-1 scratch, Kokkos 4 calls its allocator for zero bytes in every team launch.
void prepare_instance(const Kokkos::Cuda& exec);

bool is_capturing(const Kokkos::Cuda& exec);

/// False for pageable host memory, unless the GPU can read that.
bool can_reach(const Kokkos::Cuda& exec, const void* data);

inline Device describe_device(const Kokkos::Cuda& exec) {
  const cudaDeviceProp& gpu = exec.cuda_device_prop();
  int single_to_double = 0;
  cudaDeviceGetAttribute(&single_to_double, cudaDevAttrSingleToDoublePrecisionPerfRatio, exec.cuda_device());
  return {.name = gpu.name,
          .is_gpu = true,
          .multiprocessors = gpu.multiProcessorCount,
          .warp = gpu.warpSize,
          .max_threads = gpu.maxThreadsPerBlock,
          .resident_threads = gpu.maxThreadsPerMultiProcessor,
          .shared_bytes = gpu.sharedMemPerBlockOptin,
          .architecture = 10 * gpu.major + gpu.minor,
          .fast_doubles = single_to_double <= 4};
}

}  // namespace gridstride::detail
