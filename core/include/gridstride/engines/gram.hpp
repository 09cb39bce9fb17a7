// The split strategy: out = beta out + alpha a' diag(weights) b, for a long inner dimension.
//
// A team takes one tile of the result over one split of the rows, a stage of rows at a time, and its members own
// micro-tiles. A second launch adds the splits in order; without any, a CPU finishes each tile at once.
#pragma once

#include <gridstride/engines/launch.hpp>

#include <gridstride/thread/block_moves.hpp>
#include <gridstride/thread/column_sums.hpp>
#include <gridstride/thread/gram_sums.hpp>
#include <gridstride/thread/tile_statistic.hpp>

namespace gridstride::detail {

template <class Element, class Work, class Tile>
struct GramKernel : KernelTraits<Tile::threads, Tile::min_blocks, true> {
  GramOperands<Element> operands;
  GramTiling tiling;
  double* partials;
  double* column_sums;
  GramStage stage;
  GramResult<Work> result;
  TileStatistic statistic;

  template <Team T>
  GRIDSTRIDE_FUNCTION void write_tile(const T& team, const GramUnit<Element>& unit, const Matrix<double>& sums) const {
    const auto write = [&](const auto& to) {
      write_sums(team, to, operands.symmetric, sums.read_only(), unit.top, unit.left);
    };
    if constexpr (std::same_as<Work, double>) finish_statistic(team, statistic, sums, unit.top, unit.left);
    if constexpr (!std::same_as<Element, Work>) {
      if (statistic.singles.data != nullptr) return write(GramResult<float>{statistic.singles, result.alpha, 0});
    }
    write(result);
  }

  /// Shows each stage of b, and its number of folded rows, to `on_stage`.
  template <Team T, class OnStage>
  GRIDSTRIDE_FUNCTION void multiply(const T& team, const GramUnit<Element>& unit, Work* scratch,
                                    const OnStage& on_stage) const {
    constexpr bool gpu = T::Walk::gpu;
    using Sums = std::conditional_t<gpu, GroupedGramSums<Tile, Element, Work>, CachedGramSums<Tile, Element, Work>>;
    Sums sums(team, unit, tiling, stage, scratch);
    const bool weighted = operands.weights.data != nullptr;
    Work* const a_centres = operands.centre.known() || weighted ? scratch + stage.centres_offset : nullptr;
    Work* const b_centres = operands.centre.known() ? a_centres + Tile::rows : nullptr;
    if (a_centres != nullptr) stage_centres(team, operands, tiling, unit.top, a_centres);
    if (b_centres != nullptr) stage_centres(team, operands, tiling, unit.left, b_centres);

    for (Index row = 0; row < unit.a.rows; row += stage.depth) {
      const int count = clipped(row, stage.depth, unit.a.rows);
      const auto rows_of = [&](const Matrix<const Element>& m) { return m.block(row, 0, count, m.columns); };
      team.barrier();  // All have left the previous stage.
      if (gpu) prefetch_block(team, next_stage(unit.b, row, stage.depth));
      if (gpu && !unit.diagonal) prefetch_block(team, next_stage(unit.a, row, stage.depth));
      const auto b =
          stage_rows<Tile>(team, tiling, rows_of(unit.b), b_centres, {}, scratch + stage.b_offset, stage.b_pitch);
      const auto a = unit.diagonal && !weighted
                         ? b
                         : stage_rows<Tile>(team, tiling, rows_of(unit.a), a_centres,
                                            weighted ? operands.weights.from(unit.first_row + row) : operands.weights,
                                            scratch, stage.a_pitch);
      team.barrier();  // The stage is ready.
      const int steps = ceil_div(count, tiling.fold);
      on_stage(b, steps);
      sums.add(team, a, b, row, steps);
    }

    if constexpr (!gpu) {
      if (finishes_gram(tiling, false)) {
        team.barrier();  // All totals are complete.
        write_tile(team, unit, sums.totals());
        return team.barrier();  // They may be cleared.
      }
    }
    sums.finish(team);
  }

  template <Team T>
  GRIDSTRIDE_FUNCTION void operator()(const T& team) const {
    auto* scratch = team.template scratch<Work>(stage.size);
    for (Index index = team.block(); index < tiling.tiles * tiling.splits; index += team.blocks()) {
      const GramUnit<Element> unit = gram_unit(operands, tiling, partials, index);
      if constexpr (sums_columns<Element, Work>) {
        ColumnSums<Tile, T> sums(team, column_sums == nullptr ? 0 : unit.columns);
        multiply(team, unit, scratch, [&](const StagedRows<Work>& rows, int count) { sums.add(rows, count); });
        if (column_sums != nullptr) sums.write(column_sums + index * column_sums_pitch(tiling), scratch);
      } else {
        multiply(team, unit, scratch, [](const StagedRows<Work>& /*rows*/, int /*count*/) {});
      }
    }
  }
};

template <class Job>
struct FinishGramKernel : KernelTraits<gram_finish_threads> {
  Job job;

