// How many blocks of a kernel a multiprocessor holds at once. No GPU is needed.
#pragma once

#include <gridstride/plan/limits.hpp>
#include <gridstride/plan/toolkit.hpp>

namespace gridstride {

/// What the compiler gave a kernel, as cudaFuncGetAttributes and read_kernels report it.
struct KernelResources {
  int registers = 0;        ///< For each thread.
  Index static_shared = 0;  ///< Bytes for each block.
  Index local_bytes = 0;    ///< For each thread: spills, and arrays that fell out of registers.
  int max_threads = 0;      ///< Its launch bound; 0 for none.
  int barriers = 1;
};

/// One resource, and the blocks that it alone has room for.
struct ResourceLimit {
  std::string resource;  ///< warps, registers, shared_memory, blocks or barriers.
  int blocks = 0;
};

/// All counts are for one multiprocessor.
struct Occupancy {
  int active_blocks = 0;
  int active_warps = 0;
  double occupancy = 0;                 ///< The active warps over the most there can be.
  std::vector<std::string> limited_by;  ///< The resources with no room for another block.
  std::vector<ResourceLimit> limits;
};

/// Assumes that the kernel opts in to its shared memory and leaves the cache preference alone.
/// An impossible launch throws an Error that names the limit.
Occupancy occupancy(const LaunchLimits& limits, const KernelResources& kernel, int threads, Index dynamic_shared = 0);

/// The block sizes, in whole warps and ascending, that keep the most warps active. Throws if none can run.
std::vector<int> best_block_sizes(const LaunchLimits& limits, const KernelResources& kernel, Index dynamic_shared = 0);

}  // namespace gridstride
