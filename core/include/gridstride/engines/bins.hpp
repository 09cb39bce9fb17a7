// Rows by label, with no sort: teams fold chunks of the rows into bins, and a second launch merges the chunks.
#pragma once

#include <gridstride/engines/launch.hpp>
#include <gridstride/thread/bins.hpp>

namespace gridstride::detail {

template <class Job>
struct BinsKernel : KernelTraits<max_bins_threads, bins_min_blocks<Job>, true> {
  Job job;

  template <Team T>
  GRIDSTRIDE_FUNCTION void operator()(const T& team) const {
    fold_into_bins(team, job, team.template scratch<char>(team.size() / T::warp * job.tiling.set_bytes));
  }
};

template <class Job>
struct MergeChunksKernel : KernelTraits<max_bins_threads> {
  Job job;
  LineTiling entries;

  template <Team T>
  GRIDSTRIDE_FUNCTION void operator()(const T& team) const {
    merge_chunks(team, job, entries, team.template scratch<char>(merge_chunks_bytes<T::warp>(job)));
  }
};

template <class Tuning, class Exec, class Problem>
void launch_portable(const Exec& exec, const BinsJob<Problem>& job, Plan& plan) {
  using Job = BinsJob<Problem>;
  launch_teams<Tuning>(exec, "gridstride::groups::bins", plan.blocks, plan.threads, plan.scratch_bytes,
                       BinsKernel<Job>{{}, job});
  if (job.tiling.chunks == 1) return;
  launch_teams<Tuning>(exec, "gridstride::groups::merge", job.tiling.merge.blocks, job.tiling.merge.threads,
                       merge_chunks_bytes<Tuning::warp>(job), MergeChunksKernel<Job>{{}, job, merged_entries(job)});
}

}  // namespace gridstride::detail
