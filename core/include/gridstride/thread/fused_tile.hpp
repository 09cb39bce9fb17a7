// A GPU block's work in the fused strategy, for small and thin results: one launch, and no packed copy.
//
// A thread owns 4 x 4 entries of a tile whose sides are powers of two. The threads that a small tile leaves over form
// further groups, which share out the inner dimension. Operands of any layout arrive element by element, by cp.async,
// in two stages of [k][rows of a, rows of b].
#pragma once

#include <gridstride/thread/stage_walk.hpp>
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

  /// Leaves the tile at the start of scratch. The whole block calls it.
  template <Team Block, class Job>
  GRIDSTRIDE_FUNCTION void multiply(const Block& team, const Job& job, const Unit& unit, T* scratch) const {
    const auto& problem = job.problem;
    constexpr bool framed = std::same_as<decltype(problem.op), HalfChord>;
    const auto stage_of = [&](int step) { return scratch + (step & 1) * (depth * stage_pitch()); };
    Stream stream(team, *this, problem, unit);
    const auto start_copies = [&](int step) {
      const auto target = copy_target(stage_of(step));
      stream.next(*this, job.problem, step, [&](int slot, const T* element) {
        copy_async<sizeof(T)>(target + slot * int{sizeof(T)}, static_cast<const void*>(element));
      });
      commit_copies();
    };
    if constexpr (framed) find_frames(team, problem, unit);
    const Place place(team, *this);
    const bool present = place.row < unit.rows && place.column < unit.columns;
    Micro micro;
    Micro total;
    micro.reset(problem.op);
    total.reset(problem.op);
    GRIDSTRIDE_ROLLED
    for (int step = -1; step < stream.steps; ++step) {
      wait_for_copies();
      team.barrier();  // This step has arrived, and all have left the stage that is filled next.
      if (step + 1 < stream.steps) start_copies(step + 1);
      if (step < 0) continue;
      if constexpr (framed) apply_frames(team, problem, unit, stage_of(step), stream.count_of(step));
      if (!present) continue;
      with_stepper(problem.op, [&](const auto& stepper) {
        advance(stepper, micro, place, stage_of(step), (unit.first_step + step) * depth, stream.count_of(step));
      });
      if (unsigned(step + 1) * depth % run_length == 0 || step + 1 == stream.steps) {
        total.absorb(problem.op, micro);
        micro.reset(problem.op);
      }
    }
    team.barrier();  // The stages are done with.
    total.flush(problem.op, scratch + (place.group * rows + place.row) * pitch() + place.column, pitch(),
                rows / Shape::a_panels, columns / Shape::b_panels, true);
    if (place.groups > 1) merge_groups_of(team, problem.op, place.groups, scratch);
  }

  /// Reports any unusual operands of the tile, but reads them again only if some total could be wrong for that reason.
  /// The whole block calls it, after a barrier.
  template <Team Block, class Job>
  GRIDSTRIDE_FUNCTION void inspect_if_suspect(const Block& team, const Job& job, const Unit& unit, T* totals) const {
    const auto& op = job.problem.op;
    // Squares merge into a suspect sum only if a split's is suspect, or this near to overflow. Others can do anything.
    const auto headroom = static_cast<T>(2 * job.tiling.splits);
    const Seat seat = seat_in(team, columns);
    bool suspect = job.tiling.splits > 1 && !Filterable<decltype(job.problem.op)>;
    for (int row = seat.group; row < unit.rows && seat.lane < unit.columns; row += seat.groups) {
      const T total = totals[row * pitch() + seat.lane];
      suspect |= op.suspect(total) | op.suspect(total * headroom);
    }
    if (!any_thread(team, suspect, totals + pitch() + columns)) return;
    const UsualValues<T> usual = job.packed.watch.usual;
    Stream stream(team, *this, job.problem, unit);
    unsigned unusual = 0;
    for (int step = 0; step < stream.steps; ++step)
      stream.next(*this, job.problem, step,
                  [&](int /*slot*/, const T* element) { unusual |= unsigned{!usual.contains(*element)}; });
    job.packed.watch.report(unusual);
    team.barrier();  // Every thread has reported.
  }

 private:
  /// Both operands of a unit.
  struct Stream {
    StageWalk<T> a;
    StageWalk<T> b;
    int depth;
    int steps;
    int last_count;

    template <Team Block, class Problem>
    GRIDSTRIDE_FUNCTION Stream(const Block& team, const FusedTile& tile, const Problem& problem, const Unit& unit)
        : a(opaque(team.rank()), problem.a, unit.top, unit.rows, unit.first_step * tile.depth,
            {tile.rows, tile.depth, tile.stage_pitch()}),
          b(opaque(team.rank()), problem.b, unit.left, unit.columns, unit.first_step * tile.depth,
            {tile.columns, tile.depth, tile.stage_pitch()}),
          depth(tile.depth),
          steps(static_cast<int>(unit.end_step - unit.first_step)),
          last_count(clipped((unit.end_step - 1) * depth, depth, problem.a.columns)) {}

    GRIDSTRIDE_FUNCTION int count_of(int step) const { return step + 1 < steps ? depth : last_count; }

    /// Steps come in order.
    template <class Problem, class Visit>
    GRIDSTRIDE_FUNCTION void next(const FusedTile& tile, const Problem& problem, int step, const Visit& visit) {
      a.next(problem.a, tile.stage_pitch(), count_of(step), visit);
      b.next(problem.b, tile.stage_pitch(), count_of(step),
             [&](int slot, const T* element) { visit(tile.rows + slot, element); });
    }
  };

  /// `flag` is a free place of scratch.
  template <Team Block>
  GRIDSTRIDE_FUNCTION static bool any_thread(const Block& team, bool condition, T* flag) {
    if (team.rank() == 0) *reinterpret_cast<int*>(flag) = 0;
    team.barrier();  // The count is set.
    if (condition) take_number(reinterpret_cast<int*>(flag));
    team.barrier();  // It is complete.
    return *reinterpret_cast<int*>(flag) != 0;
  }

  /// A thread takes a row. Every tile that has it stores the same frame, and the first stage's barrier follows.
  template <Team Block, class Problem>
  GRIDSTRIDE_FUNCTION static void find_frames(const Block& team, const Problem& problem, const Unit& unit) {
    if (problem.unknown.frames == nullptr) return;
    const Fold<FindRowFrame, T> fold({{}, problem.unknown.centred});
    GRIDSTRIDE_ROLLED
    for (int at = team.rank(); at < unit.rows + unit.columns; at += team.size()) {
      const bool in_a = at < unit.rows;
      const Index row = in_a ? unit.top + at : unit.left + (at - unit.rows);
      auto state = fold.identity();
      walk_packs<typename Block::Walk, 1, 4, false>(
          0, static_cast<int>(problem.a.columns), 0, 1,
          [&](int k, const auto& element) { state = fold.step(state, k, element[0]); },
          in_a ? problem.a.row(row) : problem.b.row(row));
      problem.unknown.frames[in_a ? row : problem.a.rows + row] = fold.finish(state, problem.a.columns);
    }
  }

  /// A thread keeps to one row of each operand, whose frame then stays in registers.
  template <Team Block, class Problem>
  GRIDSTRIDE_FUNCTION void apply_frames(const Block& team, const Problem& problem, const Unit& unit, T* stage,
                                        int count) const {
    const auto apply = [&](const RowFrame* frames, int present, int side, T* first) {
      const Seat seat = seat_in(team, side);
      if (seat.lane >= present) return;
      const RowFrame frame = frames[seat.lane];
      T* slots = first + seat.lane;
      walk_packs<typename Block::Walk, 1, 4, false>(
          0, count, seat.group, seat.groups,
          [&](int k, const auto& element) { slots[k * stage_pitch()] = static_cast<T>(frame(element[0])); },
          Line<const T>{slots, stage_pitch()});
    };
    apply(problem.a_frames + unit.top, unit.rows, rows, stage);
    apply(problem.b_frames + unit.left, unit.columns, columns, stage + rows);
    team.barrier();  // The stage is framed.
  }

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
    if constexpr (HasUsual<decltype(job.problem.op), T> && Suspects<decltype(job.problem.op), T>)
      tile.inspect_if_suspect(team, job, unit, scratch);
    deliver<true>(team, job, unit, scratch, tile.pitch());
  }
}

}  // namespace gridstride::detail
