// The numbers for the native pairs kernel, measured on an H100.
#pragma once

#include <gridstride/thread/tiles.hpp>

namespace gridstride::native {

/// 256 threads of 8 rows by `Vectors` vectors.
template <class T, int Vectors, int Stages, int Unroll>
struct Tile {
  static constexpr int width = detail::access_bytes / sizeof(T);
  static constexpr int a_width = width;
  static constexpr int a_panels = 8 / width;
  static constexpr int b_panels = Vectors;
  static constexpr int depth = 4 * width;
  static constexpr int rows = 128;
  static constexpr int columns = 16 * Vectors * width;
  static constexpr int unroll = Unroll < depth ? Unroll : depth;
  static constexpr int stages = Stages;
  static constexpr int min_blocks = Vectors == 2 ? 2 : 1;
};

template <class Problem>
using TileFor = Tile<typename Problem::Element, 2, 2, 16>;

/// The stages and the tile's totals.
template <class Shape, class T>
inline constexpr std::size_t shared_bytes = (Shape::stages * detail::StagedTile<Shape, T>::stage_size +
                                             Shape::rows * detail::StagedTile<Shape, T>::pitch) *
                                            sizeof(T);

}  // namespace gridstride::native
