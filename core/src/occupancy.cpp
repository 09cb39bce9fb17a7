#include <gridstride/plan/occupancy.hpp>

#include <algorithm>
#include <limits>

#if GRIDSTRIDE_HAS_TOOLKIT
#include <cuda_occupancy.h>
#endif

namespace gridstride {
namespace {

constexpr int max_barriers = 16;

Launch launch_of(const KernelResources& kernel, int threads, Index dynamic_shared) {
  Index shared = 0;
  if (kernel.static_shared < 0 || dynamic_shared < 0 ||
      __builtin_add_overflow(kernel.static_shared, dynamic_shared, &shared)) {
    throw Error("occupancy", "the shared memory cannot be " + std::to_string(kernel.static_shared) + " static and " +
                                 std::to_string(dynamic_shared) + " dynamic bytes");
  }
  return {.block = {threads}, .shared_bytes = shared, .registers = kernel.registers};
}

bool within_bound(const KernelResources& kernel, int threads) {
  return kernel.max_threads == 0 || threads <= kernel.max_threads;
}

#if GRIDSTRIDE_HAS_TOOLKIT
cudaOccDeviceProp properties_of(const LaunchLimits& limits) {
  cudaOccDeviceProp properties;
  properties.computeMajor = limits.architecture / 10;
  properties.computeMinor = limits.architecture % 10;
  properties.maxThreadsPerBlock = limits.threads_per_block;
  properties.maxThreadsPerMultiprocessor = limits.threads_per_multiprocessor;
  properties.regsPerBlock = limits.registers_per_block;
  properties.regsPerMultiprocessor = limits.registers_per_multiprocessor;
  properties.warpSize = limits.warp;
  properties.sharedMemPerBlock = static_cast<std::size_t>(limits.shared_per_block);
  properties.sharedMemPerBlockOptin = static_cast<std::size_t>(limits.shared_per_block_opt_in);
  properties.sharedMemPerMultiprocessor = static_cast<std::size_t>(limits.shared_per_multiprocessor);
  properties.reservedSharedMemPerBlock = static_cast<std::size_t>(limits.reserved_shared);
  properties.numSms = 1;
  return properties;
}

std::vector<ResourceLimit> resource_limits(const LaunchLimits& limits, const KernelResources& kernel, int threads,
                                           Index dynamic_shared) {
  const cudaOccDeviceProp properties = properties_of(limits);
  const cudaOccDeviceState state;
  cudaOccFuncAttributes attributes;
  attributes.maxThreadsPerBlock = limits.threads_per_block;
  attributes.numRegs = kernel.registers;
  attributes.sharedSizeBytes = static_cast<std::size_t>(kernel.static_shared);
  attributes.shmemLimitConfig = FUNC_SHMEM_LIMIT_OPTIN;
  attributes.maxDynamicSharedSizeBytes = static_cast<std::size_t>(dynamic_shared);
  attributes.numBlockBarriers = kernel.barriers;

  cudaOccResult result{};
  const cudaOccError status = cudaOccMaxActiveBlocksPerMultiprocessor(&result, &properties, &attributes, &state,
                                                                      threads, attributes.maxDynamicSharedSizeBytes);
  if (status != CUDA_OCC_SUCCESS) {
    const std::string name = "sm_" + std::to_string(limits.architecture);
    throw Error("occupancy", status == CUDA_OCC_ERROR_UNKNOWN_DEVICE
                                 ? "the cuda_occupancy.h of this build's toolkit does not know " + name
                                 : "these limits are not those of an " + name + " device");
  }
  std::vector<ResourceLimit> all{{"warps", result.blockLimitWarps},
                                 {"registers", result.blockLimitRegs},
                                 {"shared_memory", result.blockLimitSharedMem},
                                 {"blocks", result.blockLimitBlocks}};
  // One barrier can at most tie with the limit on blocks.
  if (kernel.barriers > 1) all.push_back({"barriers", result.blockLimitBarriers});
  std::erase_if(all, [](const ResourceLimit& limit) { return limit.blocks == std::numeric_limits<int>::max(); });
  return all;
}
#else
std::vector<ResourceLimit> resource_limits(const LaunchLimits&, const KernelResources&, int, Index) {
  detail::refuse_without_toolkit("occupancy");
}
#endif

}  // namespace

Occupancy occupancy(const LaunchLimits& limits, const KernelResources& kernel, int threads, Index dynamic_shared) {
  check_launch(launch_of(kernel, threads, dynamic_shared), limits);
  if (!within_bound(kernel, threads)) {
    throw Error("occupancy", "threads is " + std::to_string(threads) + " but the kernel's launch bound is " +
                                 std::to_string(kernel.max_threads));
  }
  if (kernel.barriers < 0 || kernel.barriers > max_barriers) {
    throw Error("occupancy", "barriers is " + std::to_string(kernel.barriers) + " but must be between 0 and " +
                                 std::to_string(max_barriers));
  }
  Occupancy result;
  result.limits = resource_limits(limits, kernel, threads, dynamic_shared);
  const ResourceLimit tightest = std::ranges::min(result.limits, {}, &ResourceLimit::blocks);
  if (tightest.blocks == 0)
    throw Error("occupancy", "a multiprocessor lacks the " + tightest.resource + " for a block");
  for (const ResourceLimit& limit : result.limits) {
    if (limit.blocks == tightest.blocks) result.limited_by.push_back(limit.resource);
  }
  result.active_blocks = tightest.blocks;
  result.active_warps = result.active_blocks * detail::ceil_div(threads, limits.warp);
  result.occupancy = static_cast<double>(result.active_warps) * limits.warp / limits.threads_per_multiprocessor;
  return result;
}

std::vector<int> best_block_sizes(const LaunchLimits& limits, const KernelResources& kernel, Index dynamic_shared) {
  const int least = within_bound(kernel, limits.warp) ? limits.warp : kernel.max_threads;
  int most_warps = occupancy(limits, kernel, least, dynamic_shared).active_warps;
  std::vector<int> best{least};
  for (int threads = 2 * limits.warp; within_bound(kernel, threads); threads += limits.warp) {
    if (!broken_limits(launch_of(kernel, threads, dynamic_shared), limits).empty()) break;
    const int warps = occupancy(limits, kernel, threads, dynamic_shared).active_warps;
    if (warps > most_warps) best.clear();
    most_warps = std::max(most_warps, warps);
    if (warps == most_warps) best.push_back(threads);
  }
  return best;
}

}  // namespace gridstride
