// What the program's CUDA files share.
#pragma once

#include <cuda_runtime_api.h>

#include <stdexcept>
#include <string>

#include "harness/processor.hpp"

namespace gridstride::program {

inline void check_cuda(cudaError_t status, const char* what) {
  if (status != cudaSuccess) throw std::runtime_error(std::string(what) + " failed: " + cudaGetErrorString(status));
}

// The stream that the library, the peers and the timer's events all use. It lasts as long as the process.
cudaStream_t timed_stream();

Array allocate_on_gpu(Dtype dtype, const Shape& shape);

// Queues a copy in any direction.
void queue_copy(const Array& from, const Array& to);

// The arrays hold a whole number of 16-byte packs.
Probe gpu_copy_kernel_probe(const Array& from, const Array& to);

Probe gpu_arithmetic_probe(Dtype dtype, int multiprocessors);

}  // namespace gridstride::program
