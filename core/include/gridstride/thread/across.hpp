// Folding the columns of a column-major matrix into one state for each row: lanes own packs of neighbouring rows.
#pragma once

#include <gridstride/ops/operation.hpp>
#include <gridstride/thread/team.hpp>

namespace gridstride::detail {

/// A CPU thread keeps the states of many rows, so that it reads kilobytes of a column at a time.
template <class Walk, class T>
struct AcrossShape {
  static constexpr int rows_per_pack = Walk::gpu ? pack_width<Walk, T>() : 8;
  static constexpr int packs = Walk::gpu ? 1 : 128;
};

/// Such a fold is bound by its arithmetic, and has no registers to spare for batches or packs.
template <class Fold>
concept Heavy = sizeof(typename Fold::State) > 4 * sizeof(double) || Costly<typename Fold::Safe>;

/// Whether packs of neighbouring rows are single accesses. If not, a lane gathers them.
template <class Walk, int Width, class T>
GRIDSTRIDE_FUNCTION bool has_dense_packs(const Matrix<const T>& m) {
  if (!Walk::gpu || Width == 1) return m.row_stride == 1;
  return m.rows % Width == 0 && is_dense<Walk, Width>(m.column(0)) && (m.columns == 1 || m.column_stride % Width == 0);
}

template <class Value, int Rows>
struct alignas(cache_line_bytes) RunsOfRows {
  Value values[Rows][longest_run + shortest_run<Value>];  // Padded, so that the rows lie in different cache sets.
};

/// One lane's states for the `height` rows from `top` of a matrix of `rows` >= Width rows.
template <class Walk, int Width, class Element, class State>
class AcrossStates {
 public:
  template <class Fold>
  GRIDSTRIDE_FUNCTION AcrossStates(const Fold& fold, Index top, int height, Index rows, const Seat& seat)
      : top_(top), rows_(rows), seat_(seat), packs_(ceil_div(height, Width * seat.lanes)) {
    for (int pack = 0; pack < packs(); ++pack) {
      GRIDSTRIDE_VECTOR_LOOP
      for (int i = 0; i < Width; ++i) states_[pack][i] = fold.identity();
    }
  }

  /// Says that the columns lie anywhere, and that `add` may look up this many, to ask for them in time.
  GRIDSTRIDE_FUNCTION void expect_scattered(int known) { scattered_ = known; }

  /// Folds this group's share of the columns column_at(0), ..., column_at(count - 1).
  template <class Fold, class ColumnAt, class... Operands>
  GRIDSTRIDE_FUNCTION void add(const Fold& fold, int count, const ColumnAt& column_at, const Operands&... operands) {
    if constexpr (!Walk::gpu && Heavy<Fold> && TakesRuns<Fold>) {
      if (seat_.groups == 1 && count >= 4 * shortest_run<double>) return add_runs(fold, count, column_at, operands...);
    }
    constexpr int batch = Heavy<Fold> ? 1 : Walk::gpu && Width == 1 ? Walk::scalar_batch : 4;
    const Ahead ahead = look_ahead(count);
    int at = own_row(0) < rows_ ? seat_.group : count;
    GRIDSTRIDE_ROLLED
    for (; at + (batch - 1) * seat_.groups < count; at += batch * seat_.groups)
      add_batch<batch>(fold, at, ahead, column_at, operands...);
    if constexpr (batch > 1) add_rest(fold, at, count, ahead, column_at, operands...);
  }

  /// Merges the groups and calls deliver(row, state) once for each row. If there are groups, the whole team calls it.
  template <Team T, class Fold, class Deliver>
  GRIDSTRIDE_FUNCTION void drain(const T& team, const Fold& fold, State* scratch, const Deliver& deliver) const {
    for (int pack = 0; pack < packs(); ++pack) {
      GRIDSTRIDE_VECTOR_LOOP
      for (int i = 0; i < Width; ++i) {
        const State state = merge_groups(team, fold, states_[pack][i], seat_, scratch);
        if (seat_.group == 0 && first_row(pack) + i >= own_row(pack)) deliver(first_row(pack) + i, state);
      }
    }
  }

  /// Without groups: out[row] = finish(state), a pack at a time where `out` is dense.
  template <class Fold, class Result>
  GRIDSTRIDE_FUNCTION void finish(const Fold& fold, Index count, const Line<Result>& out, bool bypass) const {
    for (int pack = 0; pack < packs() && own_row(pack) < rows_; ++pack) {
      Pack<Result, Width> results;
      GRIDSTRIDE_VECTOR_LOOP
      for (int i = 0; i < Width; ++i) results[i] = fold.finish(states_[pack][i], count);
      const Line<Result> line = out.from(first_row(pack));
      if (first_row(pack) == own_row(pack) && is_dense<Walk, Width>(line)) {
        store(line.data, results, bypass);
      } else {
        GRIDSTRIDE_VECTOR_LOOP
        for (int i = 0; i < Width; ++i) {
          if (first_row(pack) + i >= own_row(pack)) line[i] = results[i];
        }
      }
    }
    finish_stores(bypass);
  }

 private:
  static constexpr int owned = AcrossShape<Walk, Element>::packs;

  GRIDSTRIDE_FUNCTION int packs() const { return owned == 1 ? 1 : packs_; }
  GRIDSTRIDE_FUNCTION Index own_row(int pack) const { return top_ + (pack * seat_.lanes + seat_.lane) * Width; }
  // A ragged last pack moves up to overlap its neighbour; only rows from own_row on are delivered.
  GRIDSTRIDE_FUNCTION Index first_row(int pack) const { return gridstride::min(own_row(pack), rows_ - Width); }

