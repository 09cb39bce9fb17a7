// The shapes of the native Gram kernel, measured on an H100.
#pragma once

#include <gridstride/plan/gram_plan.hpp>

#include <algorithm>

namespace gridstride::native {

/// A block's tile is `Panel` squared. `WarpRows` x `WarpColumns` warps share it, each with every so-manyth matrix
/// fragment; further warps form groups that share out the rows. `Symmetric` tiles hold one triangle.
template <int Panel, bool Symmetric, int WarpRows = 1, int WarpColumns = 1>
struct GramTile {
  static constexpr int panel = Panel;
  static constexpr bool symmetric = Symmetric;
  static constexpr int warp_rows = WarpRows;
  static constexpr int warp_columns = WarpColumns;
  static constexpr int column_step = 8 * WarpColumns;  // Between a warp's fragments.
  static constexpr int row_step = 16 * WarpRows;
  // Sums pass through shared memory on their way out, where both their rows and their columns lie in different banks.
  static constexpr int slab_rows = std::clamp(Panel, row_step, 64);
  static constexpr int slab_pitch = Panel + 1;
  static constexpr int groups = Panel == 128 ? 1 : 4 / (WarpRows * WarpColumns);
  static constexpr int threads = 32 * WarpRows * WarpColumns * groups;
  // As many as the registers allow: a triangle of 64 takes 160 a thread for its sums, and a square 64.
  static constexpr int min_blocks = Panel == 128 ? 1 : Panel == 64 && Symmetric ? 2 : Panel >= 32 && !Symmetric ? 3 : 4;
  static constexpr int stages = Panel == 128 ? 3 : 4;
  static constexpr detail::GramKernelShape shape{Panel, 8, threads, min_blocks};

  // Where a warp has two rows of fragments, it multiplies one or both, and operands are padded to suit. Such a tile has
  // the loops of gram_steady.cuh too.
  static constexpr bool in_halves = groups == 1 && Panel == 2 * row_step;
  static constexpr int steady_depth = 16;

  GRIDSTRIDE_FUNCTION static bool nearly_fills(int columns) {
    return columns > (Symmetric ? Panel - 8 : in_halves ? Panel / 2 : Panel * 3 / 4);
  }
};

using WidestGramTile = GramTile<128, false, 2, 4>;

/// Calls f with the smallest tile that suits the result.
template <class F>
auto with_gram_tile(Index width, bool symmetric, const F& f) {
  if (width <= 8) return symmetric ? f(GramTile<8, true>{}) : f(GramTile<8, false>{});
  if (width <= 16 && symmetric) return f(GramTile<16, true>{});
  if (width <= 32) return symmetric ? f(GramTile<32, true>{}) : f(GramTile<32, false>{});
  if (width <= 64) return symmetric ? f(GramTile<64, true>{}) : f(GramTile<64, false, 2, 2>{});
  return f(WidestGramTile{});
}

inline detail::GramKernelShape gram_kernel_for(const detail::GramShape& shape, int asked_threads) {
  const Index width = std::max(shape.rows, shape.columns);
  const bool small = width > 64 && (asked_threads == 0 ? detail::small_gram_tiles_pay(shape)
                                                       : asked_threads != WidestGramTile::threads);
  return with_gram_tile(small ? 64 : width, shape.symmetric && !small, [&]<class Tile>(Tile) {
    detail::GramKernelShape kernel = Tile::shape;
    kernel.steady = Tile::in_halves && detail::suits_steady_gram(shape);
    return kernel;
  });
}

}  // namespace gridstride::native
