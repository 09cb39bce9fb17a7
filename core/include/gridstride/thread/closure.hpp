// All shortest paths within one small block of pivots, by one team (Floyd and Warshall's loop, with Kleene's star).
#pragma once

#include <gridstride/ops/usual_values.hpp>
#include <gridstride/plan/paths_plan.hpp>
#include <gridstride/thread/team.hpp>

namespace gridstride::detail {

template <class Element>
GRIDSTRIDE_FUNCTION Element first_distance(Element weight, bool loop) {
  return relaxed_min(loop ? Element(0) : highest<Element>, weight);
}

/// A negative cycle through the pivot can be taken any number of times.
template <class Element>
GRIDSTRIDE_FUNCTION Element best_laps(Element round_trip) {
  return round_trip < 0 ? lowest<Element> : 0;
}

/// A GPU thread's square of a block of pivots, and the same columns of one row of a strip: the paths from some other
/// vertices to the pivots. Places past the edges have no path.
template <class Element>
struct PivotSquare {
  static constexpr int size = closure_size(true, sizeof(Element));
  static constexpr int side = size / closure_side;
  static constexpr int scratch_size = 2 * (2 * size + closure_side);  // Twice the pivot's row and its two columns.
  using Side = Pack<Element, side>;

  int strip_row;
  int top;
  int left;
  Side entries[side];
  Side strip;

  GRIDSTRIDE_FUNCTION PivotSquare(int rank, const Matrix<const Element>& block, const Matrix<const Element>& paths)
      : strip_row(rank / closure_side), top(strip_row * side), left(rank % closure_side * side) {
    const auto read = [&](const Matrix<const Element>& from, int row, Side& to) {
      GRIDSTRIDE_UNROLL
      for (int j = 0; j < side; ++j)
        to[j] = row < from.rows && left + j < from.columns ? from(row, left + j) : highest<Element>;
    };
    GRIDSTRIDE_UNROLL
    for (int i = 0; i < side; ++i) read(block, top + i, entries[i]);
    read(paths, strip_row, strip);
  }

  /// Lets all these paths pass through the first `count` pivots. The whole team calls it.
  template <Team T>
  GRIDSTRIDE_FUNCTION void close(const T& team, int count, Element* scratch) {
    for (int first = 0; first < count; first += side) {
      GRIDSTRIDE_UNROLL
      for (int own = 0; own < side; ++own) {
        Element* row = scratch + own % 2 * (scratch_size / 2);
        Element* column = row + size;
        Element* strip_column = column + size;
        if (top == first) store(row + left, entries[own]);
        if (left == first) {
          Side to_pivot;
          GRIDSTRIDE_UNROLL
          for (int i = 0; i < side; ++i) to_pivot[i] = entries[i][own];
          store(column + top, to_pivot);
          strip_column[strip_row] = strip[own];
        }
        team.barrier();  // This pivot's row and column are out, and all have read those of the one before.
        const Element laps = best_laps(row[first + own]);
        const auto to_pivot = load<Side>(column + top);
        const auto from_pivot = load<Side>(row + left);
        const auto pass_through = [&](Element before, Side& paths) {
          GRIDSTRIDE_UNROLL
          for (int j = 0; j < side; ++j) paths[j] = relaxed_min(paths[j], (before + laps) + from_pivot[j]);
        };
        GRIDSTRIDE_UNROLL
        for (int i = 0; i < side; ++i) pass_through(to_pivot[i], entries[i]);
        pass_through(strip_column[strip_row], strip);
      }
    }
  }
};

template <Team T, class Element>
GRIDSTRIDE_FUNCTION void close_in_registers(const T& team, const Matrix<Element>& block, Element* scratch) {
  using Square = PivotSquare<Element>;
  Square square(team.rank(), block.read_only(), {});
  square.close(team, static_cast<int>(block.rows), scratch);
  GRIDSTRIDE_UNROLL
  for (int at = 0; at < Square::side * Square::side; ++at) {
    const int i = at / Square::side;
    const int j = at % Square::side;
    if (square.top + i < block.rows && square.left + j < block.rows)
      block(square.top + i, square.left + j) = square.entries[i][j];
  }
}

/// A CPU takes several pivots in each pass over a row. These are their rows, closed among themselves.
template <class Element>
struct PivotRows {
  static constexpr int count = 8;
  using Line = Pack<Element, cache_line_bytes / sizeof(Element)>;

