// The numbers for the native pairs kernel, measured on an H100.
#pragma once

#include <gridstride/thread/staged_tile.hpp>

namespace gridstride::native {

/// A thread has 8 rows by `Vectors` vectors, and two blocks share a multiprocessor.
template <class T, int Vectors, int Unroll>
struct Tile {
  static constexpr int width = detail::access_bytes / sizeof(T);
  static constexpr int a_width = width;
  static constexpr int a_panels = 8 / width;
  static constexpr int b_panels = Vectors;
  static constexpr int depth = 4 * width;
  static constexpr int rows = 128;
  static constexpr int columns = 32 * width;
  static constexpr int unroll = Unroll;
  static constexpr int stages = 2;
  static constexpr int min_blocks = 2;
};

template <class Problem>
using TileFor = std::conditional_t<std::same_as<typename Problem::Operation, Dot>,
                                   Tile<typename Problem::Element, 4, 8>, Tile<typename Problem::Element, 4, 4>>;

/// The stages and the tile's totals.
template <class Shape, class T>
inline constexpr std::size_t shared_bytes = (Shape::stages * detail::StagedTile<Shape, T>::stage_size +
                                             Shape::rows * detail::StagedTile<Shape, T>::pitch) *
                                            sizeof(T);

}  // namespace gridstride::native
