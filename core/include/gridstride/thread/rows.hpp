// A thread's share of out[r] = op over k of (a[r, k], b[r, k]), in each of the three strategies.
#pragma once

#include <gridstride/ops/rows_problems.hpp>
#include <gridstride/thread/across.hpp>

namespace gridstride::detail {

template <class F>
concept UsesPosition = !StepsWith<typename F::Safe, typename F::State, typename F::Value> &&
                       !StepsWith<typename F::Safe, typename F::State, typename F::Value, typename F::Value>;

/// Blocks of `max_rows_threads` on a multiprocessor. Two leave a thread 64 registers, too few for large states or long
/// steps.
template <class Problem>
inline constexpr int rows_min_blocks =
    sizeof(typename Problem::State) > sizeof(double) || Costly<decltype(Problem::fold.op)> ||
            UsesPosition<decltype(Problem::fold)>
        ? 1
        : 2;

template <class Problem>
struct RowsJob {
  using State = typename Problem::State;
  Problem problem;
  LineTiling tiling;
  bool short_rows;         // In the along strategy: `fold_short_rows` can run.
  int pack;                // Elements in one access along a row.
  int rows_per_pack;       // In the across strategy.
  Matrix<State> partials;  // Rows x splits, if rows are split.
  Plan merge;              // The launch that merges them.

