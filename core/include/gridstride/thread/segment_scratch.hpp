// The kernels of ragged reductions, and the scratch that each takes.
#pragma once

#include <gridstride/thread/shares.hpp>

namespace gridstride::detail {

/// The scratch of a block, carved from one aligned piece of memory.
template <class Problem>
struct SegmentScratch {
  using State = typename Problem::State;
  using Element = typename Problem::Element;
  static constexpr int slot_bytes = staged_slot_bytes(sizeof(Element));
  int states_bytes;
  int queue_bytes;
  int staged_bytes;

  GRIDSTRIDE_FUNCTION SegmentScratch(int states, int queues, int queue_size, int staged)
      : states_bytes(round_up(states * static_cast<int>(sizeof(State)), access_bytes)),
        queue_bytes(round_up(queues * (queue_size + 1) * static_cast<int>(sizeof(int)), access_bytes)),
        // A share's values and bounds together, and room for both to start on a pack.
        staged_bytes(staged == 0 ? 0 : round_up(staged * slot_bytes, access_bytes) + 4 * access_bytes) {}

  GRIDSTRIDE_FUNCTION int bytes() const { return states_bytes + queue_bytes + staged_bytes; }
  GRIDSTRIDE_FUNCTION State* states(char* base) const { return reinterpret_cast<State*>(base); }
  GRIDSTRIDE_FUNCTION int* queue(char* base) const { return reinterpret_cast<int*>(base + states_bytes); }
  GRIDSTRIDE_FUNCTION Element* staged(char* base) const {
    return reinterpret_cast<Element*>(base + states_bytes + queue_bytes);
  }
};

enum class SegmentKernel { columns, narrow_rows, rows, simple, carries };

/// Whether a thread follows one column of a segment through a share.
GRIDSTRIDE_FUNCTION constexpr bool follows_segments(SegmentKernel kernel) {
  return kernel == SegmentKernel::columns || kernel == SegmentKernel::narrow_rows;
}

/// Blocks of `max_segment_threads` on a multiprocessor. Large states need twice the registers.
template <SegmentKernel Kernel, class Job>
inline constexpr int segment_min_blocks = (follows_segments(Kernel) ? 4 : 2) /
                                          (sizeof(typename Job::State) > sizeof(double) ? 2 : 1);

template <SegmentKernel Kernel, class Walk, int Warp, class Problem>
GRIDSTRIDE_FUNCTION SegmentScratch<Problem> segment_scratch(const SegmentsJob<Problem>& job, int threads) {
  const int states = Kernel == SegmentKernel::rows ? threads : ceil_div(threads, Warp);
  constexpr bool stages = follows_segments(Kernel) && Walk::gpu;
  return {states, stages ? 2 : 1, Kernel == SegmentKernel::carries ? threads : job.tiling.queue_size,
          stages ? job.tiling.share * (Kernel == SegmentKernel::columns ? 1 : job.tiling.band) : 0};
}

}  // namespace gridstride::detail
