// What the portable and the native Gram kernels share: the job, its units, and the merge of the splits.
#pragma once

#include <gridstride/ops/gram_problems.hpp>
#include <gridstride/plan/gram_plan.hpp>
#include <gridstride/thread/team.hpp>

namespace gridstride::detail {

template <class Problem>
struct GramJob {
  Problem problem;
  GramTiling tiling;
  double* partials;
  double* column_sums = nullptr;  // Of each split, if they are wanted.
};

/// One tile of the result over one split of the rows.
template <class T>
struct GramUnit {
  Index first_row;
  Index top;
  Index left;
  Matrix<const T> a;
  Matrix<const T> b;
  bool diagonal;  // The tile is symmetric itself.
  int rows;       // Of the product that the kernel computes, folding included.
  int columns;
  double* partial;  // Null if the kernel finishes the tile itself.
};

/// The row and column of a tile in an upper triangle that is numbered along its rows.
GRIDSTRIDE_FUNCTION Quotient place_in_triangle(Index tile, Index side) {
  // From the end, the rows hold 1, 2, 3, ... tiles. A root in double would wait behind a GPU's matrix products.
  const Index later = side * (side + 1) / 2 - 1 - tile;
  auto rows_below = static_cast<Index>(gridstride::sqrt(2 * static_cast<float>(later)));
  while (rows_below * (rows_below + 1) / 2 > later) --rows_below;
  while ((rows_below + 1) * (rows_below + 2) / 2 <= later) ++rows_below;
  return {side - 1 - rows_below, side - 1 - (later - rows_below * (rows_below + 1) / 2)};
}

/// The tiles of one split are neighbours, so that they find its rows in the cache.
template <class T>
GRIDSTRIDE_FUNCTION GramUnit<T> gram_unit(const GramOperands<T>& operands, const GramTiling& tiling, double* partials,
                                          Index index) {
  const auto [split, tile] = divide(index, tiling.tiles);
  const Quotient place =
      operands.symmetric ? place_in_triangle(tile, tiling.column_tiles) : divide(tile, tiling.column_tiles);
  const Index top = place.whole * tiling.panel;
  const Index left = place.rest * tiling.panel;
  const Index first = split * tiling.split_length;
  const Index length = gridstride::min(tiling.split_length, operands.a.rows - first);
  const int rows = clipped(top, tiling.panel, operands.a.columns);
  const int columns = clipped(left, tiling.panel, operands.b.columns);
  const int folded = (tiling.fold - 1) * tiling.stride;
  return {first,
          top,
          left,
          operands.a.block(first, top, length, rows),
          operands.b.block(first, left, length, columns),
          operands.symmetric && top == left,
          rows + folded,
          columns + folded,
          partials == nullptr ? nullptr : partials + split * tiling.partial_size + top * tiling.partial_pitch + left};
}

template <class Out>
GRIDSTRIDE_FUNCTION void write_entry(Out& entry, double scaled, double beta) {
  entry = static_cast<Out>(beta == 0 ? scaled : gridstride::fma(beta, double{entry}, scaled));
}

/// Finishes the block of a result at (top, left) from its sums. Of a symmetric one, those on or above the diagonal
/// count, and their mirror images are written too.
template <Team T, class Out>
GRIDSTRIDE_FUNCTION void write_sums(const T& team, const GramResult<Out>& result, bool symmetric,
                                    const Matrix<const double>& sums, Index top, Index left) {
  const double alpha = result.alpha;
  const double beta = result.beta;
  GRIDSTRIDE_ROLLED
  for (int mirrored = 0; mirrored <= int{symmetric}; ++mirrored) {
    const Matrix<Out> block =
        (mirrored == 1 ? result.out.transposed() : result.out).block(top, left, sums.rows, sums.columns);
    // A thread goes along a strip. In memory, a CPU's strip is contiguous, and a GPU's strips lie side by side.
    const bool by_columns = block.column_major() != T::Walk::gpu;
    const Matrix<Out> out = by_columns ? block.transposed() : block;
    const Matrix<const double> from = by_columns ? sums.transposed() : sums;
    const auto strips = static_cast<int>(out.rows);
    const auto length = static_cast<int>(out.columns);
    // Entry (i, j) is wanted if i <= j + lead.
    const int lead = symmetric ? static_cast<int>(gridstride::min(left - top, Index{1} << 20)) - mirrored : 1 << 20;
    const Seat seat = seat_in(team, T::Walk::gpu ? lanes_for(strips, team.size()) : team.size());
    for (int strip = seat.lane; strip < strips; strip += seat.lanes) {
      const int first = (by_columns ? 0 : gridstride::max(strip - lead, 0)) + seat.group;
      const int end = by_columns ? gridstride::min(strip + lead + 1, length) : length;
      const int step = T::Walk::gpu ? seat.groups : 1;
      const Line<Out> to{out.row(strip, first).data, step * out.column_stride};
      const Line<const double> own{from.row(strip, first).data, step * from.column_stride};
      const int count = (end - first + step - 1) >> trailing_zeros(step);
      if constexpr (!T::Walk::gpu) {
        // The strips are too short for the hardware's prefetcher.
        for (int at = 0; to.stride == 1 && at < count; at += cache_line_bytes / int{sizeof(Out)})
          prefetch(to.data + at, 4 * out.row_stride * Index{sizeof(Out)});
        if (beta == 0) {
          map_line<Unprefetched<CpuWalk>>([alpha](double sum) { return alpha * sum; }, to, count, 0, 1, false, own);
          continue;
        }
      }
      if (beta == 0) {
        Out* entry = to.data;
        for (int at = 0; at < count; ++at, entry += to.stride)
          *entry = static_cast<Out>(alpha * own.data[at * static_cast<int>(own.stride)]);
      } else {
        for (int at = 0; at < count; ++at) write_entry(to[at], alpha * own[at], beta);
      }
    }
  }
}

/// Rows of a patch start in different banks.
inline constexpr int gram_patch_pitch = gram_patch + 1;
inline constexpr int gram_finish_scratch = gram_patch * gram_patch_pitch;

/// A block takes a square patch of the result, and a thread an entry or a CPU's thread each row. Its sums pass through
/// `sums`, so that the patch and its mirror image are both written along their lines.
template <Team T, class Element, class Out>
GRIDSTRIDE_FUNCTION void finish_patches(const T& team, const GramJob<GramProblem<Element, Out>>& job, double* sums) {
  constexpr int side = gram_patch;
  constexpr int run = T::Walk::gpu ? 1 : side;
  const auto& problem = job.problem;
  const bool symmetric = problem.operands.symmetric;
  const Index across = ceil_div(problem.out.columns, side);
  for (Index patch = team.block(); patch < ceil_div(problem.out.rows, side) * across; patch += team.blocks()) {
    const Quotient place = divide(patch, across);
    const Index top = place.whole * side;
    const Index left = place.rest * side;
    if (symmetric && top > left) continue;
    const int rows = clipped(top, side, problem.out.rows);
    const int columns = clipped(left, side, problem.out.columns);
    for (int at = team.rank() * run; at < rows * side; at += team.size() * run) {
      const int i = at / side;
      const int j = at % side;
      if (j >= columns || (symmetric && top == left && j + run <= i)) continue;
      Pack<double, run> sum{};
      const double* partial = job.partials + (top + i) * job.tiling.partial_pitch + left + j;
      const auto add = [&](const Pack<double, run>& terms) {
        GRIDSTRIDE_VECTOR_LOOP
        for (int c = 0; c < run; ++c) sum[c] += terms[c];
      };
      const auto splits = static_cast<int>(job.tiling.splits);
      if constexpr (T::Walk::gpu) {
        walk_packs<typename T::Walk, 1, T::Walk::scalar_batch, false>(
            0, splits, 0, 1, [&](int, const auto& term) { add(term); },
            Line<const double>{partial, job.tiling.partial_size});
      } else {
        for (int split = 0; split < splits; ++split)
          add(load<Pack<double, run>>(partial + split * job.tiling.partial_size));
      }
      store(sums + i * gram_patch_pitch + j, sum);
    }
    team.barrier();  // The patch is summed.
    write_sums(team, problem.result(), symmetric, {sums, rows, columns, gram_patch_pitch, 1}, top, left);
    team.barrier();  // The sums may be overwritten.
  }
}

/// Adds each entry's partial results in a fixed order, scales, and mirrors. `scratch` holds `gram_finish_scratch`.
template <Team T, class Element, class Out>
GRIDSTRIDE_FUNCTION void finish_gram(const T& team, const GramJob<GramProblem<Element, Out>>& job, double* scratch) {
  const auto& problem = job.problem;
  const GramTiling& tiling = job.tiling;
  if (tiling.finish_lanes == 0) return finish_patches(team, job, scratch);
  const Matrix<Out>& out = problem.out;
  const Seat seat = seat_in(team, tiling.finish_lanes);
  for (Index first = team.block() * seat.lanes; first < out.rows * out.columns; first += team.blocks() * seat.lanes) {
    const auto [i, j] = divide(first + seat.lane, out.columns);
    const bool computed = i < out.rows && (i <= j || !problem.operands.symmetric);
    double sum = 0;
    for (int block = 0; computed && block < tiling.fold; ++block) {
      const Index shift = Index{block} * tiling.stride;
      const Line<const double> partials{job.partials + (i + shift) * tiling.partial_pitch + j + shift,
                                        tiling.partial_size};
      walk_packs<typename T::Walk, 1, T::Walk::scalar_batch, false>(
          0, static_cast<int>(tiling.splits), seat.group, seat.groups, [&](int, const auto& term) { sum += term[0]; },
          partials);
    }
    sum = problem.alpha * merge_groups(team, Sum{}, sum, seat, scratch);
    if (!computed || seat.group != 0) continue;
    write_entry(out(i, j), sum, problem.beta);
    if (problem.operands.symmetric && i != j) write_entry(out(j, i), sum, problem.beta);
  }
}

}  // namespace gridstride::detail
