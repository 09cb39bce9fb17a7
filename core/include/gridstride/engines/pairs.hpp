// The pairs engine: sink(i, j, op over k of (a[i, k], b[j, k])).
//
// One launch packs the operands into panels. In the next, teams stride over tiles of the result, and members own
// micro-tiles in registers: one each on a GPU, which stages the panels through scratch, and many on a CPU, whose caches
// do the staging. Micro-tiles add up in the team's totals, and the sink takes the finished tile from there.
#pragma once

#include <gridstride/engines/launch.hpp>
#include <gridstride/thread/direct.hpp>
#include <gridstride/thread/staged_tile.hpp>

namespace gridstride::detail {

template <class Job>
struct PackKernel : KernelTraits<pack_threads> {
  Job job;

  template <Team T>
  GRIDSTRIDE_FUNCTION void operator()(const T& team) const {
    pack_operands(team, job);
  }
};

/// A CPU's main loop. A micro-tile's panels of b stay in the first-level cache while the tile's panels of a go by.
template <Team T, class Problem, class Tile, class Op, class Element>
GRIDSTRIDE_FUNCTION void multiply_in_cache(const T& team, const TiledJob<Problem, Tile>& job, const Op& op,
                                           const Unit& unit, Element* totals, int pitch) {
  using Micro = MicroTile<Tile, Element>;
  static_assert(Tile::depth <= run_length && Tile::a_panels == 1);
  const int depth = job.tiling.depth;
  const int down = ceil_div(unit.rows, Micro::rows);
  const int across = ceil_div(unit.columns, Micro::columns);
  constexpr int line = cache_line_bytes / sizeof(Element);
  const int a_lines = ceil_div(Micro::rows * depth, line * across);
  const int b_lines = ceil_div(Micro::columns * depth, line * down);
  const auto prefetch_share = [](const Element* panels, int share, int lines) {
    for (int i = 0; i < lines; ++i) prefetch(panels, Index{share * lines + i} * cache_line_bytes);
  };

  for (Index step = unit.first_step; step < unit.end_step; ++step) {
    const auto a_of = [&](Index of) { return job.packed.a.panels.at(of, unit.top / Tile::a_width); };
    const auto b_of = [&](Index of) { return job.packed.b.panels.at(of, unit.left / Tile::width); };
    const int count = clipped(step * depth, depth, job.problem.a.columns);
    for (int j = team.rank(); j < across; j += team.size()) {
      for (int i = 0; i < down; ++i) {
        // Each micro-tile fetches its share of what comes next: b's next panels, and a's next step.
        if (step + 1 < unit.end_step) prefetch_share(a_of(step + 1), j * down + i, a_lines);
        if (j + 1 < across) {
          prefetch_share(b_of(step), (j + 1) * down + i, b_lines);
        } else if (step + 1 < unit.end_step) {
          prefetch_share(b_of(step + 1), i, b_lines);
        }
        Micro micro;
        micro.reset(op);
        micro.advance(op, a_of(step) + i * Micro::rows * depth, 0, b_of(step) + j * Micro::columns * depth,
                      Tile::width * depth, step * depth, count);
        micro.flush(op, totals + i * Micro::rows * pitch + j * Micro::columns, pitch, 0, Tile::width,
                    step == unit.first_step);
      }
    }
  }
}

template <class Tile>
inline constexpr int tile_threads = Tile::rows / (Tile::a_panels * Tile::a_width) *
                                    (Tile::columns / (Tile::b_panels * Tile::width));

template <class Problem, class Tile>
struct TiledKernel : KernelTraits<tile_threads<Tile>, Tile::min_blocks, true> {
  using Element = typename Problem::Element;
  TiledJob<Problem, Tile> job;

