// What the portable and the native Gram kernels share: the job, its units, and the merge of the splits.
#pragma once

#include <gridstride/ops/gram_problems.hpp>
#include <gridstride/plan/gram_plan.hpp>
#include <gridstride/thread/team.hpp>

namespace gridstride::detail {

template <class Problem>
struct GramJob {
  Problem problem;
  GramTiling tiling;
  double* partials;
};

/// One tile of the result over one split of the rows.
template <class T>
struct GramUnit {
  Index first_row;
  Index top;
  Index left;
  Matrix<const T> a;
  Matrix<const T> b;
  bool diagonal;  // The tile is symmetric itself.
  int rows;       // Of the product that the kernel computes, folding included.
  int columns;
  double* partial;
};

/// The tiles of one split are neighbours, so that they find its rows in the cache.
template <class T>
GRIDSTRIDE_FUNCTION GramUnit<T> gram_unit(const GramOperands<T>& operands, const GramTiling& tiling, double* partials,
                                          Index index) {
  const auto [split, tile] = divide(index, tiling.tiles);
  Quotient place{0, tile};
  if (operands.symmetric) {
    for (; place.rest >= tiling.column_tiles; place.rest += ++place.whole) place.rest -= tiling.column_tiles;
  } else {
    place = divide(tile, tiling.column_tiles);
  }
  const Index top = place.whole * tiling.panel;
  const Index left = place.rest * tiling.panel;
  const Index first = split * tiling.split_length;
  const Index length = gridstride::min(tiling.split_length, operands.a.rows - first);
  const int rows = clipped(top, tiling.panel, operands.a.columns);
  const int columns = clipped(left, tiling.panel, operands.b.columns);
  const int folded = (tiling.fold - 1) * tiling.stride;
  return {first,
          top,
          left,
          operands.a.block(first, top, length, rows),
          operands.b.block(first, left, length, columns),
          operands.symmetric && top == left,
          rows + folded,
          columns + folded,
          partials + split * tiling.partial_size + top * tiling.partial_pitch + left};
}

/// Adds each entry's partial results in a fixed order, scales, and mirrors. `scratch` holds a double for each thread.
template <Team T, class Element, class Out>
GRIDSTRIDE_FUNCTION void finish_gram(const T& team, const GramJob<GramProblem<Element, Out>>& job, double* scratch) {
  const auto& problem = job.problem;
  const GramTiling& tiling = job.tiling;
  const Matrix<Out>& out = problem.out;
  const Seat seat = seat_in(team, tiling.finish_lanes);
  for (Index first = team.block() * seat.lanes; first < out.rows * out.columns; first += team.blocks() * seat.lanes) {
    const auto [i, j] = divide(first + seat.lane, out.columns);
    const bool computed = i < out.rows && (i <= j || !problem.operands.symmetric);
    double sum = 0;
    for (int block = 0; computed && block < tiling.fold; ++block) {
      const Index shift = Index{block} * tiling.stride;
      const Line<const double> partials{job.partials + (i + shift) * tiling.partial_pitch + j + shift,
                                        tiling.partial_size};
      walk_packs<typename T::Walk, 1, T::Walk::scalar_batch, false>(
          0, static_cast<int>(tiling.splits), seat.group, seat.groups, [&](int, const auto& term) { sum += term[0]; },
          partials);
    }
    sum = problem.alpha * merge_groups(team, Sum{}, sum, seat, scratch);
    if (!computed || seat.group != 0) continue;
    const auto write = [&](Out& entry) {
      entry = static_cast<Out>(problem.beta == 0 ? sum : gridstride::fma(problem.beta, double{entry}, sum));
    };
    write(out(i, j));
    if (problem.operands.symmetric && i != j) write(out(j, i));
  }
}

}  // namespace gridstride::detail
