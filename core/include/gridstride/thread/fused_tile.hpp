// A GPU block's work in the fused strategy, for small and thin results: one launch, and no packed copy.
//
// A thread owns 4 x 4 entries of a tile whose sides are powers of two. The threads that a small tile leaves over form
// further groups, which share out the inner dimension. Operands of any layout arrive element by element, by cp.async,
// in two stages of [k][rows of a, rows of b].
#pragma once

#include <gridstride/thread/tiles.hpp>

namespace gridstride::detail {

template <class Job>
inline constexpr int fused_min_blocks = fused_blocks(sizeof(typename Job::T), Costly<decltype(Job::problem.op)>);

template <class T>
struct FusedMicroShape {
  static constexpr int width = access_bytes / sizeof(T);
  static constexpr int a_width = width;
  static constexpr int a_panels = fused_micro / width;
  static constexpr int b_panels = a_panels;
  static constexpr int depth = 1;
  static constexpr int rows = fused_micro;
  static constexpr int columns = fused_micro;
};

template <class T>
struct FusedTile {
  using Shape = FusedMicroShape<T>;
  using Micro = MicroTile<Shape, T>;

  int rows;
  int columns;
  int depth;

  GRIDSTRIDE_FUNCTION explicit FusedTile(const PairsTiling& tiling)
      : rows(tiling.rows), columns(tiling.columns), depth(tiling.depth) {}

  /// An odd number of vectors, so that eight successive k start in different banks.
  GRIDSTRIDE_FUNCTION int stage_pitch() const { return (rows + columns) | Shape::width; }
  GRIDSTRIDE_FUNCTION int pitch() const { return totals_pitch<Shape>(columns); }
  /// The stages, and later in their place each group's totals.
  GRIDSTRIDE_FUNCTION int scratch_size() const {
    return gridstride::max(2 * depth * stage_pitch(), fused_entries / columns * pitch());
  }

  /// Calls visit(slot, element, row) for this thread's part of a block of an operand that has `side` rows at most.
  template <Team Block, class Visit>
  GRIDSTRIDE_FUNCTION void for_each_slot(const Block& team, const Matrix<const T>& from, int side, T* stage,
                                         const Visit& visit) const {
    // A thread keeps to one row of a column-major operand, and to one k of any other. A warp then reads four rows by
    // eight k: whole sectors, which land in different banks.
    const bool down = from.column_major();
    const int kept = trailing_zeros(down ? side : depth);
    const int gap = fused_threads >> kept;
    const int low = down ? 0 : trailing_zeros(gridstride::min(gap, 4));
    const int rank = opaque(team.rank());
    const int fixed = rank >> low & ((1 << kept) - 1);
    const int first = (rank >> (kept + low) << low) + (rank & ((1 << low) - 1));
    if (fixed >= (down ? from.rows : from.columns)) return;
    const auto count = static_cast<int>(down ? from.columns : from.rows);
    const Line<const T> elements = down ? from.row(fixed, first) : from.column(fixed, first);
    const T* element = elements.data;
    T* slot = stage + (down ? first * stage_pitch() + fixed : fixed * stage_pitch() + first);
    const Index element_gap = gap * elements.stride;
    const int slot_gap = down ? gap * stage_pitch() : gap;
    const auto visit_next = [&](int at) {
      visit(slot, element, down ? fixed : at);
      slot += slot_gap;
      element += element_gap;
    };
    int at = first;
    GRIDSTRIDE_ROLLED
    for (; at + 3 * gap < count; at += 4 * gap) {
      GRIDSTRIDE_UNROLL
      for (int i = 0; i < 4; ++i) visit_next(at + i * gap);
    }
    GRIDSTRIDE_ROLLED
    for (; at < count; at += gap) visit_next(at);
  }

