// The entry to the hand-written CUDA kernels: a planned job, on raw pointers, and a stream.
#pragma once

#include <gridstride/base/error.hpp>
#include <gridstride/ops/precompiled.hpp>
#include <gridstride/plan/plan.hpp>

#include <cuda_runtime_api.h>

namespace gridstride::native {

struct Queue {
  const char* call;  // For error messages.
  cudaStream_t stream;
  unsigned* tickets;  // Zeroed device words, which kernels leave zeroed.
  int ticket_count;
  std::size_t shared_bytes;  // The most that a block can have.
  bool launches = true;      // False while a call is only being planned: nothing may be enqueued.
};

inline void check(const Queue& queue, cudaError_t status) {
  if (status != cudaSuccess)
    throw Error(queue.call, std::string("CUDA refused a launch: ") + cudaGetErrorString(status));
}

inline void clear(const Queue& queue, void* memory, std::size_t bytes) {
  if (queue.launches) check(queue, cudaMemsetAsync(memory, 0, bytes, queue.stream));
}

/// The compute capability, such as 90, that the kernels for the current device were compiled for.
int compiled_architecture(const Queue& queue);

template <class Job>
void launch_precompiled(const Queue& queue, const Job& job, Plan& plan);

/// Enqueues the job's kernels and records their scratch in `plan`. Jobs that the library does not hold ready need the
/// kernels' own headers.
template <class Job>
void launch(const Queue& queue, const Job& job, Plan& plan) {
  if constexpr (detail::precompiled<decltype(job.problem)>) {
    launch_precompiled(queue, job, plan);
  } else {
    enqueue(queue, job, plan);
  }
}

}  // namespace gridstride::native
