// The binned strategy: out[g, c] = op over the rows r labelled g of values[r, c], with no sort.
//
// A block takes a chunk of the rows and a band of the columns. Each warp, or each of a CPU's threads, has a set of bins
// of its own in scratch: a state for each group and column, and a count. Sets and then chunks merge in a fixed order.
#pragma once

#include <gridstride/ops/segment_problems.hpp>
#include <gridstride/plan/bins_plan.hpp>
#include <gridstride/thread/team.hpp>

namespace gridstride::detail {

template <class Problem>
struct BinsJob {
  using Element = typename Problem::Element;
  using State = typename Problem::State;
  Problem problem;
  BinTiling tiling;
  Matrix<State> states;  // (Groups x columns) x chunks, if there are several.
  Matrix<Index> counts;  // Groups x chunks.

  /// Without columns there are still the counts.
  GRIDSTRIDE_FUNCTION Index columns() const { return gridstride::max(problem.out.columns, Index{1}); }

  GRIDSTRIDE_FUNCTION void finish(Index group, Index column, const State& state, Index count) const {
    if (column < problem.out.columns) problem.out(group, column) = problem.fold.finish(state, count);
    if (column == 0 && problem.counts.data != nullptr) problem.counts[group] = count;
  }
};

/// Blocks of `max_bins_threads` on a multiprocessor. Large states need twice the registers.
template <class Job>
inline constexpr int bins_min_blocks = sizeof(typename Job::State) > sizeof(double) ? 2 : 4;

struct alignas(tally_bytes) Tally {
  int count;
  unsigned arriving;  // The lanes that bring a row at this moment.
};

template <class State>
struct Bins {
  State* states;  // Groups x band.
  Tally* tallies;

