#pragma once

#include <gridstride/plan/occupancy.hpp>

#include "harness/processor.hpp"

namespace gridstride::program {

struct LaunchedKernel {
  std::string symbol;
  KernelResources resources;
  Dim3 grid;
  Dim3 block;
  Index dynamic_shared = 0;
  int driver_active_blocks = 0;  // on a multiprocessor, by the driver's own reckoning
};

// The kernels that a call puts on the program's stream, without running them. The call must have run once already, so
// that it neither allocates nor waits. Defined in CUDA builds only.
std::vector<LaunchedKernel> capture_launches(const Call& call);

}  // namespace gridstride::program
