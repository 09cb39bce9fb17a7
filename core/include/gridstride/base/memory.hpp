// The primitives that move data, each with its CPU and its GPU form.
#pragma once

#include <gridstride/base/config.hpp>

#include <cstring>
#include <type_traits>

#if defined(__SSE2__) && !defined(GRIDSTRIDE_DEVICE_PASS)
#include <emmintrin.h>
#define GRIDSTRIDE_STREAMING_STORES 1
#endif

namespace gridstride::detail {

inline constexpr int cache_line_bytes = 64;
/// The widest access that a GPU thread can make.
inline constexpr int access_bytes = 16;

// Not inline, since files may be built for different instruction sets.
#if defined(__AVX512F__)
constexpr int cpu_vector_bytes = 64;
#elif defined(__AVX__)
constexpr int cpu_vector_bytes = 32;
#else
constexpr int cpu_vector_bytes = 16;
#endif

template <class T>
GRIDSTRIDE_FUNCTION constexpr std::size_t pack_alignment(int count) {
  const std::size_t bytes = sizeof(T) * count;
  const std::size_t natural = bytes & (~bytes + 1);
  if (count == 1 || alignof(T) >= access_bytes) return alignof(T);
  return natural < access_bytes ? natural : access_bytes;
}

/// N neighbouring elements, moved as one.
template <class T, int N>
struct alignas(pack_alignment<T>(N)) Pack {
  static constexpr int size = N;
  T item[N];

  GRIDSTRIDE_FUNCTION T& operator[](int i) { return item[i]; }
  GRIDSTRIDE_FUNCTION const T& operator[](int i) const { return item[i]; }
};

/// GCC takes a copy of more than one vector for a call, and then keeps a loop's sums in memory.
template <int Bytes>
GRIDSTRIDE_FUNCTION void copy_by_vectors(void* to, const void* from) {
  constexpr int piece = Bytes % cpu_vector_bytes == 0 ? cpu_vector_bytes : Bytes;
  GRIDSTRIDE_UNROLL
  for (int at = 0; at < Bytes; at += piece)
    std::memcpy(static_cast<char*>(to) + at, static_cast<const char*>(from) + at, piece);
}

/// Reads a Pack or a Simd. On a GPU the address must have that type's alignment.
template <class Whole, class T>
GRIDSTRIDE_FUNCTION Whole load(const T* address) {
#if defined(GRIDSTRIDE_DEVICE_PASS)
  return *reinterpret_cast<const Whole*>(address);
#else
  Whole whole;
  copy_by_vectors<sizeof whole>(&whole, address);
  return whole;
#endif
}

template <class T, class Whole>
GRIDSTRIDE_FUNCTION void store(T* address, const Whole& whole) {
#if defined(GRIDSTRIDE_DEVICE_PASS)
  *reinterpret_cast<Whole*>(address) = whole;
#else
  copy_by_vectors<sizeof whole>(address, &whole);
#endif
}

/// The first `count` values of a pack, which a CPU with masks stores at once.
template <class T, int N>
GRIDSTRIDE_FUNCTION void store_leading(T* address, const Pack<T, N>& pack, int count) {
  GRIDSTRIDE_VECTOR_LOOP
  for (int i = 0; i < N; ++i) {
    if (i < count) address[i] = pack[i];
  }
}

/// N values to be used one at a time: a GPU reads them at once, a CPU broadcasts each straight from memory.
template <int N, class T>
GRIDSTRIDE_FUNCTION auto load_scalars(const T* address) {
#if defined(GRIDSTRIDE_DEVICE_PASS)
  return load<Pack<T, N>>(address);
#else
  return address;
#endif
}

/// An output this large would push everything else out of a CPU's caches before anyone read it.
inline constexpr Index bypass_bytes = Index{32} << 20;

/// Stores past the caches where `bypass` is set, which saves a CPU from reading the line that it overwrites.
/// A thread that has done so calls `finish_stores`.
template <class T, class Whole>
GRIDSTRIDE_FUNCTION void store(T* address, const Whole& whole, [[maybe_unused]] bool bypass) {
#if defined(GRIDSTRIDE_STREAMING_STORES)
  if constexpr (sizeof(Whole) % sizeof(__m128i) == 0) {
    if (bypass && reinterpret_cast<std::uintptr_t>(address) % sizeof(__m128i) == 0) {
      GRIDSTRIDE_UNROLL
      for (std::size_t i = 0; i < sizeof(Whole) / sizeof(__m128i); ++i) {
        _mm_stream_si128(reinterpret_cast<__m128i*>(address) + i,
                         _mm_loadu_si128(reinterpret_cast<const __m128i*>(&whole) + i));
      }
      return;
    }
  }
#endif
  store(address, whole);
}

GRIDSTRIDE_FUNCTION void finish_stores([[maybe_unused]] bool bypassed) {
#if defined(GRIDSTRIDE_STREAMING_STORES)
  if (bypassed) _mm_sfence();
#endif
}

/// Asks for the line at `address + bytes` in the second-level cache. A CPU ignores a bad address; a GPU needs a good
/// one.
GRIDSTRIDE_FUNCTION void prefetch([[maybe_unused]] const void* address, [[maybe_unused]] Index bytes = 0) {
#if defined(__CUDA_ARCH__)
  asm volatile("prefetch.global.L2 [%0];" ::"l"(static_cast<const char*>(address) + bytes));
#elif !defined(GRIDSTRIDE_DEVICE_PASS)
  // NOLINTNEXTLINE(performance-no-int-to-ptr): pointer arithmetic may not leave the array.
  __builtin_prefetch(reinterpret_cast<const void*>(reinterpret_cast<std::uintptr_t>(address) + bytes), 0, 2);
#endif
}

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
template <int Bytes>
GRIDSTRIDE_FUNCTION void copy_async(unsigned to, const void* from) {
  if constexpr (Bytes == access_bytes) {
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(to), "l"(from) : "memory");
  } else {
    asm volatile("cp.async.ca.shared.global [%0], [%1], %2;" ::"r"(to), "l"(from), "n"(Bytes) : "memory");
  }
}

