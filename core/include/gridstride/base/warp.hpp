// What the threads of a warp exchange. All 32 call each function; without warps, a thread is alone in its own.
#pragma once

#include <gridstride/base/config.hpp>

#include <cstring>

namespace gridstride::detail {

GRIDSTRIDE_FUNCTION int trailing_zeros(unsigned bits) {
#if defined(__CUDA_ARCH__)
  return __ffs(static_cast<int>(bits)) - 1;
#else
  return __builtin_ctz(bits);
#endif
}

GRIDSTRIDE_FUNCTION int count_ones(unsigned bits) {
#if defined(__CUDA_ARCH__)
  return __popc(bits);
#else
  return __builtin_popcount(bits);
#endif
}

/// A bit for each lane in which the condition holds.
GRIDSTRIDE_FUNCTION unsigned lanes_where(bool condition) {
#if defined(__CUDA_ARCH__)
  return __ballot_sync(~0U, condition);
#else
  return condition ? 1 : 0;
#endif
}

GRIDSTRIDE_FUNCTION int sum_of_lanes(int value) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  value = __reduce_add_sync(~0U, value);
#elif defined(__CUDA_ARCH__)
  for (int gap = 16; gap > 0; gap /= 2) value += __shfl_xor_sync(~0U, value, gap);
#endif
  return value;
}

GRIDSTRIDE_FUNCTION unsigned least_of_lanes(unsigned value) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  value = __reduce_min_sync(~0U, value);
#elif defined(__CUDA_ARCH__)
  for (int gap = 16; gap > 0; gap /= 2) value = umin(value, __shfl_xor_sync(~0U, value, gap));
#endif
  return value;
}

/// Sets this lane's bit in a word of scratch, in which other lanes may set theirs at the same time.
GRIDSTRIDE_FUNCTION void sign_in(unsigned& lanes, int lane) {
#if defined(__CUDA_ARCH__)
  atomicOr(&lanes, 1U << lane);
#else
  lanes |= 1U << lane;
#endif
}

/// Orders the lanes' accesses to scratch.
GRIDSTRIDE_FUNCTION void warp_barrier() {
#if defined(__CUDA_ARCH__)
  __syncwarp();
#endif
}

/// The value of lane `place`, or if `Relative`, of the lane that many places further on.
template <bool Relative = false, class T>
GRIDSTRIDE_FUNCTION T shuffle(T value, [[maybe_unused]] int place) {
#if defined(__CUDA_ARCH__)
  unsigned words[(sizeof(T) + 3) / 4] = {};
  memcpy(words, &value, sizeof(T));
  GRIDSTRIDE_UNROLL
  for (unsigned& word : words) word = Relative ? __shfl_down_sync(~0U, word, place) : __shfl_sync(~0U, word, place);
  memcpy(&value, words, sizeof(T));
#endif
  return value;
}

template <class T>
GRIDSTRIDE_FUNCTION T shuffle_down(T value, int distance) {
  return shuffle<true>(value, distance);
}

}  // namespace gridstride::detail
