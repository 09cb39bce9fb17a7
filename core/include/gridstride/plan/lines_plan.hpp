// Planning for the stream and rows engines, which both cut a set of equally long lines into tiles.
#pragma once

#include <gridstride/plan/request.hpp>

namespace gridstride::detail {

inline constexpr int max_stream_threads = 1024;
inline constexpr int max_rows_threads = 512;

/// A tile is `tile_lines` lines by `tile_length` elements. `lanes` threads share each line of it.
struct LineTiling {
  Index lines;
  Index length;
  int tile_lines;
  int tile_length;
  int lanes;
  Index splits;  // Tiles along a line.
  Index tiles;
};

LineTiling line_tiling(const Plan& plan, Index lines, Index length);

/// The length of a CPU's tile where some operand lies across the lines.
inline constexpr int turned_length = 64;

struct StreamShape {
  Index lines;
  Index length;
  int pack;  // Elements in one access.
  bool transposing;
  bool reduces;
  int operands;
  double step_ns;  // On a CPU core.
};

Plan plan_stream(const Request& request, const StreamShape& shape);

struct RowsShape {
  Index rows;
  Index columns;
  int element_bytes;
  int pack;           // Elements in one access along a row.
  int rows_per_lane;  // What a thread owns in the across strategy, at most.
  int rows_per_pack;  // Elements in one access down a column.
  bool column_major;
  bool mixed;      // The first operand is row-major and the second column-major.
  bool narrow;     // The narrow strategy can run.
  double step_ns;  // On a CPU core.
  int state_bytes = sizeof(double);
};

Plan plan_rows(const Request& request, const RowsShape& shape);

/// The launch that merges `splits` partial results for each of `rows` rows.
Plan plan_merge(const Device& device, Index rows, Index splits);

}  // namespace gridstride::detail
