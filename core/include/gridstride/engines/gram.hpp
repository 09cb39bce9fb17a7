// The split strategy: out = beta out + alpha a' diag(weights) b, for a long inner dimension.
//
// A team takes one tile of the result over one split of the rows, a stage of rows at a time. Members own micro-tiles,
// only those on or above the diagonal if the result is symmetric; on a GPU the threads that are left over form further
// groups, which share out the stage's rows. After each stage the registers are added to totals in double, so long sums
// do not drift. A second launch adds the splits in order; without any, a CPU finishes each tile at once.
#pragma once

#include <gridstride/engines/launch.hpp>

#include <gridstride/thread/block_moves.hpp>
#include <gridstride/thread/column_sums.hpp>
#include <gridstride/thread/gram.hpp>
#include <gridstride/thread/gram_stage.hpp>
#include <gridstride/thread/micro_tile.hpp>
#include <gridstride/thread/tile_statistic.hpp>

namespace gridstride::detail {

template <class Element, class Work, class Tile>
struct GramKernel : KernelTraits<Tile::threads, Tile::min_blocks, true> {
  using Micro = MicroTile<Tile, Work>;
  using TotalsRow = Pack<double, Micro::columns>;
  GramOperands<Element> operands;
  GramTiling tiling;
  double* partials;
  double* column_sums;
  GramStage stage;
  GramResult<Work> result;
  TileStatistic statistic;

  /// The micro-tiles of a unit are numbered along its rows. Returns how many there are, and the place of one.
  GRIDSTRIDE_FUNCTION static int locate(const GramUnit<Element>& unit, int wanted, int& top, int& left) {
    const int across = ceil_div(unit.columns, Micro::columns);
    int count = 0;
    for (int row = 0; row < unit.rows; row += Micro::rows) {
      const int first = unit.diagonal ? row / Micro::columns : 0;
      if (wanted >= count) {
        top = row;
        left = (first + wanted - count) * Micro::columns;
      }
      count += across - first;
    }
    return count;
  }

  GRIDSTRIDE_FUNCTION static void add_to_totals(const Micro& micro, double* totals, Index pitch) {
    GRIDSTRIDE_UNROLL
    for (int i = 0; i < Micro::rows; ++i) {
      Pack<Work, Micro::columns> sums;
      GRIDSTRIDE_UNROLL
      for (int j = 0; j < Tile::b_panels; ++j) store(&sums[j * Tile::width], micro.states[i][j]);
      GRIDSTRIDE_VECTOR_LOOP
      for (int j = 0; j < Micro::columns; ++j) totals[i * pitch + j] += sums[j];
    }
  }

  /// Columns of padding are multiplied too. Nobody reads their results, but subnormal leftovers would slow a CPU.
  template <Team T>
  GRIDSTRIDE_FUNCTION void clear_padding(const T& team, Index columns, Work* staged, int pitch) const {
    constexpr int side = Micro::rows > Micro::columns ? Micro::rows : Micro::columns;
    if (pitch == 0 || columns % (side / tiling.fold) == 0) return;
    const int first = tiling.fold > 1 ? 0 : static_cast<int>(columns) / Tile::width * Tile::width;
    for (int row = team.rank() * tiling.fold; row < stage.depth; row += team.size() * tiling.fold) {
      for (int at = first; at < round_up(static_cast<int>(columns), side); at += Tile::width)
        store(staged + row * pitch + at, Simd<Work, Tile::width>(0));
    }
  }

  struct AddRows {
    GRIDSTRIDE_FUNCTION TotalsRow merge(TotalsRow x, const TotalsRow& y) const {
      GRIDSTRIDE_UNROLL
      for (int j = 0; j < Micro::columns; ++j) x[j] += y[j];
      return x;
    }
  };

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
    int top = 0;
    int left = 0;
    const int count = locate(unit, 0, top, left);
    const Seat seat = gpu ? seat_in(team, count) : Seat{team.rank(), team.size(), 0, 1};
    const auto for_each_own = [&](const auto& visit) {
      if constexpr (gpu) {
        if (seat.group < seat.groups) visit(seat.lane);
      } else {
        for (int micro = seat.lane; micro < count; micro += seat.lanes) {
          locate(unit, micro, top, left);
          visit(micro);
        }
      }
    };
    const auto partial = [&](int i) { return unit.partial + (top + i) * tiling.partial_pitch + left; };
    locate(unit, seat.lane, top, left);
    // Half of a GPU's threads take their two vectors in the other order, so that neighbours read different banks.
    const int swapped = gpu && (left / Micro::columns & 4) != 0 ? Tile::width : 0;
    // A GPU thread keeps its one micro-tile's totals in registers; a CPU's many are in scratch.
    [[maybe_unused]] TotalsRow totals[Micro::rows] = {};
    const Matrix<double> sums{reinterpret_cast<double*>(scratch + stage.totals_offset), unit.rows, unit.columns,
                              totals_pitch<Tile>(Tile::rows), 1};
    if constexpr (!gpu) {
      for_each_own([&](int) {
        for (int i = 0; i < Micro::rows; ++i) store(&sums(top + i, left), TotalsRow{});
      });
      clear_padding(team, unit.a.columns, scratch, stage.a_pitch);
      clear_padding(team, unit.b.columns, scratch + stage.b_offset, stage.b_pitch);
    }
    const bool weighted = operands.weights.data != nullptr;
    Work* const a_centres = operands.centre.known() || weighted ? scratch + stage.centres_offset : nullptr;
    Work* const b_centres = operands.centre.known() ? a_centres + Tile::rows : nullptr;
    if (a_centres != nullptr) stage_centres(team, operands, tiling, unit.top, a_centres);
    if (b_centres != nullptr) stage_centres(team, operands, tiling, unit.left, b_centres);

