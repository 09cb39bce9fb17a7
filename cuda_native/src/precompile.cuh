#pragma once

#include <gridstride/native/launch.hpp>

/// Compiles a job's kernels. It is a specialisation, as the template has no definition: so no other file can compile
/// the same kernels again.
#define GRIDSTRIDE_INSTANTIATE_NATIVE(...)                                          \
  template <>                                                                       \
  void launch_precompiled(const Queue& queue, const __VA_ARGS__& job, Plan& plan) { \
    enqueue(queue, job, plan);                                                      \
  }
#define GRIDSTRIDE_STREAM_JOB(...) GRIDSTRIDE_INSTANTIATE_NATIVE(StreamJob<__VA_ARGS__>)
#define GRIDSTRIDE_ROWS_JOB(...) GRIDSTRIDE_INSTANTIATE_NATIVE(RowsJob<__VA_ARGS__>)
#define GRIDSTRIDE_GRAM_JOB(...) GRIDSTRIDE_INSTANTIATE_NATIVE(GramJob<__VA_ARGS__>)
#define GRIDSTRIDE_SEGMENTS_JOB(...) GRIDSTRIDE_INSTANTIATE_NATIVE(SegmentsJob<__VA_ARGS__>)
#define GRIDSTRIDE_BINS_JOB(...) GRIDSTRIDE_INSTANTIATE_NATIVE(BinsJob<__VA_ARGS__>)
#define GRIDSTRIDE_RANK_JOB(...) GRIDSTRIDE_INSTANTIATE_NATIVE(RankJob<__VA_ARGS__>)
#define GRIDSTRIDE_TILED_JOB(...) GRIDSTRIDE_INSTANTIATE_NATIVE(NativeTiledJob<__VA_ARGS__>)
#define GRIDSTRIDE_POINTS_JOB(...) GRIDSTRIDE_INSTANTIATE_NATIVE(PointsJob<__VA_ARGS__>)
#define GRIDSTRIDE_DIRECT_JOB(...) GRIDSTRIDE_INSTANTIATE_NATIVE(DirectJob<__VA_ARGS__>)
