// How a CPU keeps many neighbours. A heap mispredicts a branch at every level, so candidates are only appended to a
// list. When that would overflow, vectors count their way to a bound that about k reach, and the others are dropped.
#pragma once

#include <gridstride/base/ordinal.hpp>
#include <gridstride/ops/neighbour_lists.hpp>
#include <gridstride/thread/passing.hpp>

namespace gridstride::detail {

/// Fewer neighbours are kept faster in a heap.
GRIDSTRIDE_FUNCTION bool keeps_reservoir(int k) { return k >= 6; }
GRIDSTRIDE_FUNCTION Index reservoir_size(int k) { return 2 * Index{k} + 8; }

/// The distances from a query to `count` successive rows of the base.
template <class T>
struct DistanceRun {
  const T* distances;
  Index first;
  int count;
};

/// Its first place holds a neighbour that at least k reach, or none. The others follow in any order, then free places.
template <class T>
class Reservoir {
 public:
  using Entry = Neighbour<T>;

  GRIDSTRIDE_FUNCTION Reservoir(T* distances, Index* indices, Index size)
      : distances_(distances), indices_(indices), size_(size) {}

  GRIDSTRIDE_FUNCTION void clear_from(Index first) const {
    for (Index place = first; place < size_; ++place) set(place, Entry::none());
  }

  /// Takes those of the run that may be among the k best, except row `excluded`.
  GRIDSTRIDE_FUNCTION void add(const DistanceRun<T>& run, int k, Index excluded) const {
    Entry bound = get(0);
    // Rows after the bound's lose a tie with it.
    const T limit = bound.index >= 0 && bound.index < run.first && bound.distance > lowest<T>
                        ? just_under(bound.distance)
                        : bound.distance;
    const Index passing = run.count - count_in(run, [&](T distance, Index) { return distance > limit; });
    if (passing == 0) return;
    Index filled = 1;
    for (Index place = 1; place < size_; ++place) filled += Index{indices_[place] >= 0};
    const bool overflows = filled + passing > size_;
    if (overflows) {
      // The excluded row may be among those counted.
      bound = bound_for(run, Index{k} + 1, Index{k} + 1 + k / 4);
      filled = drop_after(bound);
    }
    const T reach = overflows ? bound.distance : limit;
    const auto within = [&](int /*j*/, T distance) { return !(distance > reach); };
    for_each_passing<CpuWalk>(run.distances, run.count, within, [&](int j) {
      const Entry entry{run.distances[j], run.first + j};
      if (!bound.before(entry) && entry.index != excluded) set(filled++, entry);
    });
    if (!overflows) return;
    clear_from(filled);
    move_worst_to_front(filled);
  }

 private:
  GRIDSTRIDE_FUNCTION Entry get(Index place) const { return {distances_[place], indices_[place]}; }
  GRIDSTRIDE_FUNCTION void set(Index place, const Entry& entry) const {
    distances_[place] = entry.distance;
    indices_[place] = entry.index;
  }

  GRIDSTRIDE_FUNCTION static T just_under(T x) {
    return x == 0 ? -bits_as<T>(typename Format<T>::Bits{1}) : Ordinal<T>::value(Ordinal<T>::of(x) - 1);
  }

  template <class Test>
  GRIDSTRIDE_FUNCTION static Index count_in(const DistanceRun<T>& run, const Test& test) {
    typename Format<T>::Bits count = 0;  // As wide as a distance, so that they fill a vector alike.
    for (int j = 0; j < run.count; ++j) count += test(run.distances[j], run.first + j) ? 1 : 0;
    return static_cast<Index>(count);
  }

  /// Counts in both the run and the list.
  template <class Test>
  GRIDSTRIDE_FUNCTION Index count(const DistanceRun<T>& run, const Test& test) const {
    typename Format<T>::Bits count = 0;
    for (Index place = 0; place < size_; ++place) count += test(distances_[place], indices_[place]) ? 1 : 0;
    return static_cast<Index>(count) + count_in(run, test);
  }

  /// A key up to `high` that `least` to `most` reach, or else the first that more do. `reached` counts for `high`.
  template <class Key, class Reaching>
  GRIDSTRIDE_FUNCTION static Key bisect(Key low, Key high, Index& reached, Index least, Index most,
                                        const Reaching& reaching) {
    while (low < high && reached > most) {
      const Key middle = low + (high - low) / 2;
      const Index count = reaching(middle);
      low = count < least ? middle + 1 : low;
      high = count < least ? high : middle;
      reached = count < least ? reached : count;
    }
    return high;
  }

  /// A bound that `least` to `most` of the run and the list reach. Together they hold at least `least`.
  GRIDSTRIDE_FUNCTION Entry bound_for(const DistanceRun<T>& run, Index least, Index most) const {
    using Order = Ordinal<T>;
    const auto within = [&](typename Order::Bits ordinal) {
      const T limit = Order::value(ordinal);
      return count(run, [&](T distance, Index) { return distance <= limit; });
    };
    Index reached = within(Order::of(highest<T>));
    const bool needs_nan = reached < least;
    const T limit =
        needs_nan ? not_a_number<T>
                  : Order::value(bisect(Order::of(lowest<T>), Order::of(highest<T>), reached, least, most, within));
    if (!needs_nan && reached <= most) return {limit, highest<Index>};

    // Too many tie, so their indices decide.
    const Index nearer = needs_nan ? reached : count(run, [&](T distance, Index) { return distance < limit; });
    const auto up_to = [&](Index last) {
      return nearer + count(run, [&](T distance, Index index) {
               return ((distance == limit) | (needs_nan & is_nan(distance))) & (index >= 0) & (index <= last);
             });
    };
    Index last = run.first + run.count - 1;
    for (Index place = 0; place < size_; ++place) last = gridstride::max(last, indices_[place]);
    reached = up_to(last);
    return {limit, bisect(Index{0}, last, reached, least, most, up_to)};
  }

  /// Returns how many are left, at the front.
  GRIDSTRIDE_FUNCTION Index drop_after(const Entry& bound) const {
    Index kept = 0;
    for (Index place = 0; place < size_; ++place) {
      const Entry entry = get(place);
      set(kept, entry);
      // Only ties, NaN and free places take a branch.
      const bool ordered = entry.distance < bound.distance || entry.distance > bound.distance;
      kept += Index{ordered ? entry.distance < bound.distance : !bound.before(entry)};
    }
    return kept;
  }

  GRIDSTRIDE_FUNCTION void move_worst_to_front(Index filled) const {
    Index at = 0;
    Entry worst = get(0);
    for (Index place = 1; place < filled; ++place) {
      if (get(place).before(worst)) continue;
      at = place;
      worst = get(place);
    }
    set(at, get(0));
    set(0, worst);
  }

  T* distances_;
  Index* indices_;
  Index size_;
};

}  // namespace gridstride::detail
