// One step of shortest paths on a GPU, in one launch. For a block K of pivots, to = min(from, from[:, K] D* from[K,
// :]), where D* holds all shortest paths among the pivots.
//
// Every block finds D* itself, which is sooner than waiting for another to, and carries a strip of rows of from[:, K]
// along. It then updates a chunk of those rows. A thread takes half of them in a column or two, and reads the pivots'
// rows as they lie.
#pragma once

#include <gridstride/base/exponentials.hpp>
#include <gridstride/thread/closure.hpp>

namespace gridstride::detail {

template <class T>
struct PivotStep {
  using Element = T;
  static constexpr int strip_pitch = closure_side + PivotSquare<T>::side;

  Matrix<const T> from;  // All the rows of a graph's distances, in some of its columns.
  Matrix<T> to;
  Index pivot_row;
  Index pivot_column;
  int pivots;
  PivotTiling tiling;

  GRIDSTRIDE_FUNCTION int scratch_size(bool /*gpu*/) const {
    return PivotSquare<T>::scratch_size + PivotSquare<T>::size * strip_pitch;
  }
};

/// Updates a pass of columns from `left` in the rows from `top`. `strip` has their paths to each pivot.
template <class Element>
GRIDSTRIDE_FUNCTION void update_pass(const PivotStep<Element>& step, int rank, Index top, Index left,
                                     const Element* strip) {
  constexpr int lanes = closure_threads / 2;
  constexpr int rows = closure_side / 2;
  constexpr int columns = pass_columns(sizeof(Element)) / lanes;
  constexpr int batch = 8;
  using Row = Pack<Element, columns>;
  const Matrix<const Element>& from = step.from;
  strip += rank / lanes * rows;
  top += rank / lanes * rows;
  left += rank % lanes;
  const int height = clipped(top, rows, from.rows);
  // Places past an edge repeat the last ones, and no path leads to a pivot that is missing.
  const char* places[columns];
  const auto start_at = [&](Index row) {
    GRIDSTRIDE_UNROLL
    for (int j = 0; j < columns; ++j)
      places[j] = reinterpret_cast<const char*>(&from(row, gridstride::min(left + j * lanes, from.columns - 1)));
  };
  const auto read = [&](bool more) {
    const Index gap = more ? from.row_stride * Index{sizeof(Element)} : 0;
    Row row;
    GRIDSTRIDE_UNROLL
    for (int j = 0; j < columns; ++j) {
      // Opaque, or the compiler would put off each load until the batch that uses it.
      row[j] = bits_as<Element>(opaque(*reinterpret_cast<const typename Format<Element>::Bits*>(places[j])));
      places[j] += gap;
    }
    return row;
  };

  Row best[rows];
  start_at(gridstride::min(top, from.rows - 1));
  GRIDSTRIDE_UNROLL
  for (int i = 0; i < rows; ++i) best[i] = read(i + 1 < height);
  Row coming[batch];
  start_at(step.pivot_row);
  GRIDSTRIDE_UNROLL
  for (int k = 0; k < batch; ++k) coming[k] = read(k + 1 < step.pivots);
  GRIDSTRIDE_ROLLED
  for (int first = 0; first < step.pivots; first += batch) {
    GRIDSTRIDE_UNROLL
    for (int k = 0; k < batch; ++k) {
      const auto to_pivot = load<Pack<Element, rows>>(strip + (first + k) * PivotStep<Element>::strip_pitch);
      GRIDSTRIDE_UNROLL
      for (int at = 0; at < rows * columns; ++at) {
        Element& entry = best[at / columns][at % columns];
        entry = relaxed_min(entry, to_pivot[at / columns] + coming[k][at % columns]);
      }
      coming[k] = read(first + batch + k + 1 < step.pivots);
    }
  }
  GRIDSTRIDE_UNROLL
  for (int at = 0; at < rows * columns; ++at) {
    const int i = at / columns;
    const int j = at % columns;
    if (i < height && left + j * lanes < from.columns) step.to(top + i, left + j * lanes) = best[i][j];
  }
}

template <Team T, class Element>
GRIDSTRIDE_FUNCTION void close_paths(const T& team, const PivotStep<Element>& step, Element* scratch) {
  using Square = PivotSquare<Element>;
  const Matrix<const Element>& from = step.from;
  Element* strip = scratch + Square::scratch_size;
  for_each_unit(team, step.tiling.units, [&](Index unit) {
    const Quotient place = divide(unit, step.tiling.chunks);
    const Index top = place.whole * closure_side;
    Square square(opaque(team.rank()), from.block(step.pivot_row, step.pivot_column, step.pivots, step.pivots),
                  from.block(top, step.pivot_column, from.rows - top, step.pivots));
    square.close(team, step.pivots, scratch);  // Its barriers also protect the last unit's strip.
    GRIDSTRIDE_UNROLL
    for (int j = 0; j < Square::side; ++j)
      strip[(square.left + j) * PivotStep<Element>::strip_pitch + square.strip_row] = square.strip[j];
    team.barrier();  // The strip is complete.
    const Index end = gridstride::min((place.rest + 1) * step.tiling.chunk, from.columns);
    for (Index left = place.rest * step.tiling.chunk; left < end; left += pass_columns(sizeof(Element)))
      update_pass(step, opaque(team.rank()), top, left, strip);
  });
}

}  // namespace gridstride::detail
