// Planning for shortest paths.
#pragma once

#include <gridstride/plan/request.hpp>

namespace gridstride::detail {

/// A GPU's block is a square of threads, each with a square of entries whose side is one access.
inline constexpr int closure_side = 16;
inline constexpr int closure_threads = closure_side * closure_side;

/// The pivots that one team closes.
GRIDSTRIDE_FUNCTION constexpr int closure_size(bool gpu, int element_bytes) {
  return (gpu ? 16 * closure_side : 512) / element_bytes;
}

/// The graphs that one team takes whole. A CPU's pool would spend longer on passing them between its cores' caches.
constexpr int most_closed_whole(bool gpu, int element_bytes) { return gpu ? closure_size(true, element_bytes) : 160; }

/// Wide blocks of pivots give the products a long inner dimension. Each is itself closed in several steps.
inline constexpr Index pivot_block = 256;

/// The columns that a GPU's block updates at a time.
GRIDSTRIDE_FUNCTION constexpr int pass_columns(int element_bytes) { return 4 * closure_threads / element_bytes; }

/// A GPU's block takes a strip of `closure_side` rows, and one chunk of its columns.
struct PivotTiling {
  Index chunk;
  Index chunks;
  Index units;
};

PivotTiling tile_pivot_step(const Device& device, Index rows, Index columns, int element_bytes);

/// Whether a GPU should update the whole matrix in every step, and so do without products.
bool steps_over_whole_graph(const Request& request, Index size);

}  // namespace gridstride::detail
