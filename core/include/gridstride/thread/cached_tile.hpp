// A CPU's main loop over a tile. A micro-tile's panels of b stay in the first-level cache while the tile's panels of a
// go by, and micro-tiles add up in the totals.
#pragma once

#include <gridstride/thread/tiles.hpp>

namespace gridstride::detail {

template <PairsTile Tile, class T>
class CachedTile {
 public:
  using Micro = MicroTile<Tile, T>;
  static_assert(Tile::depth <= run_length && Tile::a_panels == 1);

  /// The totals, and for the fused strategy a step of a and each thread's panels of b.
  GRIDSTRIDE_FUNCTION static int scratch_size(const PairsTiling& tiling, int threads) {
    return tiling.rows * totals_pitch<Tile>(tiling.columns) +
           (tiling.fused ? (tiling.rows + threads * Micro::columns) * tiling.depth : 0);
  }

  template <Team Block>
  GRIDSTRIDE_FUNCTION CachedTile(const Block& team, const PairsTiling& tiling, T* scratch)
      : totals_(scratch), pitch_(totals_pitch<Tile>(tiling.columns)) {
    if (!tiling.fused) return;
    T* panels = scratch + tiling.rows * pitch_;
    own_b_ = panels + team.rank() * Micro::columns * tiling.depth;
    own_a_ = panels + team.size() * Micro::columns * tiling.depth;
  }

  /// Leaves the tile in the totals, at the start of scratch.
  template <Team Block, class Job>
  GRIDSTRIDE_FUNCTION void multiply(const Block& team, const Job& job, const Unit& unit) {
    const auto& packed = job.packed;
    const int across = ceil_div(unit.columns, Micro::columns);
    for (Index step = unit.first_step; step < unit.end_step; ++step) {
      const T* a = job.tiling.fused ? pack_a(team, job, unit, step) : packed.a.panels.at(step, unit.top / Micro::rows);
      for (int j = team.rank(); j < across; j += team.size()) {
        const Index panel = unit.left / Tile::width + j * Tile::b_panels;
        if (job.tiling.fused)
          pack_on_cpu<Block>(packed.b, packed.watch, step, panel, panel + Tile::b_panels, 1, own_b_);
        const T* b = job.tiling.fused ? own_b_ : packed.b.panels.at(step, panel);
        if constexpr (Real<T> && HasRelaxed<decltype(job.problem.op)>) {
          if (!packed.watch.saw(Seen::unusual)) {
            multiply_column(job, job.problem.op.relaxed(), unit, step, j, a, b);
            continue;
          }
        }
        multiply_column(job, job.problem.op, unit, step, j, a, b);
      }
    }
  }

 private:
  /// A core has room for a dozen or so lines on their way, and stalls if asked for more. So it asks bit by bit.
  struct Fetcher {
    const T* panels;
    Index next;
    Index step_bytes;

    GRIDSTRIDE_FUNCTION void fetch_some() {
      prefetch(panels, next);
      next += step_bytes;
    }
  };

  /// A block that folds rows meets many tiles of the same ones, and packs them once.
  template <Team Block, class Job>
  GRIDSTRIDE_FUNCTION const T* pack_a(const Block& team, const Job& job, const Unit& unit, Index step) {
    if (unit.top == packed_top_ && step == packed_step_) return own_a_;
    packed_top_ = unit.top;
    packed_step_ = step;
    const Index first = unit.top / Micro::rows;
    const int panels = ceil_div(unit.rows, Micro::rows);
    team.barrier();  // All have left the last step.
    if (team.rank() < panels) {
      pack_on_cpu<Block>(job.packed.a, job.packed.watch, step, first + team.rank(), first + panels, team.size(),
                         own_a_ + team.rank() * Micro::rows * job.tiling.depth);
    }
    team.barrier();  // This step is packed.
    return own_a_;
  }

  /// One step of the j-th column of micro-tiles. Inlined, it loses registers to its caller, and GCC spills its states.
  template <class Job, class Op>
  GRIDSTRIDE_COLD_FUNCTION __attribute__((flatten)) void multiply_column(const Job& job, const Op& op, const Unit& unit,
                                                                         Index step, int j, const T* a,
                                                                         const T* b) const {
    const int depth = job.tiling.depth;
    const int down = ceil_div(unit.rows, Micro::rows);
    const int across = ceil_div(unit.columns, Micro::columns);
    // Each micro-tile fetches its share of what was packed for it to read next: b's next panels, and a's next step.
    constexpr int element = sizeof(T);
    const bool more_steps = !job.tiling.fused && step + 1 < unit.end_step;
    const bool more_columns = !job.tiling.fused && j + 1 < across;
    const Index a_bytes = more_steps ? ceil_div(Micro::rows * element, across) : 0;
    const Index b_bytes = more_steps || more_columns ? ceil_div(Micro::columns * element, down) : 0;
    const T* next_a = more_steps ? job.packed.a.panels.at(step + 1, unit.top / Micro::rows) : a;
    const T* next_b = more_steps && !more_columns ? job.packed.b.panels.at(step + 1, unit.left / Tile::width)
                                                  : b + Micro::columns * depth;
    const int count = clipped(step * depth, depth, job.problem.a.columns);
    for (int i = 0; i < down; ++i) {
      Fetcher a_share{next_a, a_bytes * depth * (j * down + i), a_bytes};
      Fetcher b_share{next_b, b_bytes * depth * i, b_bytes};
      Micro micro;
      micro.reset(op);
      micro.advance_rolled(op, a + i * Micro::rows * depth, 0, b, Tile::width * depth, step * depth, count, [&] {
        a_share.fetch_some();
        b_share.fetch_some();
      });
      micro.flush(op, totals_ + i * Micro::rows * pitch_ + j * Micro::columns, pitch_, 0, Tile::width,
                  step == unit.first_step);
    }
  }

  T* totals_;
  int pitch_;
  T* own_a_ = nullptr;
  T* own_b_ = nullptr;
  Index packed_top_ = -1;
  Index packed_step_ = -1;
};

}  // namespace gridstride::detail