  GRIDSTRIDE_FUNCTION Bins(const BinTiling& tiling, char* scratch, int set)
      : states(reinterpret_cast<State*>(scratch + set * tiling.set_bytes)),
        tallies(reinterpret_cast<Tally*>(scratch + set * tiling.set_bytes + tiling.tallies_offset)) {}
};

/// Merges the states of the lanes in `peers` into the first of them, pair by pair. The whole warp calls it.
template <class Fold, class State>
GRIDSTRIDE_FUNCTION State merge_peers(const Fold& fold, State state, unsigned peers, int lane) {
  auto place = static_cast<unsigned>(count_ones(peers & ((1U << lane) - 1)));
  GRIDSTRIDE_ROLLED
  for (unsigned later = peers & (~1U << lane); lanes_where(later != 0) != 0; place /= 2) {
    const State next = shuffle(state, later == 0 ? lane : trailing_zeros(later));
    if (later != 0) state = fold.merge(state, next);
    later &= ~lanes_where(place % 2 == 1);
  }
  return state;
}

/// A warp spans a band's columns and as many rows as that leaves lanes for. Of the lanes that meet in a bin, one
/// writes.
template <Team T, class Job, class State>
GRIDSTRIDE_FUNCTION void fill_bins_by_warps(const T& team, const Job& job, Index top, int height, Index left,
                                            const Bins<State>& bins) {
  constexpr int batch = sizeof(State) > sizeof(double) ? 2 : sizeof(typename Job::Element) > sizeof(float) ? 4 : 8;
  const auto& problem = job.problem;
  const Seat seat = seat_in(team, job.tiling.band);
  const int lane = team.rank() % T::warp;

  const bool has_column = left + seat.lane < problem.values.columns;

  // A warp's first place decides, so that all its lanes go on together.
  const int lead = lane >> trailing_zeros(seat.lanes);
  GRIDSTRIDE_ROLLED
  for (int first = seat.group; first - lead < height; first += batch * seat.groups) {
    const auto load_batch = [&](const auto& line, auto& loaded, bool wanted) {
      const auto* element = &line[top + first];
      const Index gap = seat.groups * line.stride;
      GRIDSTRIDE_UNROLL
      for (int i = 0; i < batch; ++i, element += gap) {
        if (wanted && first + i * seat.groups < height) loaded[i] = *element;
      }
    };
    Index labels[batch] = {};
    typename Job::Element values[batch] = {};
    problem.labels.visit([&](const auto& line) { load_batch(line, labels, true); });
    load_batch(problem.values.column(left + seat.lane), values, has_column);
    GRIDSTRIDE_UNROLL
    for (int i = 0; i < batch; ++i) {
      const int place = first + i * seat.groups;
      if (place - lead >= height) break;
      const bool counts = place < height && static_cast<std::uint64_t>(labels[i]) < std::uint64_t(problem.out.rows);
      const int group = counts ? static_cast<int>(labels[i]) : 0;
      // Meeting in scratch is several times faster than match.any, which takes two cycles for each different key.
      if (counts && seat.lane == 0) sign_in(bins.tallies[group].arriving, lane);
      warp_barrier();  // All have signed in.
      const Tally tally = bins.tallies[group];
      warp_barrier();  // All have seen who did.
      const unsigned peers = counts ? tally.arriving << seat.lane : 0;
      State state = problem.fold.identity();
      if (has_column && counts) state = problem.fold.step(state, top + place, values[i]);
      state = merge_peers(problem.fold, state, peers, lane);
      if (counts && (peers & ((1U << lane) - 1)) == 0) {
        State& bin = bins.states[group * seat.lanes + seat.lane];
        bin = problem.fold.merge(bin, state);
        if (seat.lane == 0) bins.tallies[group] = {tally.count + count_ones(peers), 0};
      }
      warp_barrier();  // Another lane may write to the same bin next.
    }
  }
}

/// A CPU thread takes its part of the rows one after another.
template <Team T, class Job, class State>
GRIDSTRIDE_FUNCTION void fill_bins_in_order(const T& team, const Job& job, Index top, int height, Index left,
                                            const Bins<State>& bins) {
  const auto problem = job.problem;  // A copy, which no store to a bin can be suspected of changing.
  const int band = job.tiling.band;
  const int width = clipped(left, band, problem.values.columns);
  const Index end = top + Index{height} * (team.rank() + 1) / team.size();
  const auto for_each_row = [&](const auto& add) {
    problem.labels.visit([&](const auto& labels) {
      for (Index row = top + Index{height} * team.rank() / team.size(); row < end; ++row) {
        const Index group = labels[row];
        if (group < 0 || group >= problem.out.rows) continue;
        ++bins.tallies[group].count;
        add(row, bins.states + group * band);
      }
    });
  };
  if (width == 1) {
    for_each_row([&](Index row, State* bin) { *bin = problem.fold.step(*bin, row, problem.values(row, left)); });
  } else if (width >= 8 && problem.values.column_stride == 1) {
    constexpr Index size = sizeof(typename Job::Element);
    const Index ahead = ceil_div(Index{2} * CpuWalk::prefetch_bytes, width * size) * problem.values.row_stride * size;
    for_each_row([&](Index row, State* bin) {
      const auto* values = problem.values.row(row, left).data;
      for (int c = 0; c < width; c += pack_width<CpuWalk, typename Job::Element>()) prefetch(values + c, ahead);
      for (int c = 0; c < width; ++c) bin[c] = problem.fold.step(bin[c], row, values[c]);
    });
  } else {
    for_each_row([&](Index row, State* bin) {
      for (int c = 0; c < width; ++c) bin[c] = problem.fold.step(bin[c], row, problem.values(row, left + c));
    });
  }
}

/// Merges a block's sets of bins, and finishes them if they hold all the rows.
template <Team T, class Job>
GRIDSTRIDE_FUNCTION void drain_bins(const T& team, const Job& job, Index chunk, Index left, char* scratch) {
  using State = typename Job::State;
  const auto groups = static_cast<int>(job.problem.out.rows);
  const int width = clipped(left, job.tiling.band, job.columns());
  const bool down = width == 1 || job.problem.out.column_major();
  const int length = down ? groups : width;
  const Seat seat = seat_in(team, T::Walk::gpu ? (down ? team.size() : job.tiling.band) : 1);
  for (int line = seat.group; line < (down ? width : groups); line += seat.groups) {
    for (int at = seat.lane; at < length; at += seat.lanes) {
      const int group = down ? at : line;
      const int column = down ? line : at;
      const Bins<State> first(job.tiling, scratch, 0);
      State state = first.states[group * job.tiling.band + column];
      int count = first.tallies[group].count;
      for (int set = 1; set < team.size() / T::warp; ++set) {
        const Bins<State> bins(job.tiling, scratch, set);
        state = job.problem.fold.merge(state, bins.states[group * job.tiling.band + column]);
        count += bins.tallies[group].count;
      }
      if (job.tiling.chunks == 1) {
        job.finish(group, left + column, state, count);
      } else {
        job.states(group * job.columns() + left + column, chunk) = state;
        if (left + column == 0) job.counts(group, chunk) = count;
      }
    }
  }
}

template <Team T, class Job>
GRIDSTRIDE_FUNCTION void fold_into_bins(const T& team, const Job& job, char* scratch) {
  const BinTiling& tiling = job.tiling;
  const Bins<typename Job::State> bins(tiling, scratch, team.rank() / T::warp);
  const auto groups = static_cast<int>(job.problem.out.rows);
  // The bands of a chunk are neighbours, so that they find its labels in the cache.
  for_each_unit(team, tiling.chunks * tiling.bands, [&](Index unit) {
    const auto [chunk, band] = divide(unit, tiling.bands);
    for (int at = team.rank() % T::warp; at < groups * tiling.band; at += T::warp)
      bins.states[at] = job.problem.fold.identity();
    for (int at = team.rank() % T::warp; at < groups; at += T::warp) bins.tallies[at] = {};
    team.barrier();  // The bins are empty.
    const Index top = chunk * tiling.chunk;
    const int height = clipped(top, static_cast<int>(tiling.chunk), job.problem.values.rows);
    if constexpr (T::warp > 1) {
      fill_bins_by_warps(team, job, top, height, band * tiling.band, bins);
    } else {
      fill_bins_in_order(team, job, top, height, band * tiling.band, bins);
    }
    team.barrier();  // All sets are complete.
    drain_bins(team, job, chunk, band * tiling.band, scratch);
    team.barrier();  // They may be emptied.
  });
}

template <int Warp, class Job>
GRIDSTRIDE_FUNCTION int merge_chunks_bytes(const Job& job) {
  return merge_slots<Warp>(job.tiling.merge.threads, job.tiling.merge.lanes) *
         static_cast<int>(gridstride::max(sizeof(typename Job::State), sizeof(Index)));
}

/// `entries` cuts the results, each a line of its chunks, into tiles.
template <Team T, class Job>
GRIDSTRIDE_FUNCTION void merge_chunks(const T& team, const Job& job, const LineTiling& entries, char* scratch) {
  using State = typename Job::State;
  Index counted = -1;
  Index count = 0;
  for_each_piece(team, entries, [&](const Piece& piece, const Seat& seat) {
    const auto [group, column] = divide(piece.line, job.columns());
    const State state = merge_partials(team, job.problem.fold, job.states.read_only().row(piece.line), piece.count,
                                       seat, reinterpret_cast<State*>(scratch));
    // A GPU's lanes must all take the same path.
    if (T::Walk::gpu || group != counted) {
      count = merge_partials(team, Fold<Sum, Index>({}), job.counts.read_only().row(group), piece.count, seat,
                             reinterpret_cast<Index*>(scratch));
    }
    counted = group;
    if (piece.real && seat.lane == 0) job.finish(group, column, state, count);
  });
}

template <class Job>
LineTiling merged_entries(const Job& job) {
  return line_tiling(job.tiling.merge, job.states.rows, job.tiling.chunks);
}

}  // namespace gridstride::detail