  /// A CPU asks for the column that is `lead` places on, up to `last`; with no lead, for what follows in memory.
  struct Ahead {
    int lead;
    int last;
  };

  /// A CPU's own prefetcher starts anew in every column, which matters if they are scattered or the tile is large.
  GRIDSTRIDE_FUNCTION Ahead look_ahead(int count) const {
    if (Walk::gpu || Width == 1) return {0, count - 1};
    const int run_bytes = packs() * Width * int{sizeof(Element)};
    const bool short_columns = rows_ * Index{sizeof(Element)} < 256;  // These follow one another closely enough.
    if (scattered_ == 0 && (short_columns || Index{run_bytes} * count < 1 << 18)) return {0, count - 1};
    return {gridstride::max(gridstride::min(4096 / run_bytes, 16), 4), gridstride::max(count, scattered_) - 1};
  }

  /// Gathering a run of each row costs less than such a fold's steps. Neighbouring rows find its lines in the cache.
  template <class Fold, class ColumnAt, class... Operands>
  GRIDSTRIDE_FUNCTION void add_runs(const Fold& fold, int count, const ColumnAt& column_at,
                                    const Operands&... operands) {
    using Value = typename Fold::Value;
    for_each_run(count, [&](int first, int length) {
      for (int pack = 0; pack < packs() && own_row(pack) < rows_; ++pack) {
        const auto gather = [&](const Matrix<const Element>& operand) {
          RunsOfRows<Value, Width> runs;
          for (int at = 0; at < length; ++at) {
            const Line<const Element> column = operand.column(column_at(first + at), first_row(pack));
            prefetch(column.data, 2 * cache_line_bytes);
            GRIDSTRIDE_UNROLL
            for (int i = 0; i < Width; ++i) runs.values[i][at] = column[i];
          }
          return runs;
        };
        [&](const auto&... runs) {
          GRIDSTRIDE_ROLLED
          for (int i = 0; i < Width; ++i)
            states_[pack][i] = add_run(fold.op, states_[pack][i], length, +runs.values[i]...);
        }(gather(operands)...);
      }
    });
  }

  /// Less than a batch, still with several loads in flight.
  template <class Fold, class ColumnAt, class... Operands>
  GRIDSTRIDE_FUNCTION void add_rest(const Fold& fold, int at, int count, const Ahead& ahead, const ColumnAt& column_at,
                                    const Operands&... operands) {
    GRIDSTRIDE_ROLLED
    for (; at + seat_.groups < count; at += 2 * seat_.groups) {
      if (at + 2 * seat_.groups < count && at + 3 * seat_.groups >= count)
        return add_batch<3>(fold, at, ahead, column_at, operands...);
      add_batch<2>(fold, at, ahead, column_at, operands...);
    }
    if (at < count) add_batch<1>(fold, at, ahead, column_at, operands...);
  }

  template <int Batch, class Fold, class ColumnAt, class... Operands>
  GRIDSTRIDE_FUNCTION void add_batch(const Fold& fold, int at, const Ahead& ahead, const ColumnAt& column_at,
                                     const Operands&... operands) {
    Index columns[Batch];
    GRIDSTRIDE_UNROLL
    for (int c = 0; c < Batch; ++c) columns[c] = column_at(at + c * seat_.groups);
    [[maybe_unused]] Index coming[Batch];
    for (int c = 0; !Walk::gpu && c < Batch; ++c)
      coming[c] = column_at(gridstride::min(at + c * seat_.groups + ahead.lead, ahead.last));
    [[maybe_unused]] const Index onward = ahead.lead == 0 ? Walk::prefetch_bytes : 0;
    for (int pack = 0; pack < packs(); ++pack) {
      const auto load_batch = [&](const Matrix<const Element>& operand) {
        Packs<Element, Width, Batch> loaded;
        if (has_dense_packs<Walk, Width>(operand)) {
          if constexpr (!Walk::gpu) {
            GRIDSTRIDE_UNROLL
            for (int c = 0; c < Batch; ++c) prefetch(operand.column(coming[c], first_row(pack)).data, onward);
          }
          GRIDSTRIDE_UNROLL
          for (int c = 0; c < Batch; ++c)
            loaded.pack[c] = load_pack<Unprefetched<Walk>, Width, true>(operand.column(columns[c], first_row(pack)), 0);
        } else {
          GRIDSTRIDE_UNROLL
          for (int c = 0; c < Batch; ++c)
            loaded.pack[c] = load_pack<Walk, Width, false>(operand.column(columns[c], first_row(pack)), 0);
        }
        return loaded;
      };
      const auto fold_batch = [&](const auto&... loaded) {
        // A CPU must shuffle a state's members apart to vectorise them, so it does that once for the batch.
        constexpr int together = Walk::gpu || std::is_arithmetic_v<State> ? 1 : Batch;
        GRIDSTRIDE_UNROLL
        for (int first = 0; first < Batch; first += together) {
          GRIDSTRIDE_VECTOR_LOOP
          for (int i = 0; i < Width; ++i) {
            State state = states_[pack][i];
            GRIDSTRIDE_UNROLL
            for (int c = first; c < first + together; ++c) state = fold.step(state, columns[c], loaded.pack[c][i]...);
            states_[pack][i] = state;
          }
        }
      };
      fold_batch(load_batch(operands)...);
    }
  }

  State states_[owned][Width];
  Index top_;
  Index rows_;
  Seat seat_;
  int packs_;
  int scattered_ = 0;
};

}  // namespace gridstride::detail
