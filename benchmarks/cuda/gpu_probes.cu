// The kernels that measure the GPU's limits.
#include "cuda/runtime.hpp"

namespace gridstride::program {
namespace {

constexpr int threads = 256;

__global__ void copy_packs(const uint4* __restrict__ from, uint4* __restrict__ to, Index packs) {
  const Index pack = Index(blockIdx.x) * threads + threadIdx.x;
  if (pack < packs) to[pack] = from[pack];
}

constexpr int chains = 8;
constexpr int steps = 8192;
constexpr int blocks_per_multiprocessor = 24;  // whole waves, whether 4, 6 or 8 blocks fit

template <class T>
__global__ void multiply_and_add(T factor, T* never_written) {
  T sums[chains];
  for (int chain = 0; chain < chains; ++chain) sums[chain] = T(threadIdx.x + chain);
#pragma unroll 64
  for (int step = 0; step < steps; ++step) {
    for (T& sum : sums) sum = fma(sum, factor, T(0.25));
  }
  T total = 0;
  for (const T sum : sums) total += sum;
  if (total < 0) *never_written = total;  // keeps the compiler from dropping the loop
}

}  // namespace

Probe gpu_copy_kernel_probe(const Array& from, const Array& to) {
  const Index packs = Index(from.bytes()) / Index(sizeof(uint4));
  const auto blocks = unsigned((packs + threads - 1) / threads);
  return {"copy kernel", 2 * from.bytes(),
          [=] { copy_packs<<<blocks, threads, 0, timed_stream()>>>(from.data<uint4>(), to.data<uint4>(), packs); }};
}

Probe gpu_arithmetic_probe(Dtype dtype, int multiprocessors) {
  const int blocks = multiprocessors * blocks_per_multiprocessor;
  return {"multiply-adds in registers", 2.0 * chains * steps * threads * blocks, [=] {
            if (dtype == Dtype::f32) {
              multiply_and_add<float><<<blocks, threads, 0, timed_stream()>>>(0.5F, nullptr);
            } else {
              multiply_and_add<double><<<blocks, threads, 0, timed_stream()>>>(0.5, nullptr);
            }
          }};
}

}  // namespace gridstride::program