  /// Leaves the tile at the start of scratch. The whole block calls it.
  template <Team Block, class Job>
  GRIDSTRIDE_FUNCTION void multiply(const Block& team, const Job& job, const Unit& unit, T* scratch) const {
    const auto& problem = job.problem;
    const auto stage_of = [&](Index step) { return scratch + (step & 1) * (depth * stage_pitch()); };
    const auto count_of = [&](Index step) { return clipped(step * depth, depth, problem.a.columns); };
    const auto for_both = [&](Index step, const auto& visit) {
      GRIDSTRIDE_UNROLL
      for (int side = 0; side < 2; ++side) {
        const bool left = side == 0;
        const Index top = left ? unit.top : unit.left;
        const RowFrame* frames = left ? problem.a_frames : problem.b_frames;
        const Matrix<const T> operand = left ? problem.a : problem.b;
        for_each_slot(team, operand.block(top, step * depth, left ? unit.rows : unit.columns, count_of(step)),
                      left ? rows : columns, stage_of(step) + (left ? 0 : rows),
                      [&](T* slot, const T* element, int row) { visit(slot, element, frames, top + row); });
      }
    };
    const Place place(team, *this);
    const bool present = place.row < unit.rows && place.column < unit.columns;
    Micro micro;
    Micro total;
    micro.reset(problem.op);
    total.reset(problem.op);
    GRIDSTRIDE_ROLLED
    for (Index step = unit.first_step - 1; step < unit.end_step; ++step) {
      const bool arrived = step >= unit.first_step;
      wait_for_copies();
      if constexpr (HasUsual<decltype(problem.op), T> && Suspects<decltype(problem.op), T>) {
        const UsualValues<T> usual = job.packed.watch.usual;
        unsigned unusual = 0;
        if (arrived) for_both(step, [&](T* slot, auto...) { unusual |= unsigned{!usual.contains(*slot)}; });
        if (unusual != 0) job.packed.watch.report(unusual);
      } else if constexpr (std::same_as<decltype(problem.op), HalfChord>) {
        const auto frame = [](T* slot, const T*, const RowFrame* frames, Index row) {
          *slot = static_cast<T>(frames[row](*slot));
        };
        if (arrived) for_both(step, frame);
      }
      team.barrier();  // This step has arrived, and all have left the stage that is filled next.
      if (step + 1 < unit.end_step)
        for_both(step + 1, [](T* slot, const T* element, auto...) { copy_async<sizeof(T)>(slot, element); });
      commit_copies();
      if (!arrived || !present) continue;
      with_stepper(problem.op, [&](const auto& stepper) {
        advance(stepper, micro, place, stage_of(step), step * depth, count_of(step));
      });
      if ((step + 1 - unit.first_step) * depth % run_length == 0 || step + 1 == unit.end_step) {
        total.absorb(problem.op, micro);
        micro.reset(problem.op);
      }
    }
    team.barrier();  // The stages are done with.
    total.flush(problem.op, scratch + (place.group * rows + place.row) * pitch() + place.column, pitch(),
                rows / Shape::a_panels, columns / Shape::b_panels, true);
    if (place.groups > 1) merge_groups_of(team, problem.op, place.groups, scratch);
  }

 private:
  /// A thread's first row and column in the tile, and its group.
  struct Place {
    int row;
    int column;
    int group;
    int groups;

    template <Team Block>
    GRIDSTRIDE_FUNCTION Place(const Block& team, const FusedTile& tile) {
      const Seat across = seat_in(team, tile.columns / fused_micro);
      const int down = tile.rows / fused_micro;
      row = (across.group & (down - 1)) * Shape::width;
      column = across.lane * Shape::width;
      group = across.group >> trailing_zeros(down);
      groups = across.groups >> trailing_zeros(down);
    }
  };

  template <class Op>
  GRIDSTRIDE_FUNCTION void advance(const Op& op, Micro& micro, const Place& place, const T* stage, Index position,
                                   int count) const {
    const auto step = [&](int k) {
      const T* line = stage + k * stage_pitch();
      micro.step(op, line + place.row, rows / Shape::a_panels, line + rows + place.column, columns / Shape::b_panels,
                 position + k);
    };
    constexpr int batch = Costly<Op> || !Real<T> ? 0 : Shape::width;
    int k = place.group;
    GRIDSTRIDE_ROLLED
    for (; batch > 0 && k + (batch - 1) * place.groups < count; k += batch * place.groups) {
      GRIDSTRIDE_UNROLL
      for (int i = 0; i < batch; ++i) step(k + i * place.groups);
    }
    GRIDSTRIDE_ROLLED
    for (; k < count; k += place.groups) step(k);
  }

  template <Team Block, class Op>
  GRIDSTRIDE_FUNCTION void merge_groups_of(const Block& team, const Op& op, int groups, T* totals) const {
    team.barrier();  // Every group's totals are in.
    const Seat seat = seat_in(team, columns);
    for (int row = seat.group; row < rows; row += seat.groups) {
      T* entry = totals + row * pitch() + seat.lane;
      T merged = *entry;
      for (int group = 1; group < groups; ++group) merged = op.merge(merged, entry[group * rows * pitch()]);
      *entry = merged;
    }
  }
};

template <Team Block, class Job, class T>
GRIDSTRIDE_FUNCTION void multiply_fused_tiles(const Block& team, const Job& job, T* scratch) {
  const FusedTile<T> tile(job.tiling);
  for (Index index = team.block(); index < job.tiling.units; index += team.blocks()) {
    const Unit unit = unit_of(job, index);
    if (!unit.wanted) continue;
    tile.multiply(team, job, unit, scratch);
    team.barrier();  // The totals are complete. The next tile's first barrier protects them from its copies.
    deliver<true>(team, job, unit, scratch, tile.pitch());
  }
}

}  // namespace gridstride::detail