  template <Team T>
  GRIDSTRIDE_FUNCTION void operator()(const T& team) const {
    finish_gram(team, job, team.template scratch<double>(gram_finish_scratch));
  }
};

template <class Tuning, class Tile, class Work, class Element>
GramStage gram_stage(const GramOperands<Element>& operands, const GramTiling& tiling) {
  using Micro = MicroTile<Tile, Work>;
  const auto pitch_of = [&](const Matrix<const Element>& m) {
    if (tiling.fold > 1) return tiling.stride;
    const int pitch = round_up(clipped(0, tiling.panel, m.columns), std::max(Micro::rows, Micro::columns));
    // Transposing into scratch writes down a column, which must not lie in one bank.
    if (Tuning::Walk::gpu) return m.column_major() ? pitch + Tile::width : pitch;
    // Nor must a CPU's micro-tile find its rows in a few sets of the first cache, if that cannot hold the whole stage.
    return Tile::rows > 64 ? pitch + cache_line_bytes / int{sizeof(Work)} : pitch;
  };
  const int b_pitch = pitch_of(operands.b);
  const bool one_panel = operands.symmetric && tiling.tiles == 1 && operands.weights.data == nullptr;
  const int a_pitch = one_panel ? 0 : pitch_of(operands.a);
  constexpr int room = Tile::stage_bytes / sizeof(Work);
  const int depth =
      clipped(0, std::min(room / (a_pitch + b_pitch) / 16 * 16, Tile::max_steps * tiling.fold), tiling.split_length);
  const int centres = Tuning::Walk::gpu ? room : depth * (a_pitch + b_pitch);
  const int totals = centres + 2 * Tile::rows;
  const int totals_size =
      Tuning::Walk::gpu ? 0 : Tile::rows * totals_pitch<Tile>(Tile::rows) * (std::same_as<Work, float> ? 2 : 1);
  return {depth, a_pitch, b_pitch, depth * a_pitch, centres, totals, totals + totals_size};
}

/// Calls f with the tile for a result of this shape.
template <class Tuning, class Work, class F>
auto with_gram_tile([[maybe_unused]] const GramShape& shape, const F& f) {
  if constexpr (!Tuning::Walk::gpu) {
    if (wide_cpu_gram_tiles_pay(shape)) return f(typename Tuning::template WideGramTile<Work>{});
  }
  return f(typename Tuning::template GramTile<Work>{});
}

template <class Tuning, class Work>
GramKernelShape portable_gram_shape(const GramShape& shape) {
  return with_gram_tile<Tuning, Work>(shape, []<class Tile>(Tile) {
    using Micro = MicroTile<Tile, Work>;
    return GramKernelShape{Tile::rows, std::max(Micro::rows, Micro::columns), Tile::threads, Tile::min_blocks};
  });
}

template <class T, class Out>
GramShape shape_of_gram(const GramProblem<T, Out>& problem) {
  const GramOperands<T>& operands = problem.operands;
  const bool weighted = operands.weights.data != nullptr;
  return {operands.a.rows, problem.out.rows, problem.out.columns, operands.symmetric, sizeof(Out), weighted};
}

template <class Tuning, class Exec, class Element, class Out>
void launch_portable(const Exec& exec, const GramJob<GramProblem<Element, Out>>& job, Plan& plan) {
  plan.scratch_bytes = with_gram_tile<Tuning, Out>(shape_of_gram(job.problem), [&]<class Tile>(Tile) {
    using Kernel = GramKernel<Element, Out, Tile>;
    const GramStage stage = gram_stage<Tuning, Tile, Out>(job.problem.operands, job.tiling);
    return launch_teams<Tuning>(exec, "gridstride::gram", plan.blocks, plan.threads, stage.size * sizeof(Out),
                                Kernel{{},
                                       job.problem.operands,
                                       job.tiling,
                                       job.partials,
                                       job.column_sums,
                                       stage,
                                       job.problem.result(),
                                       job.problem.statistic});
  });
  if (!Tuning::Walk::gpu && finishes_gram(job.tiling, false)) return;
  launch_teams<Tuning>(exec, "gridstride::gram::finish", job.tiling.finish_blocks, job.tiling.finish_threads,
                       gram_finish_scratch * sizeof(double),
                       FinishGramKernel<GramJob<GramProblem<Element, Out>>>{{}, job});
}

}  // namespace gridstride::detail
