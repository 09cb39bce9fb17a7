// The numbers for the portable kernels on GPUs, measured on an H100.
#pragma once

#include <gridstride/thread/walk.hpp>

#include <Kokkos_Core.hpp>

namespace gridstride::detail {

/// `Warp` is 1 where threads have no shuffle that we know of.
template <int Warp>
struct GpuTuning {
  using Walk = GpuWalk;
  static constexpr int warp = Warp;
  template <class Exec>
  static constexpr bool forks_and_joins = false;

  /// 256 threads with 64 registers of states each. Two stages fit the 40 KiB of level-0 scratch that Kokkos 4 allows.
  template <class T>
  struct Tile {
    static constexpr int width = access_bytes / sizeof(T);
    static constexpr int a_width = width;
    static constexpr int a_panels = 8 / width;
    static constexpr int b_panels = 2;
    static constexpr int depth = 4 * width;
    static constexpr int rows = 128;
    static constexpr int columns = 32 * width;
    static constexpr int unroll = depth;
    static constexpr int stages = 2;
    static constexpr int min_blocks = 2;
  };

  /// Square micro-tiles waste least along the diagonal.
  template <class T>
  struct GramTile : Tile<T> {
    static constexpr int a_panels = Tile<T>::b_panels;
    static constexpr int rows = 64;
    static constexpr int threads = 256;
    static constexpr int stage_bytes = 36 << 10;
    static constexpr int max_steps = 1024;  // Groups share a stage, so a thread takes at most 72 of them.
  };
};

}  // namespace gridstride::detail
