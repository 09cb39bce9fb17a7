// Hopper's asynchronous instructions, each under a plain name.
#pragma once

#include <gridstride/native/block.cuh>

namespace gridstride::native {

/// A barrier in shared memory that counts arrivals and bytes. It is named by its shared address.
struct TransferBarrier {
  unsigned address;

  __device__ void initialise(int arrivals) const {
    asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(address), "r"(arrivals) : "memory");
  }
  __device__ void arrive() const { asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(address) : "memory"); }

  /// Waits until the phase of this parity is complete.
  __device__ void wait(unsigned parity) const {
    // A loop outside the asm would count as divergent.
    asm volatile(
        "{ .reg .pred p; again: mbarrier.try_wait.parity.shared::cta.b64 p, [%0], %1; @!p bra again; }" ::"r"(address),
        "r"(parity)
        : "memory");
  }

  /// Arrives, and has the copy engine bring `bytes` to shared memory; the phase completes when they are there.
  __device__ void fetch(unsigned to, const void* from, unsigned bytes) const {
    asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(address), "r"(bytes) : "memory");
    asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];" ::"r"(to),
                 "l"(from), "r"(bytes), "r"(address)
                 : "memory");
  }
};

/// Makes initialised barriers visible to the copy engine.
__device__ __forceinline__ void publish_barriers() { asm volatile("fence.proxy.async.shared::cta;" ::: "memory"); }

/// A warpgroup's 64 x 128 results. Lane 4g + t of warp w has, at [4j + 2h + c], row 16w + 8h + g and column 8j + 2t +
/// c.
struct Fragments {
  static constexpr int size = 64;
  float value[size];

  __device__ static int row(int i) {
    return static_cast<int>(threadIdx.x % 128 / 32 * 16 + threadIdx.x % 32 / 4) + i / 2 % 2 * 8;
  }
  __device__ static int column(int i) { return i / 4 * 8 + static_cast<int>(threadIdx.x % 4 * 2) + i % 2; }
};

/// Describes rows of 64 halves from a shared address and their step-th 16 on, in the 128-byte swizzle: groups of eight
/// rows lie 1024 bytes apart.
__device__ __forceinline__ std::uint64_t describe_rows(unsigned address, int step) {
  constexpr unsigned high = 1024 >> 4 | 1U << 30;
  const unsigned low = ((address >> 4 & 0x3FFF) | 1U << 16) + 2 * step;
  std::uint64_t descriptor;
  asm("mov.b64 %0, {%1, %2};" : "=l"(descriptor) : "r"(low), "n"(high));
  return descriptor;
}

#define GRIDSTRIDE_FOUR(i) \
  "+f"(sums.value[i]), "+f"(sums.value[(i) + 1]), "+f"(sums.value[(i) + 2]), "+f"(sums.value[(i) + 3])
#define GRIDSTRIDE_SIXTEEN(i) \
  GRIDSTRIDE_FOUR(i), GRIDSTRIDE_FOUR((i) + 4), GRIDSTRIDE_FOUR((i) + 8), GRIDSTRIDE_FOUR((i) + 12)
#define GRIDSTRIDE_SUMS GRIDSTRIDE_SIXTEEN(0), GRIDSTRIDE_SIXTEEN(16), GRIDSTRIDE_SIXTEEN(32), GRIDSTRIDE_SIXTEEN(48)

__device__ __forceinline__ void begin_products(Fragments& sums) {
  asm volatile("wgmma.fence.sync.aligned;" : GRIDSTRIDE_SUMS::"memory");
}

/// Starts sums (+)= a b' over the step-th 16 columns, for 64 rows of a and 128 of b.
__device__ __forceinline__ void multiply_step(Fragments& sums, unsigned a, unsigned b, int step, bool accumulate) {
  asm volatile(
      "{ .reg .pred p; setp.ne.b32 p, %66, 0; wgmma.mma_async.sync.aligned.m64n128k16.f32.f16.f16 {"
      "%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, "
      "%16, %17, %18, %19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31, "
      "%32, %33, %34, %35, %36, %37, %38, %39, %40, %41, %42, %43, %44, %45, %46, %47, "
      "%48, %49, %50, %51, %52, %53, %54, %55, %56, %57, %58, %59, %60, %61, %62, %63"
      "}, %64, %65, p, 1, 1, 0, 0; }"
      : GRIDSTRIDE_SUMS
      : "l"(describe_rows(a, step)), "l"(describe_rows(b, step)), "r"(int{accumulate}));
}

/// The same over 64 columns. In a loop that the compiler keeps, each product would wait for the last.
__device__ __forceinline__ void multiply_panels(Fragments& sums, unsigned a, unsigned b, bool accumulate) {
  multiply_step(sums, a, b, 0, accumulate);
  multiply_step(sums, a, b, 1, true);
  multiply_step(sums, a, b, 2, true);
  multiply_step(sums, a, b, 3, true);
}

__device__ __forceinline__ void finish_products(Fragments& sums) {
  asm volatile("wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;" : GRIDSTRIDE_SUMS::"memory");
}

#undef GRIDSTRIDE_SUMS
#undef GRIDSTRIDE_SIXTEEN
#undef GRIDSTRIDE_FOUR

}  // namespace gridstride::native
