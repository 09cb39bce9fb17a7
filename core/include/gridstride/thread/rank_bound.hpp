// A bound on a query's k-th best distance, from one pass over its candidates, for a GPU's block.
//
// The candidates are dealt into sets, and k of them reach the k-th least of the sets' minima. With at least 2k sets,
// about 1.4k reach it at most, unless there are ties.
#pragma once

#include <gridstride/base/ordinal.hpp>
#include <gridstride/thread/team.hpp>

namespace gridstride::detail {

/// Places are counted in ints.
inline constexpr Index most_bounded = Index{1} << 28;

/// The k-th least of the keys, a bit at a time. A whole warp calls it, with a multiple of its size.
template <int Warp>
GRIDSTRIDE_FUNCTION std::uint32_t kth_least(const std::uint32_t* keys, int count, int k, int lane) {
  std::uint32_t bound = ~0U;
  for (std::uint32_t bit = 1U << 31; bit != 0; bit >>= 1) {
    int within = 0;
    for (int at = lane; at < count; at += Warp) within += int{keys[at] <= bound - bit};
    within = sum_of_lanes(within);
    if (within >= k) bound -= bit;
    if (within == k) break;
  }
  return bound;
}

/// Calls visit(entry) for one batch of the candidates first, first + gap, ..., whose loads are in flight together.
template <class Source, std::integral Place, class Visit>
GRIDSTRIDE_FUNCTION void visit_batch(const Source& source, Index query, Place first, int gap, Place count,
                                     const Visit& visit) {
  using Entry = Neighbour<typename Source::Element>;
  Entry entries[Source::batch];
  // Places past the end read the last, so that what depends on the query alone is worked out once.
  GRIDSTRIDE_UNROLL
  for (int i = 0; i < Source::batch; ++i) entries[i] = source.get(query, gridstride::min(first + i * gap, count - 1));
  GRIDSTRIDE_UNROLL
  for (int i = 0; i < Source::batch; ++i) visit(first + i * gap < count ? entries[i] : Entry::none());
}

template <class Source, class Visit>
GRIDSTRIDE_FUNCTION void for_each_candidate(const Source& source, Index query, int first, int gap, int count,
                                            const Visit& visit) {
  for (; first < count; first += Source::batch * gap) visit_batch(source, query, first, gap, count, visit);
}

/// Puts the candidates within the bound in `buffer`, and returns how many there are. That may be more than its
/// `capacity`, which is at least 2k and the team's size. `words` are two of scratch. The whole team calls it.
template <Team T, class Source, class Entry>
GRIDSTRIDE_FUNCTION int collect_within_bound(const T& team, const Source& source, Index query, int count, int k,
                                             Entry* buffer, int capacity, int* words) {
  const int sets = 4 * k <= team.size() ? team.size() : capacity;
  auto* minima = reinterpret_cast<std::uint32_t*>(buffer);
  for (int set = team.rank(); set < sets; set += team.size()) {
    std::uint32_t least = ~0U;
    for_each_candidate(source, query, set, sets, count,
                       [&](const Entry& entry) { least = gridstride::min(least, coarse_key(entry.distance)); });
    minima[set] = least;
  }
  team.barrier();  // The minima are in.
  if (team.rank() < T::warp) {
    const std::uint32_t bound = kth_least<T::warp>(minima, sets, k, team.rank());
    if (team.rank() == 0) {
      words[0] = 0;
      words[1] = static_cast<int>(bound);
    }
  }
  team.barrier();  // The bound is known, and the minima are done with.
  const auto bound = static_cast<std::uint32_t>(words[1]);
  for_each_candidate(source, query, team.rank(), team.size(), count, [&](const Entry& entry) {
    if (entry.index < 0 || coarse_key(entry.distance) > bound) return;
    if (const int place = take_number(words); place < capacity) buffer[place] = entry;
  });
  team.barrier();  // They are collected.
  const int found = words[0];
  team.barrier();  // All have read the counter.
  return found;
}

}  // namespace gridstride::detail
