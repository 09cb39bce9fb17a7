// The direct strategy for thin and small products. A thread owns `direct_rows` rows by one vector of the result. It
// reads a in place, and b too, except that a CPU first copies its tile's part of b to scratch.
#pragma once

#include <gridstride/plan/pairs_plan.hpp>
#include <gridstride/thread/panel.hpp>
#include <gridstride/thread/sinks.hpp>

namespace gridstride::detail {

template <class Problem>
struct DirectJob {
  Problem problem;
  LineTiling tiling;
  int staged_size = 0;  // Of the scratch for b.
  bool padded = false;  // b is a copy whose last vector can be read whole.
};

/// Rows top, top + gap, ... by the `Width` columns from `left`, whose rows of b start `b`. Places past an edge repeat
/// the last, and are not stored.
template <class Walk, int Width, class Op, class T>
GRIDSTRIDE_FUNCTION void multiply_direct(const ProductProblem<Op, T>& problem, const Matrix<const T>& b, bool padded,
                                         Index top, int gap, Index left, bool bypass) {
  using Vector = Simd<T, Width>;
  const Matrix<const T>& a = problem.a;
  const int columns = clipped(left, Width, problem.b.rows);
  const T* a_rows[direct_rows];
  Vector states[direct_rows];
  GRIDSTRIDE_UNROLL
  for (int i = 0; i < direct_rows; ++i) {
    a_rows[i] = a.row(gridstride::min(top + i * gap, a.rows - 1)).data;
    states[i] = problem.op.template identity<Vector>();
  }

  const auto run = [&](const auto& load_b) {
    Index k = 0;
    if constexpr (Walk::gpu && Real<T>) {
      // A small product's time is that of its chain of loads, so several steps' are in flight.
      const auto run_batches = [&]<bool Dense>(std::bool_constant<Dense>) {
        constexpr int batch = Dense ? Width : 2;
        GRIDSTRIDE_ROLLED
        for (; k + batch <= a.columns; k += batch) {
          Vector right[batch];
          GRIDSTRIDE_UNROLL
          for (int step = 0; step < batch; ++step) right[step] = load_b(k + step);
          Pack<T, batch> values[direct_rows];
          GRIDSTRIDE_UNROLL
          for (int i = 0; i < direct_rows; ++i) {
            values[i] = load_pack<Walk, batch, Dense>(
                Line<const T>{a_rows[i] + k * (Dense ? 1 : a.column_stride), a.column_stride}, 0);
          }
          GRIDSTRIDE_UNROLL
          for (int i = 0; i < direct_rows; ++i) {
            GRIDSTRIDE_UNROLL
            for (int step = 0; step < batch; ++step) {
              states[i] = detail::step(problem.op, states[i], k + step, Vector(values[i][step]), right[step]);
            }
          }
        }
      };
      if (starts_lines_on<access_bytes>(a)) {
        run_batches(std::true_type{});
      } else {
        run_batches(std::false_type{});
      }
    }
    for (; k < a.columns; ++k) {
      const Vector right = load_b(k);
      GRIDSTRIDE_UNROLL
      for (int i = 0; i < direct_rows; ++i) {
        states[i] = detail::step(problem.op, states[i], k, Vector(a_rows[i][k * a.column_stride]), right);
      }
    }
  };
  if ((columns == Width || padded) && is_dense<Walk, Width>(b.column(0)) && is_dense<Walk, Width>(b.column(1))) {
    run([&](Index k) { return load<Vector>(b.column(k).data); });
  } else {
    run([&](Index k) {
      Vector right{};
      GRIDSTRIDE_UNROLL
      for (int j = 0; j < Width; ++j) right.lanes[j] = b(gridstride::min(j, columns - 1), k);
      return right;
    });
  }

  const Blend<Op, T> blend{problem.op, problem.sink.alpha, problem.sink.beta};
  GRIDSTRIDE_UNROLL
  for (int i = 0; i < direct_rows; ++i) {
    if (top + i * gap >= a.rows) break;
    const Line<T> out = problem.sink.out.row(top + i * gap, left);
    const Vector fresh = finish(problem.op, states[i], a.columns);
    if (columns == Width && is_dense<Walk, Width>(out)) {
      store(out.data, blend.beta == 0 ? blend(fresh) : blend(fresh, load<Vector>(out.data)), bypass);
    } else if (!Walk::gpu && out.stride == 1 && blend.beta == 0) {
      const Vector blended = blend(fresh);
      store_leading(out.data, load<Pack<T, Width>>(&blended), columns);
    } else {
      GRIDSTRIDE_VECTOR_LOOP
      for (int j = 0; j < Width; ++j) {
        if (j >= columns) break;
        out[j] = blend.beta == 0 ? blend(T(fresh.lanes[j])) : blend(T(fresh.lanes[j]), out[j]);
      }
    }
  }
}

template <int Width, Team T, class Problem, class Element>
GRIDSTRIDE_FUNCTION void multiply_tiles_direct(const T& team, const DirectJob<Problem>& job, Element* staged) {
  using Walk = typename T::Walk;
  const Problem& problem = job.problem;
  const LineTiling& tiling = job.tiling;
  const Seat seat = seat_in(team, tiling.lanes);
  const bool bypass = problem.sink.beta == 0 && should_bypass<Walk>(problem.sink.out);
  const Index depth = problem.a.columns;
  const bool stages = !Walk::gpu && job.staged_size > 0;
  Index staged_left = -1;
  for (Index tile = team.block(); tile < tiling.tiles; tile += team.blocks()) {
    // The tiles that share a piece of the larger operand run one after another.
    const bool tall = tiling.lines >= tiling.length;
    const Quotient place = divide(tile, tall ? tiling.splits : divide(tiling.tiles, tiling.splits).whole);
    const Index top = (tall ? place.whole : place.rest) * tiling.tile_lines;
    const Index left = (tall ? place.rest : place.whole) * tiling.tile_length;
    const int height = clipped(top, tiling.tile_lines, tiling.lines);
    const int width = clipped(left, tiling.tile_length, tiling.length);
    if (place.rest == 0 && (Walk::gpu || (!tall && tiling.tiles > team.size()))) {
      prefetch_block(team, tall ? problem.a.block(top, 0, height, problem.a.columns)
                                : problem.b.block(left, 0, width, problem.b.columns));
    }
    if constexpr (!Walk::gpu) {
      if (stages && left != staged_left) {
        team.barrier();  // All have left the last tile.
        for (int column = team.rank() * Width; column < width; column += team.size() * Width) {
          fill_panel<Width, T>(problem.b.block(left + column, 0, width - column, depth), staged + column * depth,
                               Width);
        }
        team.barrier();  // This tile's part of b is in scratch.
        staged_left = left;
      }
    }
    for (int row = seat.group; row < height; row += seat.groups * direct_rows) {
      for (int column = seat.lane * Width; column < width; column += seat.lanes * Width) {
        const Matrix<const Element> b = stages ? Matrix<const Element>{staged + column * depth, Width, depth, 1, Width}
                                               : problem.b.block(left + column, 0, Width, depth);
        multiply_direct<Walk, Width>(problem, b, stages || job.padded, top + row, seat.groups, left + column, bypass);
      }
    }
  }
  finish_stores(bypass);
}

}  // namespace gridstride::detail