  GRIDSTRIDE_FUNCTION void finish(Index row, const State& state) const {
    problem.out[row] = problem.fold.finish(state, problem.a.columns);
  }
  GRIDSTRIDE_FUNCTION void deliver(Index row, Index split, const State& state) const {
    if (tiling.splits == 1) {
      finish(row, state);
    } else {
      partials(row, split) = state;
    }
  }
};

/// Along: a group of lanes reads a piece of one row. The result is in lane 0.
template <Team T, class Problem, class State>
GRIDSTRIDE_FUNCTION State fold_piece(const T& team, const Problem& problem, const Piece& piece, const Seat& seat,
                                     State* scratch) {
  const State state = problem.with_operands([&](const auto&... operands) {
    return fold_line<typename T::Walk>(problem.fold, problem.fold.identity(), Count{piece.first, 1}, piece.count,
                                       seat.lane, seat.lanes, operands.row(piece.line, piece.first)...);
  });
  return merge_lanes(team, problem.fold, state, seat, scratch);
}

/// Along, for contiguous rows that a warp or less takes whole. Tile arithmetic would be most of their instructions.
template <int Width, Team T, class Problem>
GRIDSTRIDE_FUNCTION void fold_short_rows(const T& team, const RowsJob<Problem>& job) {
  using Walk = typename T::Walk;
  constexpr int batch = Width == 1 ? Walk::scalar_batch : Walk::batch;
  const Problem& problem = job.problem;
  const Seat seat = seat_in(team, Walk::gpu ? job.tiling.lanes : 1);
  for (Index top = team.block() * job.tiling.tile_lines; top < problem.a.rows;
       top += team.blocks() * job.tiling.tile_lines) {
    const int height = clipped(top, job.tiling.tile_lines, problem.a.rows);
    GRIDSTRIDE_ROLLED
    for (int first = 0; first < height; first += seat.groups) {
      const bool real = first + seat.group < height;
      const Index row = top + first + seat.group;
      auto state = problem.fold.identity();
      const auto add = [&](int at, const auto&... packs) {
        GRIDSTRIDE_UNROLL
        for (int i = 0; i < Width; ++i) state = problem.fold.step(state, at + i, packs[i]...);
      };
      problem.with_operands([&](const auto&... operands) {
        if constexpr (Walk::prefetch_bytes > 0) (prefetch(operands.row(row).data, Walk::prefetch_bytes), ...);
        walk_packs<Unprefetched<Walk>, Width, batch, true>(0, real ? static_cast<int>(problem.a.columns) : 0, seat.lane,
                                                           seat.lanes, add, operands.row(row)...);
      });
      if constexpr (T::warp > 1) state = merge_in_warp(problem.fold, state, seat.lanes);
      if (real && seat.lane == 0) job.finish(row, state);
    }
  }
}

template <Team T, class Problem>
GRIDSTRIDE_FUNCTION void fold_short_rows(const T& team, const RowsJob<Problem>& job) {
  if constexpr (T::Walk::gpu) {
    if (job.pack > 1) return fold_short_rows<pack_width<GpuWalk, typename Problem::Element>()>(team, job);
  }
  fold_short_rows<1>(team, job);
}

/// Finishes the row whose partial states the group's piece names.
template <Team T, class Problem, class State>
GRIDSTRIDE_FUNCTION void finish_split_row(const T& team, const RowsJob<Problem>& job, const Piece& piece,
                                          const Seat& seat, State* scratch) {
  const int count = piece.real ? static_cast<int>(job.tiling.splits) : 0;
  const State state =
      merge_partials(team, job.problem.fold, job.partials.read_only().row(piece.line), count, seat, scratch);
  if (piece.real && seat.lane == 0) job.finish(piece.line, state);
}

/// Across: lanes own packs of `Width` rows, and the groups share the tile's columns.
template <int Width, Team T, class Problem, class State>
GRIDSTRIDE_FUNCTION void fold_tile_across(const T& team, const RowsJob<Problem>& job, Index tile, State* scratch) {
  const Problem& problem = job.problem;
  const LineTiling& tiling = job.tiling;
  // Neighbouring blocks take neighbouring rows, which lie together in memory.
  const Quotient place = divide(tile, divide(tiling.tiles, tiling.splits).whole);
  const Index top = place.rest * tiling.tile_lines;
  const Index left = place.whole * tiling.tile_length;
  AcrossStates<typename T::Walk, Width, typename Problem::Element, State> states(
      problem.fold, top, clipped(top, tiling.tile_lines, tiling.lines), tiling.lines, seat_in(team, tiling.lanes));
  problem.with_operands([&](const auto&... operands) {
    states.add(
        problem.fold, clipped(left, tiling.tile_length, tiling.length), [&](int at) { return left + at; }, operands...);
  });
  if (tiling.splits == 1 && tiling.lanes == team.size()) {
    states.finish(problem.fold, tiling.length, problem.out,
                  !T::Walk::gpu && tiling.lines * Index{sizeof(problem.out[0])} >= bypass_bytes);
  } else {
    states.drain(team, problem.fold, scratch,
                 [&](Index row, const State& state) { job.deliver(row, place.whole, state); });
  }
}

template <Team T, class Problem, class State>
GRIDSTRIDE_FUNCTION void fold_tiles_across(const T& team, const RowsJob<Problem>& job, State* scratch) {
  for (Index tile = team.block(); tile < job.tiling.tiles; tile += team.blocks()) {
    constexpr bool single = T::Walk::gpu && Heavy<decltype(job.problem.fold)>;
    if (single || job.rows_per_pack == 1) {
      fold_tile_across<1>(team, job, tile, scratch);
    } else if constexpr (!single) {
      fold_tile_across<AcrossShape<typename T::Walk, typename Problem::Element>::rows_per_pack>(team, job, tile,
                                                                                                scratch);
    }
  }
}

/// Narrow: a thread reads as many whole rows as a pack has elements, which makes `Columns` packs, and writes one pack.
template <int Columns, Team T, class Problem>
GRIDSTRIDE_FUNCTION void fold_narrow_tiles(const T& team, const RowsJob<Problem>& job) {
  using Walk = typename T::Walk;
  using Element = typename Problem::Element;
  using Rows = Pack<Element, Columns * pack_width<Walk, Element>()>;
  constexpr int width = pack_width<Walk, Element>();
  const Problem& problem = job.problem;
  const Index whole = job.tiling.lines - job.tiling.lines % width;
  const bool dense_out = is_dense<Walk, width>(problem.out);
  const bool bypass = !Walk::gpu && whole * Index{sizeof(Element)} >= bypass_bytes;

  const auto fold_pack = [&](Index row) {
    const auto load_rows = [&](const Matrix<const Element>& operand) {
      if (operand.row_stride == 0) {
        Rows repeated;
        GRIDSTRIDE_UNROLL
        for (int i = 0; i < Rows::size; ++i) repeated[i] = operand(0, i % Columns);
        return repeated;
      }
      if constexpr (Walk::prefetch_bytes > 0) {
        for (int c = 0; c < Columns; ++c) prefetch(operand.data + row * Columns + c * width, Walk::prefetch_bytes);
      }
      return load<Rows>(operand.data + row * Columns);
    };
    Pack<typename Problem::Result, width> results;
    const auto fold_rows = [&](const auto&... loaded) {
      GRIDSTRIDE_VECTOR_LOOP
      for (int i = 0; i < width; ++i) {
        auto state = problem.fold.identity();
        GRIDSTRIDE_UNROLL
        for (int c = 0; c < Columns; ++c) state = problem.fold.step(state, c, loaded[i * Columns + c]...);
        results[i] = problem.fold.finish(state, Columns);
      }
    };
    problem.with_operands([&](const auto&... operands) { fold_rows(load_rows(operands)...); });
    if (dense_out) {
      store(problem.out.data + row, results, bypass);
    } else {
      GRIDSTRIDE_VECTOR_LOOP
      for (int i = 0; i < width; ++i) problem.out[row + i] = results[i];
    }
  };
  for (Index tile = team.block(); tile < job.tiling.tiles; tile += team.blocks()) {
    const Index end = gridstride::min((tile + 1) * job.tiling.tile_lines, whole);
    for (Index row = tile * job.tiling.tile_lines + team.rank() * width; row < end; row += team.size() * width) {
      fold_pack(row);
    }
  }
  finish_stores(bypass);

  if (team.block() != 0) return;
  for (Index row = whole + team.rank(); row < job.tiling.lines; row += team.size()) {
    auto state = problem.fold.identity();
    GRIDSTRIDE_ROLLED
    for (int c = 0; c < Columns; ++c) {
      problem.with_operands([&](const auto&... operands) { state = problem.fold.step(state, c, operands(row, c)...); });
    }
    job.finish(row, state);
  }
}

template <Team T, class Problem>
GRIDSTRIDE_FUNCTION void fold_narrow_tiles(const T& team, const RowsJob<Problem>& job) {
  if (job.tiling.length == 2) fold_narrow_tiles<2>(team, job);
  if (job.tiling.length == 3) fold_narrow_tiles<3>(team, job);
  if (job.tiling.length == 4) fold_narrow_tiles<4>(team, job);
}

}  // namespace gridstride::detail
