// Deals blocks to a CPU's threads as they come free. Kokkos' dynamic schedule does the same, but its threads first meet
// at barriers, which can cost three times what the launch does.
#pragma once

#include <gridstride/base/config.hpp>

#include <array>
#include <atomic>

namespace gridstride::detail {

/// Cores differ in speed, so even equal blocks are dealt once each thread has more than this many.
inline constexpr Index most_undealt_blocks = 8;

/// A thread starts on a run of its own, so that repeated calls find their data in its cache, and then helps the others.
class BlockDealer {
 public:
  static constexpr Index none = -1;

  BlockDealer(Index blocks, int threads);

  /// A thread's `turn` starts at 0.
  Index take(int thread, int& turn);

 private:
  struct alignas(64) Run {
    std::atomic<Index> next;
    Index end;
  };

  std::array<Run, 64> runs_;  // More threads than this share runs.
  int count_;
};

}  // namespace gridstride::detail