/// An address in team scratch as copies take it: four bytes, converted once.
GRIDSTRIDE_FUNCTION unsigned copy_target(void* to) { return static_cast<unsigned>(__cvta_generic_to_shared(to)); }
#else
template <int Bytes>
GRIDSTRIDE_FUNCTION void copy_async(char* to, const void* from) {
  store(to, load<Pack<int, Bytes / 4>>(static_cast<const int*>(from)));
}

GRIDSTRIDE_FUNCTION char* copy_target(void* to) { return static_cast<char*>(to); }
#endif

/// Starts copying `Bytes` (4, 8 or 16, aligned) from device memory to team scratch.
template <int Bytes = access_bytes, class T>
GRIDSTRIDE_FUNCTION void copy_async(T* to, const T* from) {
  copy_async<Bytes>(copy_target(to), static_cast<const void*>(from));
}

/// The same, or unless `present` writes zeros and reads nothing.
template <int Bytes, class Target>
GRIDSTRIDE_FUNCTION void copy_or_clear_async(Target to, const void* from, bool present) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  if constexpr (Bytes == access_bytes) {
    asm volatile(
        "{.reg .pred clear; setp.eq.s32 clear, %2, 0; cp.async.cg.shared.global [%0], [%1], 16, clear;}" ::"r"(to),
        "l"(from), "r"(int{present})
        : "memory");
  } else {
    asm volatile(
        "{.reg .pred clear; setp.eq.s32 clear, %2, 0; cp.async.ca.shared.global [%0], [%1], %3, clear;}" ::"r"(to),
        "l"(from), "r"(int{present}), "n"(Bytes)
        : "memory");
  }
#else
  const Pack<int, Bytes / 4> zeros{};
  copy_async<Bytes>(to, present ? from : &zeros);
#endif
}

/// Closes a group of this thread's asynchronous copies.
GRIDSTRIDE_FUNCTION void commit_copies() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  asm volatile("cp.async.commit_group;" ::: "memory");
#endif
}

/// Waits for all but this thread's latest `Pending` groups.
template <int Pending = 0>
GRIDSTRIDE_FUNCTION void wait_for_copies() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_group %0;" ::"n"(Pending) : "memory");
#endif
}

/// The same value, but the compiler cannot tell. What is derived from it is then computed where it is needed, not
/// ahead of a hot loop whose registers it would take.
template <class T>
GRIDSTRIDE_FUNCTION T opaque(T value) {
#if defined(__CUDA_ARCH__)
  if constexpr (sizeof(T) == 4) {
    asm volatile("" : "+r"(value));
  } else {
    asm volatile("" : "+l"(value));
  }
#endif
  return value;
}

/// The same Simd, which a CPU then keeps in a register. With AVX2, GCC would load it again for each use.
template <class Vector>
GRIDSTRIDE_FUNCTION Vector in_register(Vector vector) {
#if defined(__AVX2__) && !defined(__AVX512F__) && !defined(GRIDSTRIDE_DEVICE_PASS)
  if constexpr (sizeof(Vector) == 32) asm("" : "+x"(vector.lanes));
#endif
  return vector;
}

/// Lets the compiler use shared-memory instructions on a pointer that came through Kokkos' scratch allocator.
template <class T>
GRIDSTRIDE_FUNCTION T* known_shared(T* address) {
#if defined(__CUDA_ARCH__)
  return static_cast<T*>(__cvta_shared_to_generic(__cvta_generic_to_shared(address)));
#else
  return address;
#endif
}

/// Adds to a counter that threads share, and returns what it held.
GRIDSTRIDE_FUNCTION int take_number(int* counter, int count = 1) {  // NOLINT(readability-non-const-parameter)
#if defined(__CUDA_ARCH__)
  return atomicAdd(counter, count);
#else
  return __atomic_fetch_add(counter, count, __ATOMIC_RELAXED);
#endif
}

}  // namespace gridstride::detail
