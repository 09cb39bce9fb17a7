// The sinks of the neighbour search. A thread takes a row of the tile, and meets it again in every tile of its group.
#pragma once

#include <gridstride/base/ordinal.hpp>
#include <gridstride/ops/neighbour_problems.hpp>
#include <gridstride/thread/reservoir.hpp>
#include <gridstride/thread/sinks.hpp>
#include <gridstride/thread/warp_list.hpp>

namespace gridstride::detail {

/// Puts `entry` in place of the worst of a heap of k, and returns the new worst.
template <class T>
GRIDSTRIDE_FUNCTION Neighbour<T> replace_worst(const NeighbourLists<T>& heaps, Index query, Index first, int k,
                                               const Neighbour<T>& entry) {
  Neighbour<T> top = entry;
  int at = 0;
  for (int child = 1; child < k; child = 2 * at + 1) {
    Neighbour<T> worse = heaps.get(query, first + child);
    const Neighbour<T> sibling = heaps.get(query, first + gridstride::min(child + 1, k - 1));
    if (worse.before(sibling)) {
      worse = sibling;
      ++child;
    }
    if (!entry.before(worse)) break;
    heaps.set(query, first + at, worse);
    if (at == 0) top = worse;
    at = child;
  }
  heaps.set(query, first + at, entry);
  return top;
}

/// A distance that at least `k` of a row's reach: the k-th least of the minima of disjoint sets of them. A CPU's
/// vectors find it in the time of a few steps of a heap.
template <class Element>
GRIDSTRIDE_FUNCTION Element bound_of_row(int k, const Element* distances, int columns) {
  constexpr int sets = 32;
  if (columns < 2 * k) return highest<Element>;
  Element minima[sets];
  for (Element& least : minima) least = highest<Element>;
  for (int first = 0; first < columns; first += sets) {
    const int count = clipped(first, sets, columns);
    GRIDSTRIDE_VECTOR_LOOP
    for (int set = 0; set < count; ++set) minima[set] = relaxed_min(minima[set], distances[first + set]);
  }
  // Counted in the element type, so that counts fill a vector as the minima do.
  Element no_greater[sets] = {};
  for (const Element other : minima) {
    GRIDSTRIDE_VECTOR_LOOP
    for (int set = 0; set < sets; ++set) no_greater[set] += other <= minima[set] ? Element(1) : Element(0);
  }
  Element reached = highest<Element>;
  for (int set = 0; set < sets; ++set)
    reached = relaxed_min(reached, no_greater[set] >= Element(k) ? minima[set] : highest<Element>);
  return reached;
}

template <Team T, class Element, class Finish>
GRIDSTRIDE_FUNCTION void fill_reservoirs(const T& team, const NeighbourSink<Element>& sink, const Finish& finisher,
                                         const FinishedTile<Element>& tile) {
  const Answers<Element>& answers = sink.answers;
  const Index size = reservoir_size(answers.k());
  const auto columns = static_cast<int>(tile.totals.columns);
  for (int i = team.rank(); i < tile.totals.rows; i += team.size()) {
    const Index query = tile.top + i;
    const Reservoir reservoir(sink.heaps.distances.row(query, tile.group * size).data,
                              sink.heaps.indices.row(query, tile.group * size).data, size);
    if (tile.opens_group) reservoir.clear_from(0);
    Element* distances = tile.totals.row(i).data;
    finisher.finish_in_place(distances, columns);
    reservoir.add({distances, tile.left, columns}, answers.k(), answers.skips_self ? query + answers.self_shift : -1);
  }
}

/// A warp takes a row of a tile that spans the base.
template <Team T, class Element, class Finish>
GRIDSTRIDE_FUNCTION void answer_from_tile(const T& team, const Answers<Element>& answers, const Finish& finisher,
                                          const FinishedTile<Element>& tile) {
  const Seat seat = seat_in(team, T::warp);
  const auto columns = static_cast<int>(tile.totals.columns);
  GRIDSTRIDE_ROLLED
  for (int i = seat.group; i < tile.totals.rows; i += seat.groups) {
    WarpList<T::warp, Neighbour<Element>> best(answers.k(), seat.lane);
    GRIDSTRIDE_ROLLED
    for (int j = seat.lane; j - seat.lane < columns; j += T::warp) {
      const bool real = j < columns && !answers.excludes(tile.top + i, j);
      best.offer(real ? Neighbour<Element>{finisher(tile.totals(i, j)), j} : Neighbour<Element>::none());
    }
    if (seat.lane < answers.k()) answers.lists.set(tile.top + i, seat.lane, best.own(), answers.index_offset);
  }
}

/// The greatest distance at which a row from `left` on could come before `worst`. Counts and other discrete distances
/// tie with it all the time.
template <class Element>
GRIDSTRIDE_FUNCTION Element limit_to_beat(const Neighbour<Element>& worst, Index left) {
  const bool loses_ties = worst.index < left && worst.distance > lowest<Element>;
  // Below the number of the zeros comes one that reads back as -0.
  const auto step = worst.distance == 0 ? 2U : 1U;
  return loses_ties ? Ordinal<Element>::value(Ordinal<Element>::of(worst.distance) - step)
                    : relaxed_min(highest<Element>, worst.distance);
}

template <Team T, class Element, class Finish>
GRIDSTRIDE_FUNCTION void fold_tile(const T& team, const NeighbourSink<Element>& sink, const Finish& finisher,
                                   const FinishedTile<Element>& tile) {
  const int k = sink.answers.k();
  if constexpr (!T::Walk::gpu) {
    if (keeps_reservoir(k)) return fill_reservoirs(team, sink, finisher, tile);
  } else if constexpr (T::warp > 1) {
    if (sink.answers_at_once) return answer_from_tile(team, sink.answers, finisher, tile);
  }
  const Index first = tile.group * k;
  for (int i = team.rank(); i < tile.totals.rows; i += team.size()) {
    const Index query = tile.top + i;
    for (int place = 0; tile.opens_group && place < k; ++place)
      sink.heaps.set(query, first + place, Neighbour<Element>::none());
    Neighbour<Element> worst = sink.heaps.get(query, first);
    Element* totals = tile.totals.row(i).data;
    const auto columns = static_cast<int>(tile.totals.columns);
    // A CPU finishes the row once, so that its bound and its entries cannot be rounded differently.
    if constexpr (!T::Walk::gpu) finisher.finish_in_place(totals, columns);
    const auto distance_of = [&](Element total) { return T::Walk::gpu ? finisher(total) : total; };
    // A row that keeps improving, as a first or a sorted one does, is bounded by its own best on a CPU.
    Element limit = limit_to_beat(worst, tile.left);
    [[maybe_unused]] int patience = tile.opens_group ? 0 : 4;
    const auto passes = [&](int /*j*/, Element total) {
      return T::Walk::gpu ? !(finisher.rough(total) > finisher.rough_limit(limit)) : !(total > limit);
    };
    for_each_passing<typename T::Walk>(totals, columns, passes, [&](int j) {
      if constexpr (!T::Walk::gpu) {
        if (patience-- == 0)
          limit = relaxed_min(limit, bound_of_row(k + int{sink.answers.skips_self}, totals, columns));
      }
      const Neighbour<Element> entry{distance_of(totals[j]), tile.left + j};
      if (entry.distance > limit || !entry.before(worst) || sink.answers.excludes(query, entry.index)) return;
      worst = replace_worst(sink.heaps, query, first, k, entry);
      limit = relaxed_min(limit, worst.distance);
    });
  }
}

/// Claims `count` places in a query's list of candidates. If they do not fit, the direct search takes the query.
GRIDSTRIDE_FUNCTION int* claim_candidates(const Candidates& candidates, Index query, int* counter, int count) {
  const int place = take_number(counter, count);
  if (place + count <= candidates.capacity) return candidates.rows + query * candidates.capacity + place;
  candidates.overflow.mark(query);
  return nullptr;
}

template <Team T>
GRIDSTRIDE_FUNCTION void consume(const T& team, const PairsProblem<Dot, float, FilterSink>& problem,
                                 const FinishedTile<float>& tile) {
  const FilterSink& sink = problem.sink;
  const auto columns = static_cast<int>(tile.totals.columns);
  const float* norms = sink.base_norms + tile.left;
  if (sink.minima.data != nullptr) {
    constexpr int sets = FilterSink::sets_per_group;
    const Seat seat = seat_in(team, T::Walk::gpu ? 32 : 1);
    const int step = T::Walk::gpu ? 32 : 1;
    for (int i = seat.group; i < tile.totals.rows; i += seat.groups) {
      float* minima = sink.minima.row(tile.top + i, tile.group * sets).data;
      const float* products = tile.totals.row(i).data;
      for (int set = seat.lane; tile.opens_group && set < sets; set += step) minima[set] = highest<float>;
      for (int first = 0; first < columns; first += sets) {
        const int count = clipped(first, sets, columns);
        for (int set = seat.lane; set < count; set += step)
          minima[set] = relaxed_min(minima[set], norms[first + set] - 2 * products[first + set]);
      }
    }
    return;
  }
  for (int i = team.rank(); i < tile.totals.rows; i += team.size()) {
    const Index query = tile.top + i;
    float limit = sink.candidates.limits[query];
    for_each_passing<typename T::Walk>(
        tile.totals.row(i).data, columns, [&](int j, float product) { return norms[j] - 2 * product <= limit; },
        [&](int j) {
          if (is_nan(limit)) return;
          if (int* place = claim_candidates(sink.candidates, query, sink.candidates.counts + query, 1)) {
            *place = static_cast<int>(tile.left + j);
          } else {
            limit = not_a_number<float>;
          }
        });
  }
}

}  // namespace gridstride::detail
