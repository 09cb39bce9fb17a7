// The sums of one tile in the portable Gram kernel. Micro-tiles cover the tile, or only its upper triangle, and their
// registers move to totals in double before a long sum could drift.
#pragma once

#include <gridstride/thread/gram.hpp>
#include <gridstride/thread/gram_stage.hpp>
#include <gridstride/thread/micro_tile.hpp>

namespace gridstride::detail {

/// The micro-tiles of a unit are numbered along its rows.
struct MicroPlace {
  int top = 0;
  int left = 0;
  int count = 0;  // Of the unit's micro-tiles.
};

template <class Micro, class Element>
GRIDSTRIDE_FUNCTION MicroPlace locate_micro_tile(const GramUnit<Element>& unit, int wanted) {
  const int across = ceil_div(unit.columns, Micro::columns);
  MicroPlace place;
  for (int row = 0; row < unit.rows; row += Micro::rows) {
    const int first = unit.diagonal ? row / Micro::columns : 0;
    if (wanted >= place.count) {
      place.top = row;
      place.left = (first + wanted - place.count) * Micro::columns;
    }
    place.count += across - first;
  }
  return place;
}

/// The rows of the stage that follows the one at `row`, which may be none.
template <class Element>
GRIDSTRIDE_FUNCTION Matrix<const Element> next_stage(const Matrix<const Element>& m, Index row, int depth) {
  return m.block(row + depth, 0, row + depth < m.rows ? clipped(row + depth, depth, m.rows) : 0, m.columns);
}

/// A GPU thread has one micro-tile. Threads beyond the unit's micro-tiles form further groups, which share out the
/// rows. The totals are the partial result itself.
template <class Tile, class Element, class Work>
class GroupedGramSums {
 public:
  template <Team T>
  GRIDSTRIDE_FUNCTION GroupedGramSums(const T& team, const GramUnit<Element>& unit, const GramTiling& tiling,
                                      const GramStage& /*stage*/, Work* scratch)
      : unit_(unit), tiling_(tiling), scratch_(scratch) {
    const Seat seat = seat_in(team, locate_micro_tile<Micro>(unit, 0).count);
    const MicroPlace place = locate_micro_tile<Micro>(unit, seat.lane);
    role_ = place.top | place.left << 6 | seat.group << 12 | seat.groups << 20;
    micro_.reset(Dot{});
  }

  /// The whole team calls it, and it may overwrite the stage.
  template <Team T>
  GRIDSTRIDE_FUNCTION void add(const T& team, const StagedRows<Work>& a, const StagedRows<Work>& b, Index /*row*/,
                               int steps) {
    const Role role = this->role();
    const int groups = role.groups;
    const Work* a_row = known_shared(a.data) + role.group * a.pitch + role.top;
    const Work* b_row = known_shared(b.data) + role.group * b.pitch + role.left + role.swapped;
    GRIDSTRIDE_ROLLED
    for (int step = role.group < groups ? role.group : steps; step < steps; step += groups) {
      micro_.step(Dot{}, a_row, Tile::a_width, b_row, Tile::width - 2 * role.swapped, 0);
      a_row += groups * a.pitch;
      b_row += groups * b.pitch;
    }
    // No later stage is longer than this one.
    held_ += steps + groups - 1;
    if (held_ + steps + groups - 1 > longest_run * groups) flush(team);
  }

  /// Leaves the partial result complete.
  template <Team T>
  GRIDSTRIDE_FUNCTION void finish(const T& team) {
    if (held_ > 0 || first_) flush(team);
  }

 private:
  using Micro = MicroTile<Tile, Work>;
  static constexpr int longest_run = std::same_as<Work, float> ? longest_gram_run : longest_double_gram_run;
  static constexpr int rows_at_once = 4;
  static constexpr int entries = rows_at_once * Micro::columns;
  static constexpr int pitch = Tile::threads + 1;  // Both the writers and the readers are in different banks.
  static_assert(entries * pitch * sizeof(Work) <= Tile::stage_bytes);

