// The NVIDIA GPUs of this machine. The driver is loaded on first use, so a CPU build can ask too.
// Each call throws a ToolkitError that says why if there is no driver.
#pragma once

#include <gridstride/plan/limits.hpp>
#include <gridstride/plan/toolkit.hpp>

namespace gridstride {

struct GpuFacts {
  std::string name;
  int multiprocessors = 0;
  int blocks_per_multiprocessor = 0;
  LaunchLimits limits;
  Index memory_bytes = 0;
  Index l2_bytes = 0;
  double clock_hz = 0;
  double theoretical_bandwidth = 0;  ///< Bytes a second, from the memory's clock and bus width.
};

int gpu_count();

/// `index` counts as CUDA does; for a Kokkos::Cuda instance it is exec.cuda_device().
GpuFacts describe_gpu(int index);

/// Bytes read plus written each second by a large copy within the GPU. Takes up to 4 GiB of its memory, and waits.
double measure_gpu_bandwidth(int index);

}  // namespace gridstride