  template <Team T>
  GRIDSTRIDE_FUNCTION void operator()(const T& team) const {
    if (job.problem.gate.shut() || team.block() >= job.tiling.units) return;
    const int pitch = totals_pitch<Tile>(T::Walk::gpu ? Tile::columns : job.tiling.columns);
    auto* scratch = team.template scratch<Element>(scratch_size<T::Walk::gpu>(job.tiling));
    Element* totals = T::Walk::gpu ? job.totals + team.block() * job.tiling.rows * pitch : scratch;
    for (Index index = team.block(); index < job.tiling.units; index += team.blocks()) {
      const Unit unit = unit_of(job, index);
      if (!unit.wanted) continue;
      if constexpr (T::Walk::gpu) {
        StagedTile<Tile, Element>(opaque(team.rank()))
            .template multiply<Tile::stages>(team, job, job.problem.op, unit, scratch, totals);
      } else if constexpr (Real<Element> && HasRelaxed<typename Problem::Operation>) {
        if (job.packed.watch.saw(Seen::unusual)) {
          multiply_in_cache(team, job, job.problem.op, unit, totals, pitch);
        } else {
          multiply_in_cache(team, job, job.problem.op.relaxed(), unit, totals, pitch);
        }
      } else {
        multiply_in_cache(team, job, job.problem.op, unit, totals, pitch);
      }
      team.barrier();  // All micro-tiles are in the totals.
      deliver(team, job, unit_of(job, opaque(index)), totals, pitch);
      team.barrier();  // The totals may be overwritten.
    }
  }

  /// Scratch holds a GPU's stages, but a CPU's totals.
  template <bool Gpu>
  GRIDSTRIDE_FUNCTION static int scratch_size([[maybe_unused]] const PairsTiling& tiling) {
    if constexpr (Gpu) {
      return Tile::stages * StagedTile<Tile, Element>::stage_size;
    } else {
      return tiling.rows * totals_pitch<Tile>(tiling.columns);
    }
  }
};

template <class Job>
struct MergeSplitsKernel : KernelTraits<pack_threads> {
  Job job;

  template <Team T>
  GRIDSTRIDE_FUNCTION void operator()(const T& team) const {
    merge_splits(team, job);
  }
};

template <class Problem, int Width>
struct DirectKernel : KernelTraits<direct_threads, 3> {
  DirectJob<Problem> job;

  template <Team T>
  GRIDSTRIDE_FUNCTION void operator()(const T& team) const {
    multiply_tiles_direct<Width>(team, job);
  }
};

template <class Tuning, class Exec, class Problem, class Tile>
void launch_portable(const Exec& exec, const TiledJob<Problem, Tile>& job, Plan& plan) {
  using Kernel = TiledKernel<Problem, Tile>;
  constexpr std::size_t element_bytes = sizeof(typename Problem::Element);
  const int threads = Tuning::Walk::gpu ? pack_threads : plan.threads;
  launch_step<Tuning>(exec, "gridstride::pairs::pack", job.packed.blocks, threads, 0,
                      PackKernel<decltype(job.packed)>{{}, job.packed});
  const std::size_t scratch = Kernel::template scratch_size<Tuning::Walk::gpu>(job.tiling) * element_bytes;
  plan.scratch_bytes =
      launch_teams<Tuning>(exec, "gridstride::pairs::tiled", plan.blocks, plan.threads, scratch, Kernel{{}, job});
  if constexpr (Splittable<Tuning::Walk::gpu, decltype(job.problem.sink)>) {
    if (job.tiling.splits == 1) return;
    launch_teams<Tuning>(exec, "gridstride::pairs::merge", blocks_for(merge_units(job)), threads, 0,
                         MergeSplitsKernel<TiledJob<Problem, Tile>>{{}, job});
  }
}

template <class Tuning, class Exec, class Problem>
void launch_portable(const Exec& exec, const DirectJob<Problem>& job, Plan& plan) {
  constexpr int width = Tuning::template Tile<typename Problem::Element>::width;
  launch_teams<Tuning>(exec, "gridstride::pairs::direct", plan.blocks, plan.threads, 0,
                       DirectKernel<Problem, width>{{}, job});
}

}  // namespace gridstride::detail
