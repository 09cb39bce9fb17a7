// Sinks: what becomes of a finished tile. Each is an overload of
//   consume(team, problem, totals, top, left)
// which the whole team calls with the tile's unfinished states in `totals`.
#pragma once

#include <gridstride/ops/pairs_problems.hpp>
#include <gridstride/ops/stream_problems.hpp>
#include <gridstride/thread/block_moves.hpp>

namespace gridstride::detail {

/// Whether a CPU should write the tiles of this result past its caches: it is large, and tiles cover whole lines.
template <class Walk, class T>
GRIDSTRIDE_FUNCTION bool should_bypass(const Matrix<T>& out) {
  return !Walk::gpu && out.column_stride == 1 && out.rows * out.columns * Index{sizeof(T)} >= bypass_bytes &&
         is_aligned(out.data, cache_line_bytes) && is_aligned(out.data + out.row_stride, cache_line_bytes);
}

template <Team T, class Op, class Element>
GRIDSTRIDE_FUNCTION void consume(const T& team, const ProductProblem<Op, Element>& problem,
                                 const Matrix<const Element>& totals, Index top, Index left) {
  const Blend<Op, Element> blend{problem.op, problem.sink.alpha, problem.sink.beta};
  const Matrix<Element> out = problem.sink.out.block(top, left, totals.rows, totals.columns);
  const auto finish_and_blend = [&](Element total, auto... old) {
    return blend(finish(problem.op, total, problem.a.columns), old...);
  };
  if (blend.beta == 0) {
    map_tile(team, finish_and_blend, out, should_bypass<typename T::Walk>(problem.sink.out), totals);
  } else {
    map_tile(team, finish_and_blend, out, false, totals, out.read_only());
  }
}

}  // namespace gridstride::detail
