// The split strategy: out = beta out + alpha a' diag(weights) b, for a long inner dimension.
//
// A team takes one tile of the result over one split of the rows, a stage of rows at a time. Members own micro-tiles,
// only those on or above the diagonal if the result is symmetric; on a GPU the threads that are left over form further
// groups, which share out the stage's rows. After each stage the registers are added to totals in double, so long sums
// do not drift. A second launch adds the splits in order.
#pragma once

#include <gridstride/engines/launch.hpp>
#include <gridstride/ops/stream_problems.hpp>
#include <gridstride/thread/block_moves.hpp>
#include <gridstride/thread/gram.hpp>
#include <gridstride/thread/micro_tile.hpp>

namespace gridstride::detail {

/// Copies a block of an operand into rows of scratch, in the order that suits the operand.
template <Team T, class Element, class Work>
GRIDSTRIDE_FUNCTION void stage_block(const T& team, Matrix<const Element> from, Work* to, int pitch) {
  Matrix<Work> staged{to, from.rows, from.columns, pitch, 1};
  int lanes = from.columns > 32 ? 8 : 4;
  if (from.column_stride == 1 && from.row_stride == pitch && from.columns == pitch) {
    from = row_major(from.data, 1, from.rows * pitch);
    staged = row_major(to, 1, from.columns);
    lanes = team.size();
    if constexpr (T::Walk::gpu && std::same_as<Element, Work>) {
      constexpr int pack = access_bytes / sizeof(Work);
      if (is_aligned(from.data, access_bytes) && from.columns % pack == 0) {
        for (int at = team.rank() * pack; at < from.columns; at += team.size() * pack)
          copy_async(to + at, from.data + at);
        commit_copies();
        return wait_for_copies();
      }
    }
  } else if (from.column_major() || from.columns < 8) {
    from = from.transposed();
    staged = staged.transposed();
    lanes = from.rows < 8 ? team.size() : 32;
  }
  const Seat seat = seat_in(team, T::Walk::gpu ? lanes : 1);
  GRIDSTRIDE_ROLLED
  for (int line = seat.group; line < from.rows; line += seat.groups) {
    map_line<typename T::Walk>(Copy{}, staged.row(line), static_cast<int>(from.columns), seat.lane, seat.lanes, false,
                               from.row(line));
  }
}

/// Where the rows of a stage lie in scratch.
struct GramStage {
  int depth;
  int a_pitch;
  int b_pitch;
  int b_offset;
  int size;
};

template <class Element, class Work, class Tile>
struct GramKernel : KernelTraits<Tile::threads, Tile::min_blocks, true> {
  using Micro = MicroTile<Tile, Work>;
  using TotalsRow = Pack<double, Micro::columns>;
  GramOperands<Element> operands;
  GramTiling tiling;
  double* partials;
  GramStage stage;

  /// A stage's rows as the micro-tiles read them.
  struct Rows {
    const Work* data;
    int pitch;
  };

  /// Stages, centres and weighs the rows of `from`, and zeroes those that complete the last folded row.
  template <Team T>
  GRIDSTRIDE_FUNCTION Rows prepare(const T& team, const Matrix<const Element>& from, const PreciseMean* centre,
                                   const Line<const Element>& weights, Work* to, int pitch) const {
    const auto rows = static_cast<int>(from.rows);
    const auto columns = static_cast<int>(from.columns);
    const bool changed = centre != nullptr || weights.data != nullptr;
    if constexpr (!T::Walk::gpu && std::same_as<Element, Work>) {
      const bool whole_vectors = tiling.fold == 1
                                     ? columns % Micro::columns == 0 && columns % Micro::rows == 0
                                     : columns == pitch && from.row_stride == pitch && rows % tiling.fold == 0;
      // The caches stage short dense rows as well as a copy would.
      if (!changed && whole_vectors && from.column_stride == 1 && from.row_stride <= 2 * tiling.panel) {
        return {from.data, static_cast<int>(from.row_stride) * tiling.fold};
      }
    }
    stage_block(team, from, to, pitch);
    for (int at = rows * pitch + team.rank(); at < round_up(rows, tiling.fold) * pitch; at += team.size()) to[at] = 0;
    if (changed) {
      team.barrier();  // The rows are staged; other threads now take them.
      const Seat seat = seat_in(team, !T::Walk::gpu || columns < 8 ? 1 : 8);
      for (int row = seat.group; row < rows; row += seat.groups) {
        const Work weight = weights.data == nullptr ? 1 : weights[row];
        for (int c = seat.lane; c < columns; c += T::Walk::gpu ? seat.lanes : 1) {
          to[row * pitch + c] =
              (to[row * pitch + c] - static_cast<Work>(centre == nullptr ? 0 : centre[c].high)) * weight;
        }
      }
    }
    return {to, pitch * tiling.fold};
  }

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

  struct AddRows {
    GRIDSTRIDE_FUNCTION TotalsRow merge(TotalsRow x, const TotalsRow& y) const {
      GRIDSTRIDE_UNROLL
      for (int j = 0; j < Micro::columns; ++j) x[j] += y[j];
      return x;
    }
  };

