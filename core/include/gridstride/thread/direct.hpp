// The direct strategy for thin and small products: no packing and no scratch.
// A thread owns `direct_rows` rows by one vector of the result, and reads both operands through the cache.
#pragma once

#include <gridstride/plan/pairs_plan.hpp>
#include <gridstride/thread/sinks.hpp>

namespace gridstride::detail {

template <class Problem>
struct DirectJob {
  Problem problem;
  LineTiling tiling;
  bool padded;  // b is a copy whose last vector can be read whole.
};

/// Rows top, top + gap, ... by the `Width` columns from `left`. Places past an edge repeat the last, and are not
/// stored.
template <class Walk, int Width, class Op, class T>
GRIDSTRIDE_FUNCTION void multiply_direct(const ProductProblem<Op, T>& problem, bool padded, Index top, int gap,
                                         Index left, bool bypass) {
  using Vector = Simd<T, Width>;
  const Matrix<const T>& a = problem.a;
  const Matrix<const T>& b = problem.b;
  const int columns = clipped(left, Width, b.rows);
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
    run([&](Index k) { return load<Vector>(b.column(k, left).data); });
  } else {
    run([&](Index k) {
      Vector right{};
      GRIDSTRIDE_UNROLL
      for (int j = 0; j < Width; ++j) right.lanes[j] = b(left + gridstride::min(j, columns - 1), k);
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
    } else {
      GRIDSTRIDE_VECTOR_LOOP
      for (int j = 0; j < Width; ++j) {
        if (j >= columns) break;
        out[j] = blend.beta == 0 ? blend(T(fresh.lanes[j])) : blend(T(fresh.lanes[j]), out[j]);
      }
    }
  }
}

template <int Width, Team T, class Problem>
GRIDSTRIDE_FUNCTION void multiply_tiles_direct(const T& team, const DirectJob<Problem>& job) {
  using Walk = typename T::Walk;
  const Problem& problem = job.problem;
  const LineTiling& tiling = job.tiling;
  const Seat seat = seat_in(team, tiling.lanes);
  const bool bypass = problem.sink.beta == 0 && should_bypass<Walk>(problem.sink.out);
  for (Index tile = team.block(); tile < tiling.tiles; tile += team.blocks()) {
    // The tiles that share a piece of the larger operand run one after another.
    const bool tall = tiling.lines >= tiling.length;
    const Quotient place = divide(tile, tall ? tiling.splits : divide(tiling.tiles, tiling.splits).whole);
    const Index top = (tall ? place.whole : place.rest) * tiling.tile_lines;
    const Index left = (tall ? place.rest : place.whole) * tiling.tile_length;
    const int height = clipped(top, tiling.tile_lines, tiling.lines);
    const int width = clipped(left, tiling.tile_length, tiling.length);
    if (place.rest == 0 && (Walk::gpu || !tall)) {
      prefetch_block(team, tall ? problem.a.block(top, 0, height, problem.a.columns)
                                : problem.b.block(left, 0, width, problem.b.columns));
    }
    for (int row = seat.group; row < height; row += seat.groups * direct_rows) {
      for (int column = seat.lane * Width; column < width; column += seat.lanes * Width) {
        multiply_direct<Walk, Width>(problem, job.padded, top + row, seat.groups, left + column, bypass);
      }
    }
  }
  finish_stores(bypass);
}

}  // namespace gridstride::detail
