// The one tensor-core main loop: a tile of 128 x 128 inner products of rows that were rounded to half precision.
//
// A block stays on its multiprocessor and works through tiles. One thread has the copy engine stream panels into two
// rings in shared memory; two warpgroups multiply them, each taking 64 rows, and drift apart so that one's arithmetic
// on its results overlaps the other's products. A job supplies the order of the tiles and a consumer for them.
#pragma once

#include <gridstride/native/tensor.hpp>

#include "hopper.cuh"

namespace gridstride::native {

inline constexpr int panel_rows = 128;
inline constexpr int panel_columns = 64;
inline constexpr int panel_bytes = panel_rows * panel_columns * 2;
inline constexpr int consumer_threads = 256;
inline constexpr int tensor_threads = 128 + consumer_threads;

/// The two multiplying warpgroups as a Team, so that the sinks can run on them.
struct Consumers : Block {
  GRIDSTRIDE_FUNCTION int rank() const { return Block::rank() - (tensor_threads - consumer_threads); }
  GRIDSTRIDE_FUNCTION int size() const { return consumer_threads; }
  GRIDSTRIDE_FUNCTION void barrier() const {
#if defined(__CUDA_ARCH__)
    asm volatile("bar.sync 1, %0;" ::"n"(consumer_threads) : "memory");
#endif
  }
  /// The row of the tile that holds one of this thread's results.
  __device__ int row(int i) const { return rank() / 128 * 64 + Fragments::row(i); }
};

/// A place in a ring of panels. Each slot has a barrier for "full" and one for "empty".
template <int Slots>
struct RingCursor {
  unsigned panels;
  unsigned barriers;
  unsigned slot = 0;
  unsigned lap = 0;

  __device__ unsigned panel() const { return panels + slot * panel_bytes; }
  __device__ TransferBarrier full() const { return {barriers + 16 * slot}; }
  __device__ TransferBarrier empty() const { return {barriers + 16 * slot + 8}; }

  /// Returns this place and moves on.
  __device__ RingCursor next() {
    const RingCursor here = *this;
    if (++slot == Slots) {
      slot = 0;
      lap ^= 1;
    }
    return here;
  }

  __device__ void initialise() {
    for (int i = 0; i < Slots; ++i) {
      const RingCursor place{panels, barriers, static_cast<unsigned>(i)};
      place.full().initialise(1);
      place.empty().initialise(consumer_threads / 32);
    }
  }
  __device__ void fill(const char* from) const {
    empty().wait(lap ^ 1);
    full().fetch(panel(), from, panel_bytes);
  }
  __device__ unsigned await() const {
    full().wait(lap);
    return panel();
  }
  __device__ void release() const {
    if (threadIdx.x % 32 == 0) empty().arrive();
  }
};

struct TileWork {
  Index row_tile;
  Index column_tile;
  Index first_chunk;
  int chunks;
  bool loads_a = true;  // A run of tiles may share short rows of a, which then stay in their ring.
  bool frees_a = true;
};

/// With `Parts` = 2, each value is a high and a low half, in successive panels.
template <int Parts, int ASlots, int BSlots>
class Pipeline {
 public:
  static constexpr int panels_bytes = (ASlots + BSlots) * panel_bytes;
  static constexpr int bytes = panels_bytes + 256;

  /// `memory` is aligned to the swizzle's 1024 bytes.
  __device__ Pipeline(unsigned memory, int warpgroup)
      : a_{memory, memory + panels_bytes},
        b_{memory + ASlots * panel_bytes, memory + panels_bytes + 16 * ASlots},
        own_rows_((warpgroup - 1) * (panel_bytes / 2)) {}

  __device__ void initialise() {
    a_.initialise();
    b_.initialise();
    publish_barriers();
  }

  __device__ void produce(const HalfRows& a, const HalfRows& b, const TileWork& work) {
    const auto start = [&](const HalfRows& rows, Index tile) {
      return static_cast<const char*>(rows.panels) + (tile * rows.chunks + work.first_chunk) * (Parts * panel_bytes);
    };
    const char* a_panel = start(a, work.row_tile);
    const char* b_panel = start(b, work.column_tile);
    GRIDSTRIDE_ROLLED
    for (int panel = 0; panel < work.chunks * Parts; ++panel, a_panel += panel_bytes, b_panel += panel_bytes) {
      if (work.loads_a) a_.next().fill(a_panel);
      b_.next().fill(b_panel);
    }
  }

