// Ragged rows: out[s, c] = op over r in [offsets[s], offsets[s + 1]) of values[r, c].
//
// The balanced strategy makes up to three launches: threads search for the shares' bounds, a team folds each share, and
// threads join the segments that span shares. The simple strategies give each segment a thread or a team.
#pragma once

#include <gridstride/engines/launch.hpp>
#include <gridstride/thread/segments.hpp>

namespace gridstride::detail {

template <class Job>
struct FindSharesKernel : KernelTraits<max_segment_threads> {
  Job job;

  template <Team T>
  GRIDSTRIDE_FUNCTION void operator()(const T& team) const {
    find_shares(team, job);
  }
};

/// Shares of many short segments cost more than those of one long one.
template <SegmentKernel Kernel, class Job>
struct SegmentsKernel : KernelTraits<max_segment_threads, segment_min_blocks<Kernel, Job>, follows_segments(Kernel)> {
  Job job;
  int scratch_bytes;

  template <Team T>
  GRIDSTRIDE_FUNCTION void operator()(const T& team) const {
    run_segment_kernel<Kernel>(team, job, team.template scratch<char>(scratch_bytes));
  }
};

template <class Tuning, class Exec, class Problem>
void launch_portable(const Exec& exec, const SegmentsJob<Problem>& job, Plan& plan) {
  using Job = SegmentsJob<Problem>;
  launch_segments<typename Tuning::Walk>(
      job, plan,
      [&](Index blocks, int threads) {
        launch_teams<Tuning>(exec, "gridstride::segments::search", blocks, threads, 0, FindSharesKernel<Job>{{}, job});
      },
      [&]<SegmentKernel Kernel>(SegmentKernelTag<Kernel>, Index blocks, int threads) {
        const int bytes = segment_scratch<Kernel, typename Tuning::Walk, Tuning::warp>(job, threads).bytes();
        const char* label = Kernel == SegmentKernel::carries ? "gridstride::segments::join" : "gridstride::segments";
        return launch_teams<Tuning>(exec, label, blocks, threads, bytes, SegmentsKernel<Kernel, Job>{{}, job, bytes});
      });
}

}  // namespace gridstride::detail
