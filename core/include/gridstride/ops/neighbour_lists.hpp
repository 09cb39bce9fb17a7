// Neighbours, their order, and the lists that hold them.
#pragma once

#include <gridstride/base/math.hpp>
#include <gridstride/base/strided.hpp>
#include <gridstride/ops/gate.hpp>

namespace gridstride::detail {

template <class T>
struct Neighbour {
  T distance;
  Index index;

  GRIDSTRIDE_FUNCTION static Neighbour none() { return {not_a_number<T>, -1}; }

  /// By distance with NaN last, then by index with none last.
  GRIDSTRIDE_FUNCTION bool before(const Neighbour& other) const {
    const bool lower_index = static_cast<std::uint64_t>(index) < static_cast<std::uint64_t>(other.index);
    // No branches, which a GPU's warp would have to take both ways.
    const bool nearer = !(distance >= other.distance) & !is_nan(distance);
    const bool farther = !(other.distance >= distance) & !is_nan(other.distance);
    return nearer | (!farther & lower_index);
  }
};

/// A row of neighbours for each query. A place with none holds inf and -1. T and I may be const.
template <class T, class I = Index>
struct NeighbourLists {
  using Entry = Neighbour<std::remove_const_t<T>>;
  Matrix<T> distances;
  Matrix<I> indices;

  GRIDSTRIDE_FUNCTION Entry get(Index query, Index place) const {
    const Entry entry{distances(query, place), indices(query, place)};
    return entry.index < 0 ? Entry::none() : entry;
  }
  GRIDSTRIDE_FUNCTION void set(Index query, Index place, const Entry& entry, Index offset = 0) const {
    distances(query, place) = entry.index < 0 ? highest<T> : entry.distance;
    indices(query, place) = entry.index < 0 ? -1 : entry.index + offset;
  }
  GRIDSTRIDE_FUNCTION NeighbourLists<const T, const I> read_only() const {
    return {distances.read_only(), indices.read_only()};
  }
  NeighbourLists rows(Index first, Index count) const {
    return {distances.block(first, 0, count, distances.columns), indices.block(first, 0, count, indices.columns)};
  }
};

/// Where a search puts its answers, and which row of the base a query may not find.
template <class T>
struct Answers {
  NeighbourLists<T> lists;
  Index index_offset = 0;
  bool skips_self = false;
  Index self_shift = 0;  // Query q is row q + self_shift of the base.

  GRIDSTRIDE_FUNCTION int k() const { return static_cast<int>(lists.distances.columns); }
  GRIDSTRIDE_FUNCTION bool excludes(Index query, Index row) const { return skips_self && row == query + self_shift; }
  Answers rows(Index first, Index count) const {
    return {lists.rows(first, count), index_offset, skips_self, self_shift + first};
  }
};

/// The sink of the direct search: a heap of the k best for each query and group of column tiles, its worst on top.
template <class T>
struct NeighbourSink {
  Answers<T> answers = {};
  NeighbourLists<T> heaps = {};  // Queries x (groups k). For a large k, a CPU has reservoirs instead.
  bool answers_at_once = false;  // A tile spans the base and warps rank its rows, so there are no heaps.
};

}  // namespace gridstride::detail
