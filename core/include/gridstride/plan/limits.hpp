// What a GPU allows of a launch, and the check of a launch against it.
#pragma once

#include <gridstride/base/config.hpp>

#include <string>
#include <vector>

namespace gridstride {

/// As in CUDA, x varies fastest.
struct Dim3 {
  Index x = 1;
  Index y = 1;
  Index z = 1;

  bool operator==(const Dim3&) const = default;
};

/// Plain data: fill it in, or take it from architecture_limits or describe_gpu. The defaults hold from sm_30 on.
struct LaunchLimits {
  int architecture = 0;  ///< The compute capability, such as 90.
  int warp = 32;
  int threads_per_block = 1024;
  int threads_per_multiprocessor = 1024;
  Dim3 block = {1024, 1024, 64};
  Dim3 grid = {2147483647, 65535, 65535};
  int registers_per_thread = 255;
  int registers_per_block = 65536;
  int registers_per_multiprocessor = 65536;
  Index shared_per_block = 49152;         ///< Bytes that a kernel gets without asking.
  Index shared_per_block_opt_in = 49152;  ///< With cudaFuncAttributeMaxDynamicSharedMemorySize.
  Index shared_per_multiprocessor = 49152;
  Index reserved_shared = 0;  ///< What the system takes besides, for each block.

  bool operator==(const LaunchLimits&) const = default;
};

/// The limits of sm_75 and newer, and of the old sm_13 and sm_20. The Error for any other lists them.
LaunchLimits architecture_limits(int architecture);

/// 90 from "sm_90", "sm_90a", "compute_90", "90" or "9.0".
int parse_architecture(const std::string& name);

struct Launch {
  Dim3 grid = {};
  Dim3 block = {};
  Index shared_bytes = 0;  ///< For each block, static plus dynamic.
  int registers = 0;       ///< For each thread; 0 if unknown.
};

struct BrokenLimit {
  /// block_x, block_y, block_z, threads_per_block, grid_x, grid_y, grid_z, shared_per_block, registers_per_thread or
  /// registers_per_block.
  std::string limit;
  std::string message;  ///< With the numbers.
};

/// Every limit that the launch breaks; none if it is legal.
std::vector<BrokenLimit> broken_limits(const Launch& launch, const LaunchLimits& limits);

/// Throws an Error that gives every broken limit.
void check_launch(const Launch& launch, const LaunchLimits& limits);

/// "512 x 512 x 64".
std::string to_string(const Dim3& dimensions);

}  // namespace gridstride
