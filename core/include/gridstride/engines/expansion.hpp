// Turns inner products of centred rows into distances, in place: d^2 = |a|^2 + |b|^2 - 2 a.b.
//
// A team takes a tile. That sum cancels where rows are close, so an entry is kept only if it is large beside the norms.
// A few others get a warp each, which computes them by direct differences; a tile with many is marked for the direct
// kernel.
#pragma once

#include <gridstride/engines/launch.hpp>
#include <gridstride/ops/neighbour_problems.hpp>
#include <gridstride/plan/pairs_plan.hpp>
#include <gridstride/thread/team.hpp>

namespace gridstride::detail {

inline constexpr int expansion_threads = 256;

/// Along the rows or the columns of the result.
struct ExpansionSide {
  CentredRows<double> set;
  double* norms;  // Squared, of the centred rows.
};

template <Filterable Op>
struct ExpansionKernel : KernelTraits<expansion_threads, 4, true> {
  ExpansionSide down;
  ExpansionSide across;
  Matrix<double> out;
  Gate fallback;
  ExpansionLimits limits;

  GRIDSTRIDE_FUNCTION Index tiles() const { return ceil_div(out.rows, Gate::span) * ceil_div(out.columns, Gate::span); }
  /// A count, and then the places in the tile.
  GRIDSTRIDE_FUNCTION int scratch_words() const { return 1 + limits.most_doubts; }

  template <Team T>
  GRIDSTRIDE_FUNCTION void operator()(const T& team) const {
    int* doubts = team.template scratch<int>(scratch_words());
    for_each_unit(team, tiles(), [&](Index tile) {
      const Quotient place = divide(tile, ceil_div(out.columns, Gate::span));
      const Index top = place.whole * Gate::span;
      const Index left = place.rest * Gate::span;
      if (team.rank() == 0) doubts[0] = 0;
      team.barrier();  // The count is zero.
      expand(team, top, left, doubts);
      team.barrier();  // The doubts are complete.
      if (doubts[0] <= limits.most_doubts) {
        recompute(team, top, left, doubts);
      } else if (team.rank() == 0) {
        fallback.mark(top, left);
      }
      team.barrier();  // All have read them.
    });
  }

 private:
  template <Team T>
  GRIDSTRIDE_FUNCTION void expand(const T& team, Index top, Index left, int* doubts) const {
    using Walk = Unprefetched<typename T::Walk>;
    const double unit = 1 / *down.set.scale;
    const Seat seat = seat_in(team, T::warp);
    const int rows = clipped(top, Gate::span, out.rows);
    GRIDSTRIDE_ROLLED
    for (int i = seat.group; i < rows; i += seat.groups) {
      const double own_norm = down.norms[top + i];
      const Line<double> line = out.row(top + i, left);
      const auto expand_entry = [&](int j, const auto& product, const auto& other_norm) {
        const double norms = own_norm + other_norm[0];
        const double squared = norms - 2 * product[0];
        // Outside this range, products may have underflowed or overflowed. NaN fails too.
        if (squared >= gridstride::fma(limits.least_share, norms, 0x1p-900) && norms <= 0x1p900) {
          line[j] = distance(squared, unit);
        } else if (const int slot = take_number(team, doubts); slot < limits.most_doubts) {
          doubts[1 + slot] = i * Gate::span + j;
        }
      };
      walk_packs<Walk, 1, Walk::batch, false>(0, clipped(left, Gate::span, out.columns), seat.lane, seat.lanes,
                                              expand_entry, out.read_only().row(top + i, left),
                                              Line<const double>{across.norms + left, 1});
    }
  }

  /// The root comes before the unit, since the square alone may be out of range.
  GRIDSTRIDE_FUNCTION double distance(double squared, double unit) const {
    if constexpr (std::same_as<Op, Euclidean>) {
      return sqrt_of_normal(squared) * unit;
    } else {
      return finish_total(Op{}, squared * unit * unit, down.set.rows.columns);
    }
  }

  template <Team T>
  GRIDSTRIDE_FUNCTION void recompute(const T& team, Index top, Index left, const int* doubts) const {
    const Fold<Op, double> careful({});
    const auto depth = static_cast<int>(down.set.rows.columns);
    const Seat seat = seat_in(team, T::warp);
    for (int slot = seat.group; slot < doubts[0]; slot += seat.groups) {
      const Index i = top + doubts[1 + slot] / Gate::span;
      const Index j = left + doubts[1 + slot] % Gate::span;
      // Only the angles have frames, and the others have no registers to spare for them.
      const auto framing = [](const CentredRows<double>& set, [[maybe_unused]] Index row) {
        if constexpr (std::same_as<Op, HalfChord>) {
          return set.framing(row).frame;
        } else {
          return Copy{};
        }
      };
      const auto of_a = framing(down.set, i);
      const auto of_b = framing(across.set, j);
      auto state = careful.identity();
      const auto add = [&](int k, const auto& a, const auto& b) {
        state = careful.step(state, k, of_a(a[0]), of_b(b[0]));
      };
      walk_packs<typename T::Walk, 1, T::Walk::batch, false>(0, depth, seat.lane, seat.lanes, add, down.set.rows.row(i),
                                                             across.set.rows.row(j));
      if constexpr (T::warp > 1) state = merge_in_warp(careful, state, seat.lanes);
      if (seat.lane == 0) out(i, j) = careful.finish(state, depth);
    }
  }
};

}  // namespace gridstride::detail
