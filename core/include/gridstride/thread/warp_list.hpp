// The k best of a query's candidates in a warp's registers, for k up to its size: lane i keeps the i-th best.
#pragma once

#include <gridstride/base/ordinal.hpp>
#include <gridstride/base/warp.hpp>

namespace gridstride::detail {

template <int Warp, class Entry>
class WarpList {
 public:
  GRIDSTRIDE_FUNCTION WarpList(int k, int lane) : k_(k), lane_(lane) {}

  GRIDSTRIDE_FUNCTION const Entry& own() const { return own_; }

  /// Takes a candidate from every lane. The whole warp calls it.
  GRIDSTRIDE_FUNCTION void offer(const Entry& entry) {
    unsigned waiting = lanes_where(entry.before(threshold_));
    while (waiting != 0) {
      const int count = count_ones(waiting);
      const Entry fresh = (waiting >> lane_ & 1) != 0 ? entry : Entry::none();
      if (gridstride::min(count, k_) > sort_cost) {
        merge(fresh);
        waiting = 0;
      } else {
        // If they do not all fit, the nearest go first and rule out the rest.
        const int next = trailing_zeros(count > k_ ? waiting & nearest_lanes(fresh) : waiting);
        insert(of_lane(entry, next));
        waiting ^= 1U << next;
      }
      threshold_ = of_lane(own_, k_ - 1);
      waiting &= lanes_where(entry.before(threshold_));
    }
  }

 private:
  static constexpr int sort_cost = 7;  // In insertions.

  GRIDSTRIDE_FUNCTION static Entry of_lane(const Entry& entry, int lane) {
    return {shuffle(entry.distance, lane), shuffle(entry.index, lane)};
  }

  GRIDSTRIDE_FUNCTION static unsigned nearest_lanes(const Entry& entry) {
    const std::uint32_t key = coarse_key(entry.distance);
    return lanes_where(key == least_of_lanes(key));
  }

  /// The worse ones shift up.
  GRIDSTRIDE_FUNCTION void insert(const Entry& fresh) {
    const Entry better = of_lane(own_, lane_ == 0 ? 0 : lane_ - 1);
    const Entry next = ((lane_ > 0) & fresh.before(better)) ? better : fresh;
    own_ = fresh.before(own_) ? next : own_;
  }

  /// Batcher's bitonic network. The fresh entries are sorted worst first, so that each lane's better of two is among
  /// the best of both lists; a last round sorts those.
  GRIDSTRIDE_FUNCTION void merge(Entry entry) {
    GRIDSTRIDE_ROLLED
    for (int run = 2; run <= 2 * Warp; run *= 2) {
      const bool last = run > Warp;
      if (last && own_.before(entry)) entry = own_;
      const bool best_first = last | ((lane_ & run) != 0);
      GRIDSTRIDE_ROLLED
      for (int gap = (last ? Warp : run) / 2; gap > 0; gap /= 2) {
        const Entry other = of_lane(entry, lane_ ^ gap);
        entry = other.before(entry) == (((lane_ & gap) == 0) == best_first) ? other : entry;
      }
    }
    own_ = entry;
  }

  int k_;
  int lane_;
  Entry own_ = Entry::none();
  Entry threshold_ = Entry::none();
};

}  // namespace gridstride::detail
