#include <gridstride/plan/block_dealer.hpp>

#include <algorithm>

namespace gridstride::detail {

BlockDealer::BlockDealer(Index blocks, int threads) : count_(std::min(threads, static_cast<int>(runs_.size()))) {
  for (int run = 0; run < count_; ++run) {
    runs_[run].next.store(blocks * run / count_, std::memory_order_relaxed);
    runs_[run].end = blocks * (run + 1) / count_;
  }
}

Index BlockDealer::take(int thread, int& turn) {
  for (; turn < count_; ++turn) {
    Run& run = runs_[(thread + turn) % count_];
    // Looking first leaves a finished run's cache line shared.
    if (run.next.load(std::memory_order_relaxed) >= run.end) continue;
    if (const Index block = run.next.fetch_add(1, std::memory_order_relaxed); block < run.end) return block;
  }
  return none;
}

}  // namespace gridstride::detail
