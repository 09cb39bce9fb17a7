// The index type and the few macros that let one function serve host and device compilers.
#pragma once

#include <cstddef>
#include <cstdint>

#if defined(__CUDACC__) || defined(__HIPCC__)
#define GRIDSTRIDE_HOST_DEVICE __host__ __device__
#else
#define GRIDSTRIDE_HOST_DEVICE
#endif

/// Marks a function that kernels call.
#define GRIDSTRIDE_FUNCTION GRIDSTRIDE_HOST_DEVICE inline __attribute__((always_inline))
/// For long, rarely taken paths, which would bloat an unrolled loop.
#define GRIDSTRIDE_COLD_FUNCTION GRIDSTRIDE_HOST_DEVICE __attribute__((noinline))

#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__) || defined(__SYCL_DEVICE_ONLY__)
#define GRIDSTRIDE_DEVICE_PASS 1
#define GRIDSTRIDE_UNROLL _Pragma("unroll")
#define GRIDSTRIDE_ROLLED _Pragma("unroll 1")
#define GRIDSTRIDE_VECTOR_LOOP GRIDSTRIDE_UNROLL
#else
#define GRIDSTRIDE_UNROLL _Pragma("GCC unroll 32")
#define GRIDSTRIDE_ROLLED _Pragma("GCC unroll 1")
/// For a loop over the elements of a pack. GCC vectorises it far more reliably if it has not unrolled it first.
#define GRIDSTRIDE_VECTOR_LOOP GRIDSTRIDE_ROLLED
#endif

#if defined(__NVCC__)
#pragma nv_diag_suppress 1675  // nvcc does not know "GCC unroll", but hands it on.
#endif

namespace gridstride {

using Index = std::int64_t;

namespace detail {

template <class I>
GRIDSTRIDE_FUNCTION constexpr I ceil_div(I n, decltype(+n) divisor) {
  return (n + divisor - 1) / divisor;
}

template <class I>
GRIDSTRIDE_FUNCTION constexpr I round_up(I n, decltype(+n) multiple) {
  return ceil_div(n, multiple) * multiple;
}

/// How many of the `size` places from `first` on lie before `end`.
GRIDSTRIDE_FUNCTION constexpr int clipped(Index first, int size, Index end) {
  return end - first < size ? static_cast<int>(end - first) : size;
}

}  // namespace detail
}  // namespace gridstride
