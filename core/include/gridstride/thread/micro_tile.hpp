// The register tile: a thread's block of states, advanced by one outer product for each k.
#pragma once

#include <gridstride/base/memory.hpp>
#include <gridstride/ops/metrics.hpp>
#include <gridstride/ops/pairs_problems.hpp>
#include <gridstride/plan/pairs_plan.hpp>

namespace gridstride::detail {

template <class Op, class V>
concept StepsTwice = requires(const Op& op, V v) {
  op.step_twice(v, v, v, v, v);
};

template <PairsTile Tile, class T>
struct MicroTile {
  using Vector = Simd<T, Tile::width>;
  static constexpr int rows = Tile::a_panels * Tile::a_width;
  static constexpr int columns = Tile::b_panels * Tile::width;

  Vector states[rows][Tile::b_panels];

  template <class Op>
  GRIDSTRIDE_FUNCTION void reset(const Op& op) {
    GRIDSTRIDE_UNROLL
    for (int i = 0; i < rows; ++i) {
      GRIDSTRIDE_UNROLL
      for (int j = 0; j < Tile::b_panels; ++j) states[i][j] = op.template identity<Vector>();
    }
  }

  /// One k. This thread's panels of a start `a_gap` elements apart, those of b `b_gap`.
  template <class Op>
  GRIDSTRIDE_FUNCTION void step(const Op& op, const T* a, int a_gap, const T* b, int b_gap, Index position) {
    Vector right[Tile::b_panels];
    GRIDSTRIDE_UNROLL
    for (int j = 0; j < Tile::b_panels; ++j) right[j] = in_register(load<Vector>(b + j * b_gap));
    GRIDSTRIDE_UNROLL
    for (int panel = 0; panel < Tile::a_panels; ++panel) {
      const auto left = load_scalars<Tile::a_width>(a + panel * a_gap);
      GRIDSTRIDE_UNROLL
      for (int i = 0; i < Tile::a_width; ++i) {
        GRIDSTRIDE_UNROLL
        for (int j = 0; j < Tile::b_panels; ++j) {
          Vector& state = states[panel * Tile::a_width + i][j];
          state = detail::step(op, state, position, Vector(left[i]), right[j]);
        }
      }
    }
  }

  /// Two successive k of packed panels, for an operation that is cheaper so.
  template <class Op>
  GRIDSTRIDE_FUNCTION void step_twice(const Op& op, const T* a, int a_gap, const T* b, int b_gap) {
    GRIDSTRIDE_UNROLL
    for (int j = 0; j < Tile::b_panels; ++j) {
      const auto right = load<Vector>(b + j * b_gap);
      const auto next_right = load<Vector>(b + j * b_gap + Tile::width);
      GRIDSTRIDE_UNROLL
      for (int panel = 0; panel < Tile::a_panels; ++panel) {
        const auto left = load_scalars<2 * Tile::a_width>(a + panel * a_gap);
        GRIDSTRIDE_UNROLL
        for (int i = 0; i < Tile::a_width; ++i) {
          Vector& state = states[panel * Tile::a_width + i][j];
          state = op.step_twice(state, Vector(left[i]), right, Vector(left[Tile::a_width + i]), next_right);
        }
      }
    }
  }

  /// All the steps of a panel.
  template <class Op>
  GRIDSTRIDE_FUNCTION void advance_whole(const Op& op, const T* a, int a_gap, const T* b, int b_gap, Index position) {
    GRIDSTRIDE_ROLLED
    for (int k = 0; k < Tile::depth; k += Tile::unroll) {
      GRIDSTRIDE_UNROLL
      for (int i = 0; i < Tile::unroll; ++i) {
        if constexpr (StepsTwice<Op, Vector>) {
          if (i % 2 == 0) step_twice(op, a + (k + i) * Tile::a_width, a_gap, b + (k + i) * Tile::width, b_gap);
        } else {
          step(op, a + (k + i) * Tile::a_width, a_gap, b + (k + i) * Tile::width, b_gap, position + k + i);
        }
      }
    }
  }

  /// The first `count` steps of a panel. Long steps are not worth unrolling.
  template <class Op>
  GRIDSTRIDE_FUNCTION void advance(const Op& op, const T* a, int a_gap, const T* b, int b_gap, Index position,
                                   int count) {
    if constexpr (Tile::unroll > 1 && Real<T> && !Costly<Op>) {
      if (count == Tile::depth) return advance_whole(op, a, a_gap, b, b_gap, position);
    }
    advance_rolled(op, a, a_gap, b, b_gap, position, count, [] {});
  }

  template <class Op, class BeforeStep>
  GRIDSTRIDE_FUNCTION void advance_rolled(const Op& op, const T* a, int a_gap, const T* b, int b_gap, Index position,
                                          int count, const BeforeStep& before_step) {
    with_stepper(op, [&](const auto& stepper) {
      GRIDSTRIDE_ROLLED
      for (int k = 0; k < count; ++k) {
        before_step();
        step(stepper, a + k * Tile::a_width, a_gap, b + k * Tile::width, b_gap, position + k);
      }
    });
  }

  template <class Op>
  GRIDSTRIDE_FUNCTION void absorb(const Op& op, const MicroTile& other) {
    GRIDSTRIDE_UNROLL
    for (int i = 0; i < rows; ++i) {
      GRIDSTRIDE_UNROLL
      for (int j = 0; j < Tile::b_panels; ++j) states[i][j] = op.merge(states[i][j], other.states[i][j]);
    }
  }

  GRIDSTRIDE_FUNCTION T at(int i, int j) const { return states[i][j / Tile::width].lanes[j % Tile::width]; }

  template <class Test>
  GRIDSTRIDE_FUNCTION bool all_of(const Test& test) const {
    bool all = true;
    GRIDSTRIDE_UNROLL
    for (int i = 0; i < rows; ++i) {
      GRIDSTRIDE_UNROLL
      for (int j = 0; j < columns; ++j) all &= test(at(i, j));
    }
    return all;
  }

  /// Adds the states to the row-major totals, or starts them. Panels lie `row_gap` rows and `column_gap` columns apart.
  template <class Op>
  GRIDSTRIDE_FUNCTION void flush(const Op& op, T* totals, int pitch, int row_gap, int column_gap, bool first) const {
    // Even the first run goes through a merge: storing the states themselves would tie them to aligned quads of a GPU's
    // registers all through the main loop.
    GRIDSTRIDE_UNROLL
    for (int i = 0; i < rows; ++i) {
      GRIDSTRIDE_UNROLL
      for (int j = 0; j < Tile::b_panels; ++j) {
        T* total = totals + (i / Tile::a_width * row_gap + i % Tile::a_width) * pitch + j * column_gap;
        store(total, Vector(op.merge(first ? op.template identity<Vector>() : load<Vector>(total), states[i][j])));
      }
    }
  }
};

template <PairsTile Tile>
constexpr TileShape shape_of(bool persistent) {
  return {Tile::rows,       Tile::columns, Tile::a_panels * Tile::a_width, Tile::b_panels * Tile::width, Tile::depth,
          Tile::min_blocks, persistent};
}

/// Totals are padded by a vector, so that their rows start in different banks and cache sets.
template <PairsTile Tile>
GRIDSTRIDE_FUNCTION constexpr int totals_pitch(int columns) {
  return columns + Tile::width;
}

}  // namespace gridstride::detail
