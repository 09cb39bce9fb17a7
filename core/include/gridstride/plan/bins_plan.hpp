// Planning for reductions by label that need no sort.
#pragma once

#include <gridstride/plan/lines_plan.hpp>

namespace gridstride::detail {

inline constexpr int max_bins_threads = 256;
inline constexpr int tally_bytes = 8;  // What a set of bins holds for each group beside its states.

struct BinsShape {
  Index rows;
  Index groups;
  Index columns;
  int element_bytes;
  int state_bytes;
  bool column_major;
  int warp;        // Threads that share a set of bins.
  double step_ns;  // On a CPU core.
};

/// A block takes a chunk of the rows and a band of the columns.
struct BinTiling {
  Index chunk;
  Index chunks;
  int band;
  Index bands;
  int tallies_offset;  // In the bytes of one set of bins, after the states.
  int set_bytes;

  Plan merge;  // The launch that merges the chunks.
};

/// Whether the caller asks for bins, or leaves the choice open and they beat sorting.
bool takes_bins(const Request& request, const BinsShape& shape);

BinTiling plan_bins(const Request& request, const BinsShape& shape, Plan& plan);

}  // namespace gridstride::detail
