// All shortest paths within one small block, by one team (Floyd and Warshall's loop, with Kleene's star).
#pragma once

#include <gridstride/ops/usual_values.hpp>
#include <gridstride/thread/team.hpp>

namespace gridstride::detail {

inline constexpr int closure_size = 64;
inline constexpr int closure_micro = 4;
inline constexpr int closure_threads = (closure_size / closure_micro) * (closure_size / closure_micro);

/// Two of the pivot's row and column for a GPU; one, and the block, for a CPU.
template <class Walk>
inline constexpr int closure_scratch = (Walk::gpu ? 4 : closure_size + 2) * closure_size;

/// A negative cycle through the pivot can be taken any number of times.
template <class Element>
GRIDSTRIDE_FUNCTION Element best_laps(Element round_trip) {
  return round_trip < 0 ? lowest<Element> : 0;
}

/// A GPU thread keeps a square of entries in registers. Places past the edge have no path.
template <Team T, class Element>
GRIDSTRIDE_FUNCTION void close_in_registers(const T& team, const Matrix<Element>& block, Element* scratch) {
  constexpr int side = closure_micro;
  using Side = Pack<Element, side>;
  const auto size = static_cast<int>(block.rows);
  const int top = team.rank() / (closure_size / side) * side;
  const int left = team.rank() % (closure_size / side) * side;
  Side entries[side];
  const auto for_each_entry = [&](const auto& visit) {
    GRIDSTRIDE_UNROLL
    for (int at = 0; at < side * side; ++at) visit(at / side, at % side, entries[at / side][at % side]);
  };
  const auto inside = [&](int i, int j) { return top + i < size && left + j < size; };
  for_each_entry(
      [&](int i, int j, Element& entry) { entry = inside(i, j) ? block(top + i, left + j) : highest<Element>; });
  for (int first = 0; first < size; first += side) {
    GRIDSTRIDE_UNROLL
    for (int own = 0; own < side; ++own) {
      Element* row = scratch + own % 2 * 2 * closure_size;
      Element* column = row + closure_size;
      if (top == first) store(row + left, entries[own]);
      if (left == first)
        store(column + top, Side{{entries[0][own], entries[1][own], entries[2][own], entries[3][own]}});
      team.barrier();  // This pivot's row and column are out, and all have read those of the one before.
      const Element laps = best_laps(row[first + own]);
      const auto to_pivot = load<Side>(column + top);
      const auto from_pivot = load<Side>(row + left);
      for_each_entry(
          [&](int i, int j, Element& entry) { entry = relaxed_min(entry, (to_pivot[i] + laps) + from_pivot[j]); });
    }
  }
  for_each_entry([&](int i, int j, const Element& entry) {
    if (inside(i, j)) block(top + i, left + j) = entry;
  });
}

/// A CPU's threads take rows, padded to whole vectors.
template <Team T, class Element>
GRIDSTRIDE_FUNCTION void close_in_scratch(const T& team, const Matrix<Element>& block, Element* scratch) {
  using Line = Pack<Element, cache_line_bytes / sizeof(Element)>;
  const auto size = static_cast<int>(block.rows);
  const int width = round_up(size, Line::size);
  Element* to_pivot = scratch + closure_size * closure_size;
  Element* from_pivot = to_pivot + closure_size;
  const int first = team.rank();
  const int gap = team.size();
  for (int i = first; i < size; i += gap) {
    for (int j = 0; j < width; ++j) scratch[i * closure_size + j] = j < size ? block(i, j) : highest<Element>;
  }
  for (int pivot = 0; pivot < size; ++pivot) {
    team.barrier();  // The last pivot's updates are in.
    const Element laps = best_laps(scratch[pivot * closure_size + pivot]);
    for (int i = first; i < size; i += gap) to_pivot[i] = scratch[i * closure_size + pivot] + laps;
    for (int j = 0; first == 0 && j < width; j += Line::size)
      store(from_pivot + j, load<Line>(scratch + pivot * closure_size + j));
    team.barrier();  // The pivot's row and column are copied, so they may change.
    for (int j = 0; j < width; j += Line::size) {
      const auto onward = load<Line>(from_pivot + j);
      for (int i = first; i < size; i += gap) {
        auto entries = load<Line>(scratch + i * closure_size + j);
        GRIDSTRIDE_VECTOR_LOOP
        for (int c = 0; c < Line::size; ++c) entries[c] = relaxed_min(entries[c], to_pivot[i] + onward[c]);
        store(scratch + i * closure_size + j, entries);
      }
    }
  }
  for (int i = first; i < size; i += gap) {
    for (int j = 0; j < size; ++j) block(i, j) = scratch[i * closure_size + j];
  }
}

template <Team T, class Element>
GRIDSTRIDE_FUNCTION void close_block(const T& team, const Matrix<Element>& block, Element* scratch) {
  if constexpr (T::Walk::gpu) {
    close_in_registers(team, block, scratch);
  } else {
    close_in_scratch(team, block, scratch);
  }
}

template <class T>
struct ClosureJob {
  Matrix<T> problem;
};

}  // namespace gridstride::detail
