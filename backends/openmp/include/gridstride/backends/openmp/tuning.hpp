// The numbers for CPUs. They serve every host execution space.
#pragma once

#include <gridstride/plan/gram_plan.hpp>
#include <gridstride/thread/walk.hpp>

#include <Kokkos_Core.hpp>

namespace gridstride::detail {

/// The linker keeps one copy of each kernel, whatever flags its file had. With these as template arguments, files built
/// for different instruction sets share none, and an application's flags never reach the library's own.
template <int VectorBytes, int Registers, bool Precompiled>
struct CpuTuningFor {
  using Walk = CpuWalk;
  static constexpr int warp = 1;

  /// Whether a launch returns when its work is done, with the calling thread as one of its workers.
  template <class Exec>
#if defined(KOKKOS_ENABLE_OPENMP)
  static constexpr bool forks_and_joins = std::is_same_v<Exec, Kokkos::OpenMP>;
#else
  static constexpr bool forks_and_joins = false;
#endif

  template <class T>
  struct Tile {
    // Three quarters of the vector registers hold states.
    static constexpr int width = VectorBytes / sizeof(T);
    static constexpr int a_width = Registers * 3 / 8;
    static constexpr int a_panels = 1;
    static constexpr int b_panels = 2;
    // Two panels of b take 32 KiB of the first-level cache; two steps of a and the totals fit the second.
    static constexpr int depth = 256;
    static constexpr int rows = 768 / sizeof(T);
    static constexpr int columns = 2048 / sizeof(T);
    static constexpr int unroll = 1;
    static constexpr int min_blocks = 1;
  };

  /// Eight states keep both multipliers busy, and a narrow micro-tile hugs the diagonal.
  template <class T>
  struct GramTile : Tile<T> {
    static constexpr int a_width = 8;
    static constexpr int b_panels = 1;
    static constexpr int rows = 64;
    static constexpr int threads = 1;
    static constexpr int stage_bytes = 32 << 10;
    static constexpr int max_steps = longest_gram_run;
  };

  /// Far from the diagonal, larger tiles stage less and two vectors share each broadcast. They need the second-level
  /// cache.
  template <class T>
  struct WideGramTile : GramTile<T> {
    static constexpr int a_width = Registers / 4;
    static constexpr int b_panels = 2;
    static constexpr int rows = 128;
    static constexpr int stage_bytes = 2 * (rows * sizeof(T) + cache_line_bytes) * GramTile<T>::max_steps;
  };
};

#if defined(GRIDSTRIDE_SPACE)
#define GRIDSTRIDE_IN_LIBRARY true
#else
#define GRIDSTRIDE_IN_LIBRARY false
#endif

#if defined(__AVX512F__) || defined(__aarch64__)
using CpuTuning = CpuTuningFor<cpu_vector_bytes, 32, GRIDSTRIDE_IN_LIBRARY>;
#else
using CpuTuning = CpuTuningFor<cpu_vector_bytes, 16, GRIDSTRIDE_IN_LIBRARY>;
#endif

}  // namespace gridstride::detail
