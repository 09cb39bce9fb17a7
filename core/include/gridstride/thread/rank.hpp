// Selects and sorts a query's k best candidates. A team streams them past a threshold into a buffer, and whenever that
// fills, sorts it, keeps the best k and tightens the threshold. The order is total, so arrival order changes nothing.
// A GPU's block first tries a bound that leaves it one short sort.
#pragma once

#include <gridstride/ops/neighbour_problems.hpp>
#include <gridstride/thread/rank_bound.hpp>
#include <gridstride/thread/warp_list.hpp>

namespace gridstride::detail {

inline constexpr int max_rank_threads = 256;

template <class Problem>
struct RankJob {
  using Entry = Neighbour<typename decltype(Problem::source)::Element>;
  Problem problem;
  int buffer_size;  // A power of two, at least k plus a team. Zero if a thread or a warp takes a query.
  int lanes;        // Which of these two.
  Entry* buffers;   // One for each block, if they are too large for scratch.

  /// The first entry of scratch holds the counter and the bound.
  GRIDSTRIDE_FUNCTION int scratch_entries() const { return 1 + (buffers == nullptr ? buffer_size : 0); }
};

template <class Entry>
GRIDSTRIDE_FUNCTION void sort_by_insertion(Entry* entries, int count) {
  for (int next = 1; next < count; ++next) {
    const Entry entry = entries[next];
    int at = next;
    for (; at > 0 && entry.before(entries[at - 1]); --at) entries[at] = entries[at - 1];
    entries[at] = entry;
  }
}

inline constexpr int most_sorted_by_counting = 1024;

/// An entry's place is the number of nearer ones, which a CPU's vectors count sooner than it could branch its way
/// there.
template <class T>
GRIDSTRIDE_FUNCTION void sort_by_counting(Neighbour<T>* entries, int count) {
  constexpr int width = 2 * cache_line_bytes / sizeof(T);
  Neighbour<T> unsorted[most_sorted_by_counting];
  alignas(cache_line_bytes) T keys[most_sorted_by_counting];
  short tied[most_sorted_by_counting];
  for (int at = 0; at < count; ++at) {
    unsorted[at] = entries[at];
    keys[at] = relaxed_min(highest<T>, entries[at].distance);
    tied[at] = 0;
  }
  for (int at = count; at % width != 0; ++at) keys[at] = 0;
  for (int first = 0; first < count; first += width) {
    Pack<typename Format<T>::Bits, width> nearer{};
    for (int other = 0; other < count; ++other) {
      GRIDSTRIDE_VECTOR_LOOP
      for (int i = 0; i < width; ++i) nearer[i] += keys[other] < keys[first + i] ? 1 : 0;
    }
    for (int i = 0; i < clipped(first, width, count); ++i) entries[nearer[i] + tied[nearer[i]]++] = unsorted[first + i];
  }
  sort_by_insertion(entries, count);  // Only ties are still out of order.
}

/// Batcher's bitonic network on the first `count` entries; it may use those up to the next power of two.
template <Team T, class Entry>
GRIDSTRIDE_FUNCTION void sort_entries(const T& team, Entry* entries, int count) {
  if constexpr (!T::Walk::gpu) {
    if (team.size() == 1 && count <= 6) return sort_by_insertion(entries, count);
    if (team.size() == 1 && count <= most_sorted_by_counting) return sort_by_counting(entries, count);
  }
  int size = 1;
  while (size < count) size *= 2;
  for (int at = count + team.rank(); at < size; at += team.size()) entries[at] = Entry::none();
  for (int run = 2; run <= size; run *= 2) {
    for (int gap = run / 2; gap > 0; gap /= 2) {
      team.barrier();  // The last round of exchanges is complete.
      for (int pair = team.rank(); pair < size / 2; pair += team.size()) {
        const int low = 2 * pair - (pair & (gap - 1));
        const Entry x = entries[low];
        const Entry y = entries[low + gap];
        if (y.before(x) == ((low & run) == 0)) {
          entries[low] = y;
          entries[low + gap] = x;
        }
      }
    }
  }
  team.barrier();  // They are sorted.
}

template <Team T, class Job>
GRIDSTRIDE_FUNCTION void rank_by_team(const T& team, const Job& job, Index query, typename Job::Entry* scratch) {
  using Entry = typename Job::Entry;
  const auto& problem = job.problem;
  const Index count = problem.source.count(query);
  if (count < 0) return;
  const auto k = static_cast<int>(problem.out.distances.columns);
  int* filled = reinterpret_cast<int*>(scratch);
  Entry* buffer = job.buffers == nullptr ? scratch + 1 : job.buffers + team.block() * job.buffer_size;
  Entry threshold = Entry::none();
  int kept = 0;
  Index first = 0;
  // A source without a batch computes its distances, which it should not do twice.
  if constexpr (T::warp > 1 && decltype(problem.source)::batch > 1) {
    if (count > job.buffer_size && count <= most_bounded) {
      const int found = collect_within_bound(team, problem.source, query, static_cast<int>(count), k, buffer,
                                             job.buffer_size, filled);
      if (found <= job.buffer_size) {
        sort_entries(team, buffer, found);
        kept = found;
        first = count;
      }
    }
  }
  if (team.rank() == 0) *filled = 0;
  while (first < count) {
    // As many candidates as could not overflow the buffer, in whole rounds of the team.
    const int batch = clipped(first, (job.buffer_size - kept) / team.size() * team.size(), count);
    team.barrier();  // The counter is set, and all have read it.
    for (int at = team.rank(); at < batch; at += team.size()) {
      const Entry entry = problem.source.get(query, first + at);
      if (entry.before(threshold)) buffer[take_number(team, filled)] = entry;
    }
    team.barrier();  // The batch is in.
    kept = *filled;
    first += batch;
    if (first == count || 2 * kept > job.buffer_size + k || kept + team.size() > job.buffer_size) {
      sort_entries(team, buffer, kept);
      kept = gridstride::min(kept, k);
      if (kept == k) threshold = buffer[k - 1];
      if (team.rank() == 0) *filled = kept;
    }
  }
  for (int place = team.rank(); place < k; place += team.size()) {
    problem.out.set(query, place, place < kept ? buffer[place] : Entry::none(), problem.index_offset);
  }
  team.barrier();  // The buffer is free.
}

template <int Warp, class Job>
GRIDSTRIDE_FUNCTION void rank_by_warp(const Job& job, Index query, int lane) {
  constexpr int batch = decltype(job.problem.source)::batch;
  const auto& problem = job.problem;
  const Index count = problem.source.count(query);
  if (count < 0) return;
  const auto k = static_cast<int>(problem.out.distances.columns);
  WarpList<Warp, typename Job::Entry> best(k, lane);
  for (Index first = 0; first < count; first += batch * Warp)
    visit_batch(problem.source, query, first + lane, Warp, count, [&](const auto& entry) { best.offer(entry); });
  if (lane < k) problem.out.set(query, lane, best.own(), problem.index_offset);
}

template <Team T, class Job>
GRIDSTRIDE_FUNCTION void rank_queries(const T& team, const Job& job, typename Job::Entry* scratch) {
  const auto& problem = job.problem;
  const Index queries = problem.out.distances.rows;
  if (job.buffer_size > 0) {
    return for_each_unit(team, queries, [&](Index query) { rank_by_team(team, job, query, scratch); });
  }
  const Seat seat = seat_in(team, job.lanes);
  for_each_unit(team, ceil_div(queries, seat.groups), [&](Index unit) {
    const Index query = unit * seat.groups + seat.group;
    if (query >= queries) return;
    if constexpr (T::warp > 1) {
      if (seat.lanes > 1) return rank_by_warp<T::warp>(job, query, seat.lane);
    }
    const Index count = problem.source.count(query);
    auto best = Job::Entry::none();
    for (Index place = 0; place < count; ++place) {
      const auto entry = problem.source.get(query, place);
      if (entry.before(best)) best = entry;
    }
    if (count >= 0) problem.out.set(query, 0, best, problem.index_offset);
  });
}

}  // namespace gridstride::detail
