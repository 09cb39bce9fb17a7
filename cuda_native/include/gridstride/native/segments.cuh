// Native ragged reductions: out[s, c] = op over r in [offsets[s], offsets[s + 1]) of values[r, c].
//
// A block takes an equal share of the values and segment ends, which cp.async brings to shared memory; threads, parts
// of warps or the block then take its pieces by their length.
#pragma once

#include <gridstride/native/block.cuh>
#include <gridstride/thread/segments.hpp>

namespace gridstride::native {

template <class Job>
__global__ void __launch_bounds__(max_segment_threads) search_shares(const __grid_constant__ Job job) {
  find_shares(Block{}, job);
}

template <SegmentKernel Kernel, class Job>
__global__ void __launch_bounds__(max_segment_threads, segment_min_blocks<Kernel, Job>)
    fold_segments(const __grid_constant__ Job job) {
  run_segment_kernel<Kernel>(Block{}, job, shared_memory<char>());
}

template <class Problem>
void enqueue(const Queue& queue, const SegmentsJob<Problem>& job, Plan& plan) {
  using Job = SegmentsJob<Problem>;
  launch_segments<GpuWalk>(
      job, plan, [&](Index blocks, int threads) { start(queue, search_shares<Job>, blocks, threads, 0, job); },
      [&]<SegmentKernel Kernel>(SegmentKernelTag<Kernel>, Index blocks, int threads) {
        const std::size_t bytes = segment_scratch<Kernel, GpuWalk, Block::warp>(job, threads).bytes();
        start(queue, fold_segments<Kernel, Job>, blocks, threads, bytes, job);
        return bytes;
      });
}

}  // namespace gridstride::native
