// Sinks: what becomes of a finished tile. Each is an overload of
//   consume(team, problem, tile)
// which the whole team calls.
#pragma once

#include <gridstride/ops/pairs_problems.hpp>
#include <gridstride/ops/stream_problems.hpp>
#include <gridstride/thread/block_moves.hpp>

namespace gridstride::detail {

template <class T>
struct FinishedTile {
  Matrix<T> totals;  // The operation's states, before `finish`. The sink may overwrite them.
  Index top;
  Index left;
  bool unusual;  // The operands may hold values outside the operation's usual ones.
  Index group = 0;
  bool opens_group = true;
};

/// Whether the tile from row `top` that ends before column `right` has to be computed.
template <class Sink>
GRIDSTRIDE_FUNCTION bool wants_tile(const Sink& /*sink*/, Index /*top*/, Index /*right*/) {
  return true;
}

/// Whether a CPU should write the tiles of this result past its caches: it is large, and tiles cover whole lines.
template <class Walk, class T>
GRIDSTRIDE_FUNCTION bool should_bypass(const Matrix<T>& out) {
  return !Walk::gpu && out.rows * out.columns * Index{sizeof(T)} >= bypass_bytes &&
         starts_lines_on<cache_line_bytes>(out);
}

template <Team T, class Op, class Element>
GRIDSTRIDE_FUNCTION void consume(const T& team, const ProductProblem<Op, Element>& problem,
                                 const FinishedTile<Element>& tile) {
  const Matrix<const Element> totals = tile.totals.read_only();
  const Blend<Op, Element> blend{problem.op, problem.sink.alpha, problem.sink.beta};
  const Matrix<Element> out = problem.sink.out.block(tile.top, tile.left, totals.rows, totals.columns);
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
