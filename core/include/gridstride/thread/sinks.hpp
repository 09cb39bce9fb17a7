// Sinks: what becomes of a finished tile. Each is an overload of
//   consume(team, problem, totals, top, left)
// which the whole team calls with the tile's unfinished states in `totals`.
#pragma once

#include <gridstride/ops/pairs_problems.hpp>
#include <gridstride/ops/stream_problems.hpp>
#include <gridstride/thread/team.hpp>

namespace gridstride::detail {

/// out = f(in...) over a tile, in the order that suits `out`.
template <Team T, class F, class Out, class... In>
GRIDSTRIDE_FUNCTION void map_tile(const T& team, const F& f, Matrix<Out> out, bool bypass, Matrix<In>... in) {
  if (out.column_major()) {
    out = out.transposed();
    ((in = in.transposed()), ...);
  }
  // Eight lanes cover a 128-byte line and still leave each of them a batch.
  const Seat seat = seat_in(team, T::Walk::gpu ? 8 : 1);
  GRIDSTRIDE_ROLLED
  for (int row = seat.group; row < out.rows; row += seat.groups) {
    map_line<typename T::Walk>(f, out.row(row), static_cast<int>(out.columns), seat.lane, seat.lanes, bypass,
                               in.row(row)...);
  }
  finish_stores(bypass);
}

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