  Element* rows;
  int width;
  int first;

  GRIDSTRIDE_FUNCTION void take_from(const Element* block) const {
    for (int at = 0; at < count * width; at += Line::size) store(rows + at, load<Line>(block + first * width + at));
    for (int pivot = 0; pivot < count; ++pivot) {
      const Element* onward = rows + pivot * width;
      const Element laps = best_laps(onward[first + pivot]);
      for (Element* paths = rows; paths < rows + count * width; paths += width)
        shorten(paths, Pack<Element, 1>{{paths[first + pivot] + laps}}, onward);
    }
  }

  GRIDSTRIDE_FUNCTION void pass_through(Element* paths) const {
    shorten(paths, load<Pack<Element, count>>(paths + first), rows);
  }

 private:
  template <int Count>
  GRIDSTRIDE_FUNCTION void shorten(Element* paths, Pack<Element, Count> to_pivots, const Element* onward) const {
    for (int j = 0; j < width; j += Line::size) {
      auto entries = load<Line>(paths + j);
      GRIDSTRIDE_UNROLL
      for (int p = 0; p < Count; ++p) {
        const auto rest = load<Line>(onward + p * width + j);
        GRIDSTRIDE_VECTOR_LOOP
        for (int c = 0; c < Line::size; ++c) entries[c] = relaxed_min(entries[c], to_pivots[p] + rest[c]);
      }
      store(paths + j, entries);
    }
  }
};

/// A CPU's threads take rows. The block is padded to whole vectors with vertices that have no edges.
template <Team T, class Element>
GRIDSTRIDE_FUNCTION void close_in_scratch(const T& team, Matrix<Element> block, Element* scratch) {
  using Pivots = PivotRows<Element>;
  const auto size = static_cast<int>(block.rows);
  const int width = round_up(size, Pivots::Line::size);
  for (int i = team.rank(); i < round_up(size, Pivots::count); i += team.size()) {
    const int present = i < size ? size : 0;
    for (int j = 0; j < present; ++j) scratch[i * width + j] = block(i, j);
    for (int j = present; j < width; ++j) scratch[i * width + j] = highest<Element>;
  }
  for (int first = 0; first < size; first += Pivots::count) {
    const Pivots pivots{scratch + width * width, width, first};
    team.barrier();  // The last pivots' updates are in.
    if (team.rank() == 0) pivots.take_from(scratch);
    team.barrier();  // The pivots' rows are copied, so they may change.
    for (int i = team.rank(); i < size; i += team.size()) pivots.pass_through(scratch + i * width);
  }
  for (int i = team.rank(); i < size; i += team.size()) {
    for (int j = 0; j < size; ++j) block(i, j) = scratch[i * width + j];
  }
}

template <class T>
struct Closure {
  using Element = T;
  Matrix<T> block;
  Matrix<const T> weights = {};  // If there, the block is a whole graph and starts from them.

  GRIDSTRIDE_FUNCTION int scratch_size(bool gpu) const {
    const int width = round_up(static_cast<int>(block.rows), PivotRows<T>::Line::size);
    return gpu ? PivotSquare<T>::scratch_size : (width + PivotRows<T>::count) * width;
  }
};

/// `Task` is a Closure or a PivotStep.
template <class Task>
struct ClosureJob {
  Task problem;
};

/// Returns false if a weight is NaN, and then so is every distance. The whole team calls it.
template <Team T, class Element>
GRIDSTRIDE_FUNCTION bool start_from_weights(const T& team, const Closure<Element>& closure, int* nan_count) {
  const auto size = static_cast<int>(closure.block.rows);
  const auto for_each_entry = [&](const auto& visit) {
    const Seat seat = seat_in(team, team.size() % closure_side == 0 ? closure_side : 1);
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
GRIDSTRIDE_FUNCTION void close_paths(const T& team, const Closure<Element>& closure, Element* scratch) {
  if (closure.weights.data != nullptr && !start_from_weights(team, closure, reinterpret_cast<int*>(scratch))) return;
  if constexpr (T::Walk::gpu) {
    close_in_registers(team, closure.block, scratch);
  } else {
    close_in_scratch(team, closure.block, scratch);
  }
}

}  // namespace gridstride::detail
