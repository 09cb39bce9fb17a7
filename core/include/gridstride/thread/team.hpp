// What the threads of one block do together. Kokkos teams and CUDA blocks both present themselves as a Team.
#pragma once

#include <gridstride/base/math.hpp>
#include <gridstride/base/warp.hpp>
#include <gridstride/plan/lines_plan.hpp>
#include <gridstride/thread/walk.hpp>

#include <concepts>

namespace gridstride::detail {

template <class T>
concept Team = requires(const T& team) {
  typename T::Walk;
  { T::warp } -> std::convertible_to<int>;  // Threads that can shuffle; 1 if none can.
  { team.block() } -> std::convertible_to<Index>;
  { team.blocks() } -> std::convertible_to<Index>;
  { team.rank() } -> std::convertible_to<int>;
  { team.size() } -> std::convertible_to<int>;
  team.barrier();
};

/// For a counter in the team's scratch, which a lone thread need not lock.
template <Team T>
GRIDSTRIDE_FUNCTION int take_number(const T& team, int* counter) {
  return !T::Walk::gpu && team.size() == 1 ? (*counter)++ : take_number(counter);
}

struct Quotient {
  Index whole;
  Index rest;
};

/// A GPU divides 32-bit numbers several times faster than 64-bit ones.
GRIDSTRIDE_FUNCTION Quotient divide(Index n, Index divisor) {
  if (n < divisor) return {0, n};
  if (divisor == 1) return {n, 0};
  const Index whole = n >> 32 == 0 ? static_cast<std::uint32_t>(n) / static_cast<std::uint32_t>(divisor) : n / divisor;
  return {whole, n - whole * divisor};
}

/// Where a thread stands when a team is cut into groups of `lanes`.
struct Seat {
  int lane;
  int lanes;
  int group;
  int groups;
};

template <Team T>
GRIDSTRIDE_FUNCTION Seat seat_in(const T& team, int lanes) {
  const auto rank = static_cast<unsigned>(opaque(team.rank()));
  if (lanes == team.size()) return {static_cast<int>(rank), lanes, 0, 1};
  if ((lanes & (lanes - 1)) == 0) {
    const int shift = trailing_zeros(lanes);
    return {static_cast<int>(rank) & (lanes - 1), lanes, static_cast<int>(rank >> shift), team.size() >> shift};
  }
  return {static_cast<int>(rank % lanes), lanes, static_cast<int>(rank / lanes),
          static_cast<int>(static_cast<unsigned>(team.size()) / lanes)};
}

/// The least power of two that is at least n, or `most` if that is less.
GRIDSTRIDE_FUNCTION int lanes_for(Index n, int most) {
  int lanes = 1;
  while (lanes < n && lanes < most) lanes *= 2;
  return lanes;
}

/// Calls visit(unit) for this block's part of `units`. A GPU's blocks stride, and a CPU's take neighbours.
template <Team T, class Visit>
GRIDSTRIDE_FUNCTION void for_each_unit(const T& team, Index units, const Visit& visit) {
  if constexpr (T::Walk::gpu) {
    for (Index unit = team.block(); unit < units; unit += team.blocks()) visit(unit);
  } else {
    const auto [each, more] = divide(units, team.blocks());
    const Index first = team.block() * each + gridstride::min(team.block(), more);
    for (Index unit = first; unit < first + each + Index{team.block() < more}; ++unit) visit(unit);
  }
}

/// The part of a line that lies in one tile.
struct Piece {
  Index line;
  Index split;
  Index first;
  int count;
  bool real;  // False for the groups of a last tile that has too few lines; they still join in merges.
};

/// The grid-stride loop: calls visit(piece, seat) for each piece that this thread's group owns.
template <Team T, class Visit>
GRIDSTRIDE_FUNCTION void for_each_piece(const T& team, const LineTiling& tiling, const Visit& visit) {
  const Seat seat = seat_in(team, tiling.lanes);
  for (Index tile = team.block(); tile < tiling.tiles; tile += team.blocks()) {
    const auto [band, split] = divide(tile, tiling.splits);
    const Index top = band * tiling.tile_lines;
    const Index first = split * tiling.tile_length;
    const int height = clipped(top, tiling.tile_lines, tiling.lines);
    const int count = clipped(first, tiling.tile_length, tiling.length);
    for (int row = 0; row < height; row += seat.groups) {
      const bool real = row + seat.group < height;
      visit(Piece{real ? top + row + seat.group : top, split, first, real ? count : 0, real}, seat);
    }
  }
}

/// Merges the states of each run of `lanes` threads of a warp into the first. The whole warp calls it.
template <class Fold, class State>
GRIDSTRIDE_FUNCTION State merge_in_warp(const Fold& fold, State state, int lanes) {
  GRIDSTRIDE_ROLLED
  for (int distance = lanes / 2; distance > 0; distance /= 2) state = fold.merge(state, shuffle_down(state, distance));
  return state;
}

/// States that `merge_lanes` needs in scratch.
template <int Warp>
GRIDSTRIDE_FUNCTION constexpr int merge_slots(int threads, int lanes) {
  return lanes > Warp ? threads / Warp : 0;
}

/// Merges the states of each group, in a fixed order, into its lane 0. The whole team calls it.
template <Team T, class Fold, class State>
GRIDSTRIDE_FUNCTION State merge_lanes(const T& team, const Fold& fold, State state, const Seat& seat, State* scratch) {
  if constexpr (T::warp > 1) state = merge_in_warp(fold, state, seat.lanes < T::warp ? seat.lanes : T::warp);
  if (seat.lanes > T::warp) {
    State* mine = scratch + team.rank() / T::warp;
    if (team.rank() % T::warp == 0) *mine = state;
    team.barrier();  // Every warp's state is in scratch.
    if (seat.lane == 0) {
      GRIDSTRIDE_ROLLED
      for (int warp = 1; warp < seat.lanes / T::warp; ++warp) state = fold.merge(state, mine[warp]);
    }
    team.barrier();  // Scratch may be written again.
  }
  return state;
}

/// Merges partials[0..count) into lane 0 of the group. The whole team calls it.
template <Team T, class Fold, class State>
GRIDSTRIDE_FUNCTION State merge_partials(const T& team, const Fold& fold, const Line<const State>& partials, int count,
                                         const Seat& seat, State* scratch) {
  State state = fold.identity();
  const auto add = [&](int /*at*/, const Pack<State, 1>& partial) { state = fold.merge(state, partial[0]); };
  constexpr int batch = sizeof(State) <= sizeof(double) ? T::Walk::scalar_batch : 1;
  walk_packs<typename T::Walk, 1, batch, false>(0, count, seat.lane, seat.lanes, add, partials);
  return merge_lanes(team, fold, state, seat, scratch);
}

/// Merges the states of the threads that have the same lane, in a fixed order, into group 0.
/// `scratch` holds a state for each thread. The whole team calls it.
template <Team T, class Fold, class State>
GRIDSTRIDE_FUNCTION State merge_groups(const T& team, const Fold& fold, State state, const Seat& seat, State* scratch) {
  GRIDSTRIDE_ROLLED
  for (int groups = seat.groups; groups > 1;) {
    const int kept = ceil_div(groups, 2);
    if (seat.group >= kept && seat.group < groups) scratch[team.rank()] = state;
    team.barrier();  // The upper half has handed over; each slot is written once in a call.
    if (seat.group + kept < groups) state = fold.merge(state, scratch[team.rank() + kept * seat.lanes]);
    groups = kept;
  }
  if (seat.groups > 1) team.barrier();  // Scratch may be written again.
  return state;
}

}  // namespace gridstride::detail
