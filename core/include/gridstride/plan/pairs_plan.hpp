// Planning for the pairs engine.
#pragma once

#include <gridstride/plan/lines_plan.hpp>

namespace gridstride::detail {

/// The compile-time numbers of a tiled kernel. The backends' tables fill them in.
///
/// Operands are packed in panels of `a_width` rows of a, or `width` rows of b, by `depth` columns. A thread's
/// micro-tile is `a_panels` by `b_panels` of them. On a GPU a block's tile is fixed; on the CPU it is a default.
template <class Tile>
concept PairsTile = requires {
  Tile::width + Tile::a_width + Tile::a_panels + Tile::b_panels + Tile::depth + Tile::rows + Tile::columns;
};

struct TileShape {
  int rows;
  int columns;
  int micro_rows;
  int micro_columns;
  int depth;
  int blocks_per_multiprocessor;
  bool persistent;  // A block's tile lies in device memory, so there are only as many blocks as run at once.

  bool operator==(const TileShape&) const = default;
};

struct PairsShape {
  Index rows;
  Index columns;
  Index depth;
  int element_bytes = 4;
  int instructions = 1;  // In a step, roughly. Only sums of products have 1.
  bool a_column_major = false;
  bool b_column_major = false;
  bool inspects = false;  // Packing watches the values, or puts them through frames.
  bool framed = false;    // The second of these.
  bool compares = false;  // A step takes a minimum or a maximum.
  Index most_groups = 512;
  bool reduces = false;   // The sink folds rows, so the order of their tiles matters.
  bool searches = false;  // For neighbours, whose tiles are never split among blocks.
  Index neighbours = 0;

  bool operator==(const PairsShape&) const = default;
};

/// The order of tiles. A unit is what a block takes at a time: one tile, for one split of the inner dimension.
struct PairsTiling {
  int rows;
  int columns;
  Index row_tiles;
  Index column_tiles;
  int depth;  // Of a packed panel.
  Index steps;
  Index split_steps;
  Index splits;
  Index units;
  // A round is `period` units: one split of all tiles. For a sink that folds rows, column tile c belongs to group
  // c % groups, and a round is one tile of each group of each row tile, padded to a multiple of the blocks. So one
  // block meets all the tiles of a row tile's group, in order.
  Index groups;
  Index period;
  // Rounds go through the columns in leaps, so that rows sorted from far to near do not each improve on the last.
  Index rounds;
  Index leap;
  // A block merges the splits of `merge_rows` of a tile at a time, and `merge_lanes` threads share an entry.
  int merge_rows;
  int merge_lanes;
  Index merge_blocks;
  bool fused;
};

inline constexpr int pack_threads = 256;

/// A GPU's fused kernel, measured on an H100: a thread has a square of entries, which bounds a tile's.
inline constexpr int fused_threads = 128;

inline constexpr int fused_micro = 4;
inline constexpr int fused_entries = fused_threads * fused_micro * fused_micro;

/// Doubles, and more so their long steps, need more registers.
constexpr int fused_blocks(int element_bytes, bool costly) { return element_bytes <= 4 ? 4 : costly ? 2 : 3; }

/// A thread of the direct strategy owns this many rows of one vector.
inline constexpr int direct_rows = 8;
inline constexpr int direct_threads = 128;

/// A GPU's direct strategy for folds: a thread has one row of at most so many bytes, and stages one of each tile of b.
inline constexpr int points_threads = 128;
inline constexpr int most_point_bytes = 96;
constexpr int points_blocks(int element_bytes) { return element_bytes <= 4 ? 5 : 4; }

/// A CPU copies no deeper b to scratch.
inline constexpr Index most_staged_depth = 16384;

Strategy product_strategy(const Request& request, const PairsShape& shape, bool out_column_major);

/// `fused` or `tiled`.
Strategy tile_strategy(const Request& request, const PairsShape& shape);

/// Whether angles among so few, short rows should go to a GPU's fused kernel without a pass to find their frames.
bool tiles_find_frames(const Request& request, const PairsShape& shape);

/// Whether a fold takes a GPU's direct strategy.
bool folds_points(const Request& request, const PairsShape& shape);

/// Whether b has so few rows that the rows engine should measure from each.
bool distances_by_rows(const Device& device, const PairsShape& shape);

/// Whether the direct strategy should compute the transpose.
bool direct_transposes(const Device& device, const PairsShape& shape, bool out_column_major);

/// Whether tensor cores are the faster, and for a product also the more accurate.
bool tensor_product_pays(const PairsShape& shape);
bool tensor_distances_pay(const PairsShape& shape);

/// Whether distances in double are worth taking from inner products.
bool expansion_pays(const Request& request, const PairsShape& shape);

struct ExpansionLimits {
  double least_share;  // Of the two squared norms, that a squared distance must reach to be kept.
  int most_doubts;     // Entries of a tile that are worth computing again one by one.
};

/// `rooted` distances are the roots of the sums.
ExpansionLimits expansion_limits(const Device& device, const PairsShape& shape, bool rooted);

/// Completes a plan whose variant and strategy are settled.
PairsTiling plan_tiled(const Request& request, const PairsShape& shape, TileShape tile, Plan& plan);
PairsTiling plan_points(const Request& request, const PairsShape& shape, Plan& plan);
LineTiling plan_direct(const Request& request, const PairsShape& shape, int vector_width, Plan& plan);

/// Of an operand's `panels`, counting each step of them, how many a block packs at a time.
int pack_group(const Device& device, Index panels);

Index pack_blocks(const Device& device, const PairsShape& shape, Index units, bool gated);

}  // namespace gridstride::detail