  template <Team T>
  GRIDSTRIDE_FUNCTION void multiply(const T& team, const GramUnit<Element>& unit, Work* scratch) const {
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
    // A GPU thread keeps its one micro-tile's totals in registers; a CPU's many are the partial result itself.
    [[maybe_unused]] TotalsRow totals[Micro::rows] = {};
    if constexpr (!gpu) {
      for_each_own([&](int) {
        for (int i = 0; i < Micro::rows; ++i) store(partial(i), TotalsRow{});
      });
    }

    for (Index row = 0; row < unit.a.rows; row += stage.depth) {
      const auto rows_of = [&](const Matrix<const Element>& m, Index first) {
        return m.block(first, 0, first < m.rows ? clipped(first, stage.depth, m.rows) : 0, m.columns);
      };
      const auto centre_of = [&](Index column) {
        return operands.centre == nullptr ? nullptr : operands.centre + column;
      };
      const bool weighted = operands.weights.data != nullptr;
      team.barrier();  // All have left the previous stage.
      if (gpu) prefetch_block(team, rows_of(unit.b, row + stage.depth));
      if (gpu && !unit.diagonal) prefetch_block(team, rows_of(unit.a, row + stage.depth));
      const Rows b =
          prepare(team, rows_of(unit.b, row), centre_of(unit.left), {}, scratch + stage.b_offset, stage.b_pitch);
      const Rows a = unit.diagonal && !weighted
                         ? b
                         : prepare(team, rows_of(unit.a, row), centre_of(unit.top),
                                   weighted ? operands.weights.from(unit.first_row + row) : operands.weights, scratch,
                                   stage.a_pitch);
      team.barrier();  // The stage is ready.

      const int steps = ceil_div(clipped(row, stage.depth, unit.a.rows), tiling.fold);
      // A CPU fetches the next stage bit by bit as it multiplies, if that is one run of memory.
      [[maybe_unused]] const Index stage_bytes =
          unit.b.row_stride == unit.b.columns ? stage.depth * unit.b.columns * sizeof(Element) : 0;
      [[maybe_unused]] const Index step_bytes = gpu ? 0 : ceil_div(stage_bytes, Index{count} * steps);
      for_each_own([&]([[maybe_unused]] int own) {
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
        add_to_totals(micro, gpu ? &totals[0][0] : partial(0), gpu ? Micro::columns : tiling.partial_pitch);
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
    }
  }

  template <Team T>
  GRIDSTRIDE_FUNCTION void operator()(const T& team) const {
    auto* scratch = team.template scratch<Work>(stage.size);
    // Columns of padding are multiplied too. Nobody reads their results, but subnormal leftovers would slow a CPU.
    for (int at = team.rank(); !T::Walk::gpu && at < stage.size; at += team.size()) scratch[at] = 0;
    for (Index index = team.block(); index < tiling.tiles * tiling.splits; index += team.blocks()) {
      multiply(team, gram_unit(operands, tiling, partials, index), scratch);
    }
  }
};

template <class Job>
struct FinishGramKernel : KernelTraits<gram_finish_threads> {
  Job job;

  template <Team T>
  GRIDSTRIDE_FUNCTION void operator()(const T& team) const {
    finish_gram(team, job, team.template scratch<double>(T::Walk::gpu ? team.size() : 0));
  }
};

template <class Tuning, class Work, class Element>
GramStage gram_stage(const GramOperands<Element>& operands, const GramTiling& tiling) {
  using Tile = typename Tuning::template GramTile<Work>;
  using Micro = MicroTile<Tile, Work>;
  const auto pitch_of = [&](const Matrix<const Element>& m) {
    if (tiling.fold > 1) return tiling.stride;
    const int pitch = round_up(clipped(0, tiling.panel, m.columns), std::max(Micro::rows, Micro::columns));
    // Transposing into scratch writes down a column, which must not lie in one bank.
    return Tuning::Walk::gpu && m.column_major() ? pitch + Tile::width : pitch;
  };
  const int b_pitch = pitch_of(operands.b);
  const bool one_panel = operands.symmetric && tiling.tiles == 1 && operands.weights.data == nullptr;
  const int a_pitch = one_panel ? 0 : pitch_of(operands.a);
  constexpr int room = Tile::stage_bytes / sizeof(Work);
  const int depth = std::min(room / (a_pitch + b_pitch) / 16 * 16, Tile::max_steps * tiling.fold);
  return {depth, a_pitch, b_pitch, depth * a_pitch, Tuning::Walk::gpu ? room : depth * (a_pitch + b_pitch)};
}

template <class Tuning, class Work>
constexpr GramKernelShape portable_gram_shape() {
  using Tile = typename Tuning::template GramTile<Work>;
  return {Tile::rows, std::max(MicroTile<Tile, Work>::rows, MicroTile<Tile, Work>::columns), Tile::threads,
          Tile::min_blocks};
}

template <class Tuning, class Exec, class Element, class Out>
void launch_portable(const Exec& exec, const GramJob<GramProblem<Element, Out>>& job, Plan& plan) {
  using Kernel = GramKernel<Element, Out, typename Tuning::template GramTile<Out>>;
  const GramStage stage = gram_stage<Tuning, Out>(job.problem.operands, job.tiling);
  plan.scratch_bytes =
      launch_teams<Tuning>(exec, "gridstride::gram", plan.blocks, plan.threads, stage.size * sizeof(Out),
                           Kernel{{}, job.problem.operands, job.tiling, job.partials, stage});
  const int threads = Tuning::Walk::gpu ? gram_finish_threads : 1;
  launch_step<Tuning>(exec, "gridstride::gram::finish", job.tiling.finish_blocks, threads, threads * sizeof(double),
                      FinishGramKernel<GramJob<GramProblem<Element, Out>>>{{}, job});
}

}  // namespace gridstride::detail