  static_assert(Tile::rows <= 64 && Tile::threads <= 256);

  struct Role {
    int top;
    int left;
    int group;
    int groups;
    int swapped;  // Half of the threads take their two vectors in the other order, to read different banks.
  };

  /// It waits in one register, since staging needs the others.
  GRIDSTRIDE_FUNCTION Role role() const {
    const int bits = opaque(role_);
    const int left = bits >> 6 & 63;
    return {bits & 63, left, bits >> 12 & 255, bits >> 20, (left / Micro::columns & 4) != 0 ? Tile::width : 0};
  }

  /// All registers pass through the stage's memory, and a thread adds up the groups for each entry.
  template <Team T>
  GRIDSTRIDE_FUNCTION void flush(const T& team) {
    Work* const passing = known_shared(scratch_);
    const Role role = this->role();
    const int count = locate_micro_tile<Micro>(unit_, 0).count;
    const int busy_groups = gridstride::min(role.groups, held_ - (role.groups - 1));
    GRIDSTRIDE_UNROLL
    for (int top = 0; top < Micro::rows; top += rows_at_once) {
      team.barrier();  // All have left the stage, or the last round.
      GRIDSTRIDE_UNROLL
      for (int entry = 0; entry < entries; ++entry) {
        const int j = entry % Micro::columns;
        passing[(entry ^ role.swapped) * pitch + team.rank()] =
            micro_.states[top + entry / Micro::columns][j / Tile::width].lanes[j % Tile::width];
      }
      team.barrier();  // All groups' sums are there.
      const Seat seat = seat_in(team, entries);
      GRIDSTRIDE_ROLLED
      for (int micro = seat.group; micro < count; micro += seat.groups) {
        const MicroPlace place = locate_micro_tile<Micro>(unit_, micro);
        double& total = unit_.partial[(place.top + top + seat.lane / Micro::columns) * tiling_.partial_pitch +
                                      place.left + seat.lane % Micro::columns];
        const double before = first_ ? 0 : total;
        double sum = 0;
        walk_packs<typename T::Walk, 1, 4, false>(
            0, busy_groups, 0, 1, [&](int /*group*/, const auto& part) { sum += part[0]; },
            Line<const Work>{passing + seat.lane * pitch + micro, count});
        total = before + sum;
      }
    }
    team.barrier();  // The memory may be used again.
    micro_.reset(Dot{});
    held_ = 0;
    first_ = false;
  }

  const GramUnit<Element>& unit_;
  const GramTiling& tiling_;
  Work* scratch_;
  int role_;
  Micro micro_;
  int held_ = 0;  // The steps that the registers hold, each stage's rounded up so that the groups could be even.
  bool first_ = true;
};

/// A CPU thread takes many micro-tiles in turn, and adds each to totals in scratch after every stage.
template <class Tile, class Element, class Work>
class CachedGramSums {
 public:
  template <Team T>
  GRIDSTRIDE_FUNCTION CachedGramSums(const T& team, const GramUnit<Element>& unit, const GramTiling& tiling,
                                     const GramStage& stage, Work* scratch)
      : unit_(unit),
        tiling_(tiling),
        depth_(stage.depth),
        count_(locate_micro_tile<Micro>(unit, 0).count),
        totals_(reinterpret_cast<double*>(scratch + stage.totals_offset)) {
    for_each_own(team, [&](int /*own*/, const MicroPlace& place) {
      for (int i = 0; i < Micro::rows; ++i) store(total(place, i), TotalsRow{});
    });
    clear_padding(team, unit.a.columns, scratch, stage.a_pitch);
    clear_padding(team, unit.b.columns, scratch + stage.b_offset, stage.b_pitch);
  }

