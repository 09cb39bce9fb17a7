// A GPU block's main loop in the tiled strategy.
#pragma once

#include <gridstride/thread/ordered_steps.hpp>
#include <gridstride/thread/tiles.hpp>

namespace gridstride::detail {

template <class Op>
concept BuiltInComparison =
    std::same_as<Op, Chebyshev> || std::same_as<Op, MinPlus> || std::same_as<Op, MaxPlus> || std::same_as<Op, MaxMin>;

/// A GPU block with one micro-tile a thread, and its stages of panels in scratch.
template <PairsTile Tile, class T>
struct StagedTile {
  static constexpr int thread_rows = Tile::rows / MicroTile<Tile, T>::rows;
  static constexpr int thread_columns = Tile::columns / MicroTile<Tile, T>::columns;
  static constexpr int threads = thread_rows * thread_columns;
  static constexpr int a_count = Tile::rows / Tile::width;
  static constexpr int b_count = Tile::columns / Tile::width;
  static constexpr int panel_size = Tile::depth * Tile::width;
  static constexpr int panel_pitch = panel_size + Tile::width;  // Neighbouring panels start in different banks.
  static constexpr int stage_size = (a_count + b_count) * panel_pitch;
  static constexpr int pitch = totals_pitch<Tile>(Tile::columns);
  static constexpr int steps_per_run = run_length / Tile::depth;
  static_assert(Tile::a_width == Tile::width && Tile::width * sizeof(T) == access_bytes);
  static_assert(thread_rows % 4 == 0 && thread_columns % 8 == 0 && threads % Tile::depth == 0);

  int row;
  int column;
  int copy_panel;
  int copy_offset;

  // A warp is 4 x 8 threads in Z order: a 16-byte read of scratch takes half the cycles if pairs of lanes share it.
  GRIDSTRIDE_FUNCTION explicit StagedTile(int rank)
      : row(rank / 32 / (thread_columns / 8) * 4 + (rank >> 3 & 2) + (rank & 1)),
        column(rank / 32 % (thread_columns / 8) * 8 + (rank >> 1 & 7)),
        copy_panel(rank / Tile::depth),
        copy_offset(rank % Tile::depth * Tile::width) {}

  /// Starts this thread's copies, of the `present` panels from its first on. The rest keep stale values, whose results
  /// nobody reads.
  template <int Count, class Target>
  GRIDSTRIDE_FUNCTION void copy_panels(Target to, const T* from, int present) const {
    constexpr int at_once = threads / Tile::depth;
    const auto copy = [&](int panel) {
      copy_async<access_bytes>(to + panel * panel_pitch * int{sizeof(T)}, from + panel * panel_size);
    };
    if (present >= Count - at_once + 1) {
      GRIDSTRIDE_UNROLL
      for (int panel = 0; panel < Count; panel += at_once) copy(panel);
    } else {
      GRIDSTRIDE_ROLLED
      for (int panel = 0; panel < present; panel += at_once) copy(panel);
    }
  }

  /// The main loop over a unit's steps, with `Stages - 1` of them in flight. Leaves the tile in `totals`.
  template <int Stages, Team Block, class Job, class Op>
  GRIDSTRIDE_FUNCTION void multiply(const Block& team, const Job& job, const Op& op, const Unit& unit, T* stages,
                                    T* totals) const {
    const int mine = copy_panel * panel_size + copy_offset;
    const T* a = job.packed.a.panels.at(unit.first_step, unit.top / Tile::width) + mine;
    const T* b = job.packed.b.panels.at(unit.first_step, unit.left / Tile::width) + mine;
    const auto target = opaque(copy_target(stages + copy_panel * panel_pitch + copy_offset));
    const int a_present = ceil_div(unit.rows, Tile::width) - copy_panel;
    const int b_present = ceil_div(unit.columns, Tile::width) - copy_panel;
    const auto steps = static_cast<int>(unit.end_step - unit.first_step);
    const int last_count = clipped((unit.end_step - 1) * Tile::depth, Tile::depth, job.problem.a.columns);
    const auto start_copy = [&](int step, int stage) {
      if (step < steps) {
        const auto to = target + stage * stage_size * int{sizeof(T)};
        copy_panels<a_count>(to, a, a_present);
        copy_panels<b_count>(to + a_count * panel_pitch * int{sizeof(T)}, b, b_present);
        a += job.packed.a.panels.count * panel_size;
        b += job.packed.b.panels.count * panel_size;
      }
      commit_copies();
    };
    GRIDSTRIDE_UNROLL
    for (int step = 0; step < Stages - 1; ++step) start_copy(step, step);

    MicroTile<Tile, T> micro;
    int stage = 0;
    constexpr bool ordered = HasOrderedSteps<Op, T> && Block::warp > 1;
    [[maybe_unused]] Ordering ordering = Ordering::plain;
    if constexpr (ordered) ordering = first_ordering<Op>(job.packed.watch);
    // The NaN rule costs floats nothing, and doubles a second comparison. A user's relaxed steps are for the CPU.
    constexpr bool may_relax = std::same_as<T, double> && BuiltInComparison<Op>;
    for (int step = 0; step < steps;) {
      const bool first = step == 0;
      micro.reset(op);
      GRIDSTRIDE_ROLLED
      do {
        const bool relaxes = may_relax && !job.packed.watch.saw(Seen::unusual);  // No register is free to keep it.
        wait_for_copies<Stages - 2>();
        team.barrier();  // This step's panels have arrived, and all have left the stage that is filled next.
        start_copy(step + Stages - 1, stage == 0 ? Stages - 1 : stage - 1);
        const T* panels = stages + stage * stage_size;
        const int count = step == steps - 1 ? last_count : Tile::depth;
        const auto with_panels = [&](const auto& advance) {
          advance(panels + row * panel_pitch, thread_rows * panel_pitch, panels + (a_count + column) * panel_pitch,
                  thread_columns * panel_pitch, (unit.first_step + step) * Tile::depth);
        };
        const auto advance_whole = [&](const auto& stepper) {
          with_panels([&](auto... where) { micro.advance_whole(stepper, where...); });
        };
        if (may_relax && (!relaxes || count < Tile::depth)) {
          with_panels([&](auto... where) { micro.advance_rolled(op, where..., count, [] {}); });
        } else if constexpr (may_relax) {
          advance_whole(op.relaxed());
        } else if (!ordered || ordering == Ordering::plain || count < Tile::depth) {
          with_panels([&](auto... where) { micro.advance(op, where..., count); });
        } else if constexpr (ordered) {
          if (ordering == Ordering::one_sign) {
            advance_whole(OrderedStep<Op::seeks_minimum, Ordering::one_sign>{});
          } else {
            advance_whole(OrderedStep<Op::seeks_minimum, Ordering::winning>{});
          }
        }
        stage = stage == Stages - 1 ? 0 : stage + 1;
        ++step;
      } while (step < steps && step % steps_per_run != 0);
      const StagedTile again(opaque(team.rank()));
      micro.flush(op, totals + (again.row * pitch + again.column) * Tile::width, pitch, thread_rows * Tile::width,
                  thread_columns * Tile::width, first);
      if constexpr (ordered) {
        if (ordering == Ordering::plain && step < steps && !job.packed.watch.saw(Seen::unusual) &&
            lanes_where(!micro.all_of([](float total) { return has_winning_sign<Op>(total); })) == 0) {
          ordering = Ordering::winning;
        }
      }
    }
  }
};

}  // namespace gridstride::detail
