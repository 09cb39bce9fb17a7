// A plan says how a call is launched. Fields left at zero are chosen by the library.
#pragma once

#include <gridstride/base/config.hpp>

#include <string>

namespace gridstride {

enum class Variant {
  automatic,
  portable,  ///< The Kokkos team kernels.
  native,    ///< Hand-written CUDA.
  vendor,    ///< cuBLAS.
};

enum class Strategy {
  automatic,
  lines,               ///< Stream: tiles of the index space, in memory order.
  along,               ///< Rows: neighbouring threads read along a row.
  across,              ///< Rows: neighbouring threads own neighbouring rows.
  narrow,              ///< Rows: a thread owns several whole rows of 2 to 4 columns.
  tiled,               ///< Pairs: operands are packed, staged in scratch and multiplied in register tiles.
  direct,              ///< Pairs: register tiles fed straight from the operands.
  rows,                ///< Pairs: the rows engine, once for each of a few columns.
  split,               ///< Pairs: the long inner dimension is spread over the machine.
  tensor,              ///< Pairs: single precision from half-precision products on Hopper's tensor cores.
  filtered,            ///< Neighbours: a cheap product rules out all but a few candidates.
  balanced,            ///< Segments: equal shares of values and segment ends.
  thread_per_segment,  ///< Segments.
  team_per_segment,    ///< Segments.
  stored,              ///< Neighbours: the distances of a batch of queries are stored, and then ranked.
  fused,               ///< Pairs: as `tiled`, but each block packs the operands of its own tiles, in the same launch.
  binned,              ///< Groups: each warp, or CPU thread, keeps a state for every group, so nothing is sorted.
  expanded,            ///< Distances in double: from norms and inner products, wherever those lose no accuracy.
};

struct Plan {
  Variant variant = Variant::automatic;
  Strategy strategy = Strategy::automatic;
  Index blocks = 0;               ///< Any number is legal: blocks stride over the tiles.
  int threads = 0;                ///< In a block; the team size on the CPU.
  int items = 0;                  ///< What a thread takes from a tile: packs of elements (stream) or rows (rows).
  int lanes = 0;                  ///< Threads that share a row.
  Index splits = 0;               ///< Blocks that share a row or an inner dimension.
  int tile_rows = 0;              ///< The caller's choice counts for the pairs engine on the CPU, and for `fused`.
  int tile_columns = 0;           ///< Likewise.
  std::size_t scratch_bytes = 0;  ///< For each block. Reported, never requested.

  bool operator==(const Plan&) const = default;
};

std::string to_string(Variant variant);
std::string to_string(Strategy strategy);
std::string to_string(const Plan& plan);

}  // namespace gridstride