  /// Leaves this thread's share of the tile in `sums`.
  __device__ __forceinline__ void multiply(const TileWork& work, Fragments& sums) {
    auto a = a_;
    if constexpr (Parts == 2) {
      GRIDSTRIDE_UNROLL
      for (float& sum : sums.value) sum = 0;
    }
    GRIDSTRIDE_ROLLED
    for (int chunk = 0; chunk < work.chunks; ++chunk) {
      const auto a_high = a.next();
      const auto b_high = b_.next();
      const unsigned left = (work.loads_a ? a_high.await() : a_high.panel()) + own_rows_;
      const unsigned right = b_high.await();
      if constexpr (Parts == 1) {
        begin_products(sums);
        multiply_panels(sums, left, right, chunk > 0);
        finish_products(sums);
      } else {
        // Tensor cores truncate as they add. So the small products go first, while the sums are small, and each chunk's
        // sums are added outside, with rounding.
        const auto a_low = a.next();
        const auto b_low = b_.next();
        const unsigned left_low = a_low.await() + own_rows_;
        const unsigned right_low = b_low.await();
        begin_products(chunk_sums_);
        multiply_panels(chunk_sums_, left_low, right, false);
        multiply_panels(chunk_sums_, left, right_low, true);
        multiply_panels(chunk_sums_, left, right, true);
        finish_products(chunk_sums_);
        a_low.release();
        b_low.release();
      }
      if (work.frees_a) a_high.release();
      b_high.release();
      if constexpr (Parts == 2) {
        GRIDSTRIDE_UNROLL
        for (int i = 0; i < Fragments::size; ++i) sums.value[i] += chunk_sums_.value[i];
      }
    }
    if (work.frees_a) a_ = a;
  }

 private:
  RingCursor<ASlots> a_;
  RingCursor<BSlots> b_;
  unsigned own_rows_;  // Where this warpgroup's half of a panel of a begins.
  Fragments chunk_sums_ = {};
};

/// A job has `Pipe`, `scratch_bytes`, the operands `a` and `b`, declines(), for_each_tile(visit), and consume(pipe,
/// scratch).
template <class Job>
__global__ void __launch_bounds__(tensor_threads, 1) run_on_tensor_cores(const __grid_constant__ Job job) {
  extern __shared__ __align__(1024) char tensor_memory[];
  if (job.declines()) return;
  // The shuffle shows the compiler that it is uniform, so the rings and descriptors stay in uniform registers.
  const int warpgroup = __shfl_sync(~0U, static_cast<int>(threadIdx.x) / 128, 0);
  typename Job::Pipe pipe(static_cast<unsigned>(__cvta_generic_to_shared(tensor_memory)), warpgroup);
  if (threadIdx.x == 0) pipe.initialise();
  __syncthreads();  // The barriers are ready.
  if (warpgroup == 0) {
    asm volatile("setmaxnreg.dec.sync.aligned.u32 56;");
    if (threadIdx.x == 0)
      job.for_each_tile([&](const TileWork& work, const auto&...) { pipe.produce(job.a, job.b, work); });
  } else {
    asm volatile("setmaxnreg.inc.sync.aligned.u32 224;");
    job.consume(pipe, tensor_memory + Job::Pipe::bytes);
  }
}

/// Launches a block for each multiprocessor, or for each of fewer units.
template <class Job>
void start_on_tensor_cores(const TensorLaunch& launch, const Job& job, Index units, Plan& plan) {
  plan.variant = Variant::native;
  plan.strategy = Strategy::tensor;
  plan.blocks = launch.blocks > 0 ? launch.blocks : std::min<Index>(units, launch.multiprocessors);
  plan.threads = tensor_threads;
  plan.items = Fragments::size;
  plan.tile_rows = plan.tile_columns = panel_rows;
  plan.scratch_bytes = Job::Pipe::bytes + Job::scratch_bytes;
  start(launch.queue, run_on_tensor_cores<Job>, plan.blocks, tensor_threads, plan.scratch_bytes, job);
}

}  // namespace gridstride::native
