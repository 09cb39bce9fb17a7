// The pairs engine: sink(i, j, op over k of (a[i, k], b[j, k])).
//
// One launch packs the operands into panels, unless the strategy is fused. In the next, teams stride over tiles of the
// result, and members own micro-tiles in registers: one each on a GPU, which stages the panels through scratch, and
// many on a CPU, whose caches do the staging. Micro-tiles add up in the team's totals, and the sink takes the finished
// tile from there.
#pragma once

#include <gridstride/engines/launch.hpp>
#include <gridstride/thread/cached_tile.hpp>
#include <gridstride/thread/direct.hpp>
#include <gridstride/thread/fused_tile.hpp>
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
    auto* scratch = team.template scratch<Element>(scratch_size<T::Walk::gpu>(job.tiling, team.size()));
    const auto for_each_tile = [&](Element* totals, const auto& multiply) {
      for (Index index = team.block(); index < job.tiling.units; index += team.blocks()) {
        const Unit unit = unit_of(job, index);
        if (!unit.wanted) continue;
        multiply(unit, totals);
        team.barrier();  // All micro-tiles are in the totals.
        deliver<!T::Walk::gpu>(team, job, T::Walk::gpu ? unit_of(job, opaque(index)) : unit, totals, pitch);
        team.barrier();  // The totals may be overwritten.
      }
    };
    if constexpr (T::Walk::gpu) {
      for_each_tile(job.totals + team.block() * job.tiling.rows * pitch, [&](const Unit& unit, Element* totals) {
        StagedTile<Tile, Element>(opaque(team.rank()))
            .template multiply<Tile::stages>(team, job, job.problem.op, unit, scratch, totals);
      });
    } else {
      CachedTile<Tile, Element> tile(team, job.tiling, scratch);
      for_each_tile(scratch, [&](const Unit& unit, Element* /*totals*/) { tile.multiply(team, job, unit); });
    }
  }

  template <bool Gpu>
  GRIDSTRIDE_FUNCTION static int scratch_size([[maybe_unused]] const PairsTiling& tiling,
                                              [[maybe_unused]] int threads) {
    if constexpr (Gpu) {
      return Tile::stages * StagedTile<Tile, Element>::stage_size;
    } else {
      return CachedTile<Tile, Element>::scratch_size(tiling, threads);
    }
  }
};

/// The fused strategy on a GPU. A CPU's differs too little from the tiled one to need a kernel of its own.
template <class Job>
struct FusedKernel : KernelTraits<fused_threads, fused_min_blocks<Job>> {
  Job job;

  template <Team T>
  GRIDSTRIDE_FUNCTION void operator()(const T& team) const {
    using Element = typename Job::T;
    multiply_fused_tiles(team, job, team.template scratch<Element>(FusedTile<Element>(job.tiling).scratch_size()));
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
    multiply_tiles_direct<Width>(team, job, team.template scratch<typename Problem::Element>(job.staged_size));
  }
};

template <class Tuning, class Exec, class Problem, class Tile>
void launch_portable(const Exec& exec, const TiledJob<Problem, Tile>& job, Plan& plan) {
  using Job = TiledJob<Problem, Tile>;
  using Element = typename Problem::Element;
  constexpr bool gpu = Tuning::Walk::gpu;
  const int threads = gpu ? pack_threads : plan.threads;
  const auto multiply = [&](int scratch, const auto& kernel) {
    plan.scratch_bytes =
        launch_teams<Tuning>(exec, job.tiling.fused ? "gridstride::pairs::fused" : "gridstride::pairs::tiled",
                             plan.blocks, plan.threads, scratch * sizeof(Element), kernel);
  };
  if (!job.tiling.fused) {
    launch_teams<Tuning>(exec, "gridstride::pairs::pack", job.packed.blocks, threads, 0,
                         PackKernel<decltype(job.packed)>{{}, job.packed});
  }
  if (!gpu || !job.tiling.fused) {
    using Kernel = TiledKernel<Problem, Tile>;
    multiply(Kernel::template scratch_size<gpu>(job.tiling, plan.threads), Kernel{{}, job});
  } else if constexpr (gpu && MayBeSmall<Job>) {
    multiply(FusedTile<Element>(job.tiling).scratch_size(), FusedKernel<Job>{{}, job});
  }
  if constexpr (MayBeSmall<Job>) {
    if (job.tiling.splits == 1) return;
    launch_teams<Tuning>(exec, "gridstride::pairs::merge", job.tiling.merge_blocks, threads, 0,
                         MergeSplitsKernel<Job>{{}, job});
  }
}

template <class Tuning, class Exec, class Problem>
void launch_portable(const Exec& exec, const DirectJob<Problem>& job, Plan& plan) {
  constexpr int width = Tuning::template Tile<typename Problem::Element>::width;
  plan.scratch_bytes =
      launch_teams<Tuning>(exec, "gridstride::pairs::direct", plan.blocks, plan.threads,
                           job.staged_size * sizeof(typename Problem::Element), DirectKernel<Problem, width>{{}, job});
}

}  // namespace gridstride::detail
