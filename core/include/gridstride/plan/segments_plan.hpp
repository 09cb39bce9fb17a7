// Planning for ragged reductions.
#pragma once

#include <gridstride/plan/request.hpp>

namespace gridstride::detail {

inline constexpr int max_segment_threads = 256;

// On a GPU, pieces of segments that are too long for a thread get so many lanes up to this length, and then a warp.
// Measured on an H200 with Pareto lengths.
inline constexpr int middling_lanes = 4;
inline constexpr int middling_limit = 256;

/// Each place of a staged share holds a value, or the bound of a piece.
GRIDSTRIDE_FUNCTION constexpr int staged_slot_bytes(int element_bytes) {
  return element_bytes < int{sizeof(int)} ? int{sizeof(int)} : element_bytes;
}

struct SegmentsShape {
  Index values;  // Rows.
  Index segments;
  Index columns;
  int element_bytes;
  int state_bytes;
  bool whole_rows;   // Lanes go across a row; else each column is reduced on its own.
  bool gathers;      // The rows come in an order of their own.
  int row_pack;      // Columns in one access.
  int lane_columns;  // Columns that one lane can own.
  double step_ns;    // On a CPU core.
  bool masks;        // The balanced strategy has a CPU's masked loop for short segments.
};

/// The balanced strategy merges the values and the segments' ends into one sequence, and cuts that into equal shares.
struct SegmentTiling {
  int share;  // Values plus ends.
  Index shares;
  int band;  // Columns that a block takes with a share.
  Index bands;
  int lanes;        // Across a row, or down each column of a long piece of narrow rows.
  int row_pack;     // 0 unless lanes go across rows.
  int short_limit;  // A longer piece of a segment waits for more threads.
  int queue_size;
  int threads;          // Of the launches before and after the main one.
  Index search_blocks;  // Zero if there is one share, or each block of the main launch searches for its own.
  Index carry_blocks;
};

SegmentTiling plan_segments(const Request& request, const SegmentsShape& shape, Plan& plan);

}  // namespace gridstride::detail