    for (Index row = 0; row < unit.a.rows; row += stage.depth) {
      const auto rows_of = [&](const Matrix<const Element>& m, Index first) {
        return m.block(first, 0, first < m.rows ? clipped(first, stage.depth, m.rows) : 0, m.columns);
      };
      team.barrier();  // All have left the previous stage.
      if (gpu) prefetch_block(team, rows_of(unit.b, row + stage.depth));
      if (gpu && !unit.diagonal) prefetch_block(team, rows_of(unit.a, row + stage.depth));
      const auto b =
          stage_rows<Tile>(team, tiling, rows_of(unit.b, row), b_centres, {}, scratch + stage.b_offset, stage.b_pitch);
      const auto a = unit.diagonal && !weighted
                         ? b
                         : stage_rows<Tile>(team, tiling, rows_of(unit.a, row), a_centres,
                                            weighted ? operands.weights.from(unit.first_row + row) : operands.weights,
                                            scratch, stage.a_pitch);
      team.barrier();  // The stage is ready.

      const int steps = ceil_div(clipped(row, stage.depth, unit.a.rows), tiling.fold);
      on_stage(b, steps);
      // A CPU fetches the next stage bit by bit as it multiplies, if that is one run of memory.
      [[maybe_unused]] const Index stage_bytes =
          unit.b.row_stride == unit.b.columns ? stage.depth * unit.b.columns * sizeof(Element) : 0;
      [[maybe_unused]] const Index step_bytes = gpu ? 0 : ceil_div(stage_bytes, Index{count} * steps);
      for_each_own([&]([[maybe_unused]] int own) {
        if (!gpu && stage_bytes == 0) prefetch_part(rows_of(unit.b, row + stage.depth), own, count);
        if (!gpu && !unit.diagonal) prefetch_part(rows_of(unit.a, row + stage.depth), own, count);
        Micro micro;
        micro.reset(Dot{});
        const Work* a_row = known_shared(a.data) + seat.group * a.pitch + top;
        const Work* b_row = known_shared(b.data) + seat.group * b.pitch + left + swapped;
        const int groups = gpu ? seat.groups : 1;
        const auto step_once = [&](int step) {
          if constexpr (!gpu) prefetch(unit.b.row(row).data, stage_bytes + (Index{own} * steps + step) * step_bytes);
          micro.step(Dot{}, a_row, Tile::a_width, b_row, Tile::width - 2 * swapped, 0);
          a_row += groups * a.pitch;
          b_row += groups * b.pitch;
        };
        int step = seat.group;
        GRIDSTRIDE_ROLLED
        for (; gpu && step + groups < steps; step += 2 * groups) {
          step_once(step);
          step_once(step + groups);
        }
        GRIDSTRIDE_ROLLED
        for (; step < steps; step += groups) step_once(step);
        add_to_totals(micro, gpu ? &totals[0][0] : &sums(top, left), gpu ? Micro::columns : sums.row_stride);
      });
    }

    if constexpr (gpu) {
      team.barrier();  // The stage's memory now carries totals.
      GRIDSTRIDE_UNROLL
      for (int i = 0; i < Micro::rows; ++i) {
        const TotalsRow merged = merge_groups(team, AddRows{}, totals[i], seat, reinterpret_cast<TotalsRow*>(scratch));
        GRIDSTRIDE_UNROLL
        for (int j = 0; j < Micro::columns; ++j) {
          if (seat.group == 0) partial(i)[j ^ swapped] = merged[j];
        }
      }
    } else if (finishes_gram(tiling, false)) {
      team.barrier();  // All totals are complete.
      write_tile(team, unit, sums);
      team.barrier();  // They may be cleared.
    } else {
      for_each_own([&](int) {
        for (int i = 0; i < Micro::rows; ++i) store(partial(i), load<TotalsRow>(&sums(top + i, left)));
      });
      team.barrier();  // The totals may be cleared.
    }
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
  return {problem.operands.a.rows, problem.out.rows, problem.out.columns, problem.operands.symmetric, sizeof(Out)};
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
  const int threads = Tuning::Walk::gpu ? gram_finish_threads : 1;
  launch_teams<Tuning>(exec, "gridstride::gram::finish", job.tiling.finish_blocks, threads,
                       gram_finish_scratch * sizeof(double),
                       FinishGramKernel<GramJob<GramProblem<Element, Out>>>{{}, job});
}

}  // namespace gridstride::detail
