// All shortest paths within one small block of pivots, by one team (Floyd and Warshall's loop, with Kleene's star).
//
// On a GPU each of many teams closes the same block, and carries a strip of the pivots' rows along. That gives both
// panels of the step's product in one launch.
#pragma once

#include <gridstride/ops/usual_values.hpp>
#include <gridstride/thread/team.hpp>

namespace gridstride::detail {

inline constexpr int closure_size = 64;
inline constexpr int closure_micro = 4;
inline constexpr int closure_threads = (closure_size / closure_micro) * (closure_size / closure_micro);

inline constexpr int closure_strip = closure_size / closure_micro;

/// Two of the pivot's row, column and strip for a GPU; one row and column, and the block, for a CPU.
template <class Walk>
inline constexpr int closure_scratch = (Walk::gpu ? 5 : closure_size + 2) * closure_size;

enum class ClosureTask {
  graph,   // The block is a whole graph, and starts from the weights.
  block,   // It is closed in place.
  panels,  // It stays as it is, and a GPU fills the panels.
};

/// `rows` are the pivots' rows after them, and `columns` their columns before.
template <class T>
struct PivotPanels {
  Matrix<const T> old_rows;
  Matrix<const T> old_columns;
  Matrix<T> rows;
  Matrix<T> columns;
};

template <class T>
struct Closure {
  ClosureTask task;
  Matrix<T> block;
  Matrix<const T> weights = {};
  PivotPanels<T> panels = {};
};

template <class T>
struct ClosureJob {
  Closure<T> problem;
};

template <class Element>
GRIDSTRIDE_FUNCTION Element first_distance(Element weight, bool loop) {
  return relaxed_min(loop ? Element(0) : highest<Element>, weight);
}

/// A negative cycle through the pivot can be taken any number of times.
template <class Element>
GRIDSTRIDE_FUNCTION Element best_laps(Element round_trip) {
  return round_trip < 0 ? lowest<Element> : 0;
}

/// A GPU thread keeps a square of entries in registers, and the same rows of one column of the strip. Places past the
/// edge have no path.
template <Team T, class Element>
GRIDSTRIDE_FUNCTION void close_in_registers(const T& team, const Closure<Element>& closure, Element* scratch) {
  constexpr int side = closure_micro;
  using Side = Pack<Element, side>;
  const Matrix<Element>& block = closure.block;
  const PivotPanels<Element>& panels = closure.panels;
  const auto size = static_cast<int>(block.rows);
  const int top = team.rank() / closure_strip * side;
  const int lane = team.rank() % closure_strip;
  const int left = lane * side;
  const Index vertex = team.block() * closure_strip + lane;
  Side entries[side];
  Side strip;
  const auto for_each_entry = [&](const auto& visit) {
    GRIDSTRIDE_UNROLL
    for (int at = 0; at < side * side; ++at) visit(at / side, at % side, entries[at / side][at % side]);
  };
  const auto inside = [&](int i, int j) { return top + i < size && left + j < size; };
  const auto in_strip = [&](int i) { return top + i < size && vertex < panels.rows.columns; };
  for_each_entry(
      [&](int i, int j, Element& entry) { entry = inside(i, j) ? block(top + i, left + j) : highest<Element>; });
  GRIDSTRIDE_UNROLL
  for (int i = 0; i < side; ++i) {
    strip[i] = in_strip(i) ? panels.old_rows(top + i, vertex) : highest<Element>;
    if (in_strip(i)) panels.columns(vertex, top + i) = panels.old_columns(vertex, top + i);
  }
  for (int first = 0; first < size; first += side) {
    GRIDSTRIDE_UNROLL
    for (int own = 0; own < side; ++own) {
      Element* row = scratch + own % 2 * (2 * closure_size + closure_strip);
      Element* column = row + closure_size;
      Element* onward = column + closure_size;
      if (top == first) {
        store(row + left, entries[own]);
        onward[lane] = strip[own];
      }
      if (left == first)
        store(column + top, Side{{entries[0][own], entries[1][own], entries[2][own], entries[3][own]}});
      team.barrier();  // This pivot's row and column are out, and all have read those of the one before.
      const Element laps = best_laps(row[first + own]);
      const auto to_pivot = load<Side>(column + top);
      const auto from_pivot = load<Side>(row + left);
      for_each_entry(
          [&](int i, int j, Element& entry) { entry = relaxed_min(entry, (to_pivot[i] + laps) + from_pivot[j]); });
      GRIDSTRIDE_UNROLL
      for (int i = 0; i < side; ++i) strip[i] = relaxed_min(strip[i], (to_pivot[i] + laps) + onward[lane]);
    }
  }
  GRIDSTRIDE_UNROLL
  for (int i = 0; i < side; ++i) {
    if (in_strip(i)) panels.rows(top + i, vertex) = strip[i];
  }
  for_each_entry([&](int i, int j, const Element& entry) {
    if (closure.task != ClosureTask::panels && inside(i, j)) block(top + i, left + j) = entry;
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

/// Returns false if a weight is NaN, and then so is every distance. The whole team calls it.
template <Team T, class Element>
GRIDSTRIDE_FUNCTION bool start_from_weights(const T& team, const Closure<Element>& closure, int* nan_count) {
  const auto size = static_cast<int>(closure.block.rows);
  const auto for_each_entry = [&](const auto& visit) {
    const Seat seat = seat_in(team, team.size() % closure_strip == 0 ? closure_strip : 1);
    for (int i = seat.group; i < size; i += seat.groups) {
      for (int j = seat.lane; j < size; j += seat.lanes) visit(i, j);
    }
  };
  if (team.rank() == 0) *nan_count = 0;
  team.barrier();  // The count is set.
  bool spoiled = false;
  for_each_entry([&](int i, int j) {
    const Element weight = closure.weights(i, j);
    spoiled |= is_nan(weight);
    closure.block(i, j) = first_distance(weight, i == j);
  });
  if (spoiled) take_number(nan_count);
  team.barrier();  // The block and the count are complete.
  spoiled = *nan_count > 0;
  team.barrier();  // All have read the count.
  if (spoiled) for_each_entry([&](int i, int j) { closure.block(i, j) = not_a_number<Element>; });
  return !spoiled;
}

template <Team T, class Element>
GRIDSTRIDE_FUNCTION void close_block(const T& team, const Closure<Element>& closure, Element* scratch) {
  if (closure.task == ClosureTask::graph && !start_from_weights(team, closure, reinterpret_cast<int*>(scratch))) return;
  if constexpr (T::Walk::gpu) {
    close_in_registers(team, closure, scratch);
  } else {
    close_in_scratch(team, closure.block, scratch);
  }
}

}  // namespace gridstride::detail
