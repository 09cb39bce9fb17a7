// Planning for the split strategy: a small result and a long inner dimension.
#pragma once

#include <gridstride/plan/request.hpp>

namespace gridstride::detail {

/// Steps after which sums move to double. A sum of so many floats errs by 7.7e-6 at worst.
inline constexpr int longest_gram_run = 128;
/// The same for a GPU's sums that are doubles already, which then err by 2.3e-13.
inline constexpr int longest_double_gram_run = 2048;

struct GramShape {
  Index length;  // The inner dimension.
  Index rows;    // Of the result.
  Index columns;
  bool symmetric;
  int element_bytes;  // Of the result.
  bool weighted = false;

  bool operator==(const GramShape&) const = default;
};

/// What the planner must know of the kernel.
struct GramKernelShape {
  int panel;       // A tile is this many rows and columns.
  int fold_width;  // The narrowest product that it computes without waste.
  int threads;     // On a GPU.
  int blocks_per_multiprocessor;
  bool steady = false;  // One block can keep its multiprocessor's tensor cores busy.

  bool operator==(const GramKernelShape&) const = default;
};

/// Each split leaves a partial result, in double, padded to whole micro-tiles.
///
/// A result narrower than the kernel's least is folded: `fold` successive rows, `stride` columns apart, are read as one
/// wider row, and the diagonal blocks of that product are added at the end.
struct GramTiling {
  int panel;
  int fold;
  int stride;
  Index row_tiles;
  Index column_tiles;
  Index tiles;
  Index splits;
  Index split_length;
  Index partial_pitch;
  Index partial_size;
  int finish_lanes;  // Entries that a block finishes at a time, its other threads sharing their splits; 0 for patches.
  Index finish_blocks;
  int finish_threads;

  bool operator==(const GramTiling&) const = default;
};

/// Whether a kernel that can should write the result itself. Behind a gate, another may have filled the partial results
/// instead.
GRIDSTRIDE_FUNCTION bool finishes_gram(const GramTiling& tiling, bool gated) {
  return tiling.splits == 1 && tiling.fold == 1 && !gated;
}

/// A split's sums of columns make one folded row, padded to this length.
GRIDSTRIDE_FUNCTION Index column_sums_pitch(const GramTiling& tiling) {
  return tiling.fold > 1 ? Index{tiling.fold} * tiling.stride : tiling.partial_pitch;
}

inline constexpr int gram_patch = 16;
inline constexpr int gram_finish_threads = gram_patch * gram_patch;

/// Plain sums this short keep the promised accuracy.
constexpr Index max_unsplit_length(int element_bytes) { return element_bytes == sizeof(float) ? 128 : 1024; }

/// Whether a plain product of so few rows beats writing and merging partial results.
bool product_beats_split(const Request& request, const GramShape& shape);

/// Whether the native kernel's tiles of 64 can run their steady loops, and would be over half full.
bool suits_steady_gram(const GramShape& shape);

/// Whether a GPU should cut a wide result into tiles of 64, not 128.
bool small_gram_tiles_pay(const GramShape& shape);

/// Whether a CPU should cut it into tiles of 128, not 64.
bool wide_cpu_gram_tiles_pay(const GramShape& shape);

/// Whether the portable kernel is a GPU's faster one, and no less accurate.
bool portable_gram_pays(const Device& device, const GramShape& shape);

/// Whether the half-precision tensor cores gain more than splitting the operands for them costs.
bool tensor_gram_pays(const GramShape& shape);

/// Whether a pass over a matrix for its means costs more than sampling it and merging the sums of its splits.
bool sampled_centre_pays(const Device& device, Index length, Index columns);

/// Completes a plan whose variant and strategy are settled. The result is not empty.
GramTiling plan_gram(const Request& request, const GramShape& shape, const GramKernelShape& kernel, Plan& plan);

}  // namespace gridstride::detail