  /// The stage holds the unit's rows from `row` on.
  template <Team T>
  GRIDSTRIDE_FUNCTION void add(const T& team, const StagedRows<Work>& a, const StagedRows<Work>& b, Index row,
                               int steps) const {
    // The next stage is fetched bit by bit between the products, if it is one run of memory.
    const Index stage_bytes = unit_.b.row_stride == unit_.b.columns ? depth_ * unit_.b.columns * sizeof(Element) : 0;
    const Index step_bytes = ceil_div(stage_bytes, Index{count_} * steps);
    for_each_own(team, [&](int own, const MicroPlace& place) {
      if (stage_bytes == 0) prefetch_part(next_stage(unit_.b, row, depth_), own, count_);
      if (!unit_.diagonal) prefetch_part(next_stage(unit_.a, row, depth_), own, count_);
      Micro micro;
      micro.reset(Dot{});
      const Work* a_row = a.data + place.top;
      const Work* b_row = b.data + place.left;
      GRIDSTRIDE_ROLLED
      for (int step = 0; step < steps; ++step, a_row += a.pitch, b_row += b.pitch) {
        prefetch(unit_.b.row(row).data, stage_bytes + (Index{own} * steps + step) * step_bytes);
        micro.step(Dot{}, a_row, Tile::a_width, b_row, Tile::width, 0);
      }
      add_to_totals(micro, total(place, 0));
    });
  }

  /// Copies the totals to the partial result.
  template <Team T>
  GRIDSTRIDE_FUNCTION void finish(const T& team) const {
    for_each_own(team, [&](int /*own*/, const MicroPlace& place) {
      for (int i = 0; i < Micro::rows; ++i)
        store(unit_.partial + (place.top + i) * tiling_.partial_pitch + place.left, load<TotalsRow>(total(place, i)));
    });
    team.barrier();  // The totals may be cleared.
  }

  GRIDSTRIDE_FUNCTION Matrix<double> totals() const { return {totals_, unit_.rows, unit_.columns, pitch, 1}; }

 private:
  using Micro = MicroTile<Tile, Work>;
  using TotalsRow = Pack<double, Micro::columns>;
  static constexpr int pitch = totals_pitch<Tile>(Tile::rows);

  GRIDSTRIDE_FUNCTION double* total(const MicroPlace& place, int i) const {
    return totals_ + (place.top + i) * pitch + place.left;
  }

  template <Team T, class Visit>
  GRIDSTRIDE_FUNCTION void for_each_own(const T& team, const Visit& visit) const {
    for (int own = team.rank(); own < count_; own += team.size()) visit(own, locate_micro_tile<Micro>(unit_, own));
  }

  GRIDSTRIDE_FUNCTION static void add_to_totals(const Micro& micro, double* totals) {
    GRIDSTRIDE_UNROLL
    for (int i = 0; i < Micro::rows; ++i) {
      Pack<Work, Micro::columns> sums;
      GRIDSTRIDE_UNROLL
      for (int j = 0; j < Tile::b_panels; ++j) store(&sums[j * Tile::width], micro.states[i][j]);
      GRIDSTRIDE_VECTOR_LOOP
      for (int j = 0; j < Micro::columns; ++j) totals[i * pitch + j] += sums[j];
    }
  }

  /// Columns of padding are multiplied too. Nobody reads their results, but subnormal leftovers would be slow.
  template <Team T>
  GRIDSTRIDE_FUNCTION void clear_padding(const T& team, Index columns, Work* staged, int staged_pitch) const {
    constexpr int side = Micro::rows > Micro::columns ? Micro::rows : Micro::columns;
    if (staged_pitch == 0 || columns % (side / tiling_.fold) == 0) return;
    const int first = tiling_.fold > 1 ? 0 : static_cast<int>(columns) / Tile::width * Tile::width;
    for (int row = team.rank() * tiling_.fold; row < depth_; row += team.size() * tiling_.fold) {
      for (int at = first; at < round_up(static_cast<int>(columns), side); at += Tile::width)
        store(staged + row * staged_pitch + at, Simd<Work, Tile::width>(0));
    }
  }

  const GramUnit<Element>& unit_;
  const GramTiling& tiling_;
  int depth_;
  int count_;
  double* totals_;
};

}  // namespace gridstride::detail
