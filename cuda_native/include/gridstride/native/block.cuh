// A CUDA block as a Team, and what all the native kernels need to launch and to finish.
#pragma once

#include <gridstride/native/launch.hpp>
#include <gridstride/thread/team.hpp>

namespace gridstride::native {

using namespace detail;  // NOLINT(google-build-using-namespace): the kernels are built from the library's parts.

struct Block {
  using Walk = GpuWalk;
  static constexpr int warp = 32;

// The shared parts are host and device functions, so these must be too.
#if defined(__CUDA_ARCH__)
#define GRIDSTRIDE_IN_KERNEL(expression) expression
#else
#define GRIDSTRIDE_IN_KERNEL(expression) 1
#endif
  GRIDSTRIDE_FUNCTION Index block() const { return GRIDSTRIDE_IN_KERNEL(blockIdx.x); }
  GRIDSTRIDE_FUNCTION Index blocks() const { return GRIDSTRIDE_IN_KERNEL(gridDim.x); }
  GRIDSTRIDE_FUNCTION int rank() const { return static_cast<int>(GRIDSTRIDE_IN_KERNEL(threadIdx.x)); }
  GRIDSTRIDE_FUNCTION int size() const { return static_cast<int>(GRIDSTRIDE_IN_KERNEL(blockDim.x)); }
  GRIDSTRIDE_FUNCTION void barrier() const { (void)GRIDSTRIDE_IN_KERNEL(__syncthreads()); }
#undef GRIDSTRIDE_IN_KERNEL
};

template <class T>
__device__ __forceinline__ T* shared_memory() {
  extern __shared__ __align__(128) unsigned char shared[];
  return reinterpret_cast<T*>(shared);
}

/// Whether this is the last of `arrivals` callers to reach the ticket; it then sees what the others wrote before.
/// Only the order of arrival is atomic, never a sum, so results stay the same from run to run.
__device__ __forceinline__ bool arrives_last(unsigned* ticket, unsigned arrivals) {
  __threadfence();
  const bool last = atomicInc(ticket, arrivals - 1) == arrivals - 1;  // Wraps to zero for the next launch.
  if (last) __threadfence();
  return last;
}

template <class... Parameters>
void start(const Queue& queue, void (*kernel)(Parameters...), Index blocks, int threads, std::size_t shared_bytes,
           const std::type_identity_t<Parameters>&... arguments) {
  if (!queue.launches) return;
  constexpr std::size_t granted_unasked = 48 << 10;
  if (shared_bytes > granted_unasked) {
    // Always the most there is: the setting is shared with launches on other host threads.
    check(queue, cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                      static_cast<int>(queue.shared_bytes)));
  }
  void* pointers[] = {const_cast<Parameters*>(&arguments)...};
  check(queue, cudaLaunchKernel(kernel, dim3(blocks), dim3(threads), pointers, shared_bytes, queue.stream));
}

}  // namespace gridstride::native
