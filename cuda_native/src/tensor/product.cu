// Single-precision products from three half-precision ones: (a_high + a_low)(b_high + b_low)' without a_low b_low'.
//
// Each row is scaled by a power of two that takes its largest magnitude to [2^14, 2^15). An element then keeps all but
// its last bit, or if it is tiny errs by 2^-25. Both errors are below those of a single-precision sum provided that
// every entry has many terms of substance, and counting each row's small elements proves that, or declines: if the two
// worst counts leave a quarter of the columns, then every entry has that many products of at least 2^16.
#include <gridstride/thread/gram.hpp>

#include "sink_job.cuh"

namespace gridstride::native {
namespace {

using Count64 = unsigned long long;  // NOLINT(google-runtime-int): the type of CUDA's atomics.

/// 2^(14 - e) for a row whose largest magnitude has the exponent e, or its inverse.
__device__ float row_scale(float largest, bool inverse) {
  const int shift = largest == 0 ? 0 : 14 - (__float_as_int(largest) / (1 << 23) - 127);
  return __int_as_float((127 + (inverse ? -shift : shift)) * (1 << 23));
}

struct ScaledSource {
  using Element = float;
  using Tally = int;
  MeasuredRows measured;
  Count64* small_counts;
  Count64* worst_count;

  GRIDSTRIDE_FUNCTION const Matrix<const float>& rows() const { return measured.rows; }
  /// Within this range, no scale or product of two leaves that of floats.
  __device__ bool in_range(Index row) const {
    return measured.largest[row] >= 0x1p-45F && measured.largest[row] <= 0x1p45F;
  }
  __device__ auto rounder(Index row) const {
    return [scale = in_range(row) ? row_scale(measured.largest[row], false) : 0](float x, Index /*column*/) {
      return x * scale;
    };
  }
  __device__ static int tally(float rounded) { return int{!(fabsf(rounded) >= 0x1p8F)}; }
  /// A row out of range is all small. A row of zeros is exact, whatever it meets.
  __device__ void record(Index row, int count) const {
    if (row >= measured.rows.rows || measured.largest[row] == 0 || count == 0) return;
    const Count64 total = atomicAdd(small_counts + row, Count64(count)) + count;
    if (total > *static_cast<volatile Count64*>(worst_count)) atomicMax(worst_count, total);
  }
};

struct ScaledOperands {
  HalfRows a;
  HalfRows b;
  const float* a_largest;
  const float* b_largest;
  const Count64* a_worst;
  const Count64* b_worst;
  Index columns;

  __device__ bool declines(const Gate& fallback) const {
    const bool unsafe = 4 * (*a_worst + *b_worst) > 3 * Count64(columns);
    if (unsafe && threadIdx.x == 0) *fallback.any = 1;
    return unsafe;
  }

  __device__ void unscale(const TileWork& work, Fragments& sums) const {
    const auto inverse = [](const float* largest, Index at, Index rows) {
      return row_scale(largest[gridstride::min(at, rows - 1)], true);
    };
    const Index top = work.row_tile * panel_rows;
    const float of_row[2] = {inverse(a_largest, top + Consumers{}.row(0), a.rows),
                             inverse(a_largest, top + Consumers{}.row(2), a.rows)};
    GRIDSTRIDE_UNROLL
    for (int i = 0; i < Fragments::size; ++i) {
      sums.value[i] *=
          of_row[i / 2 % 2] * inverse(b_largest, work.column_tile * panel_rows + Fragments::column(i), b.rows);
    }
  }
};

ScaledOperands split_operands(const TensorLaunch& launch, const MeasuredRows& a, const MeasuredRows& b, bool same) {
  const Index words = 2 + a.rows.rows + b.rows.rows;
  auto* counts = launch.workspace.take<Count64>(words);
  clear(launch.queue, counts, words * sizeof(Count64));
  const HalfRows left = round_operand<2>(launch, ScaledSource{a, counts + 2, counts}, false);
  const HalfRows right =
      same ? left : round_operand<2>(launch, ScaledSource{b, counts + 2 + a.rows.rows, counts + 1}, false);
  return {left, right, a.largest, b.largest, counts, same ? counts : counts + 1, a.rows.columns};
}

struct ProductJob : SinkJob<ProductProblem<Dot, float>> {
  static constexpr int scratch_bytes = totals_bytes;
  ScaledOperands scaled;

  __device__ bool declines() const { return scaled.declines(fallback); }

  __device__ __forceinline__ void consume(Pipe& pipe, char* scratch) const {
    const Consumers team;
    for_each_tile([&](const TileWork& work) {
      Fragments sums;
      pipe.multiply(work, sums);
      scaled.unscale(work, sums);
      team.barrier();  // The sink has left the previous tile.
      put(sums, reinterpret_cast<float*>(scratch));
      team.barrier();  // The tile is complete.
      detail::consume(team, problem, tile_of(work, scratch));
    });
  }
};

struct GramTensorJob : ScaledOperands {
  using Pipe = Pipeline<2, 7, 7>;
  static constexpr int scratch_bytes = 0;
  /// Sums of this many chunks stay within the bound for long sums; they then move to the partial result, in double.
  static constexpr int run_chunks = 96;
  GramOperands<float> operands;
  GramTiling tiling;
  double* partials;

  __device__ bool declines() const { return ScaledOperands::declines(operands.gate); }

  template <class Visit>
  __device__ __forceinline__ void for_each_tile(const Visit& visit) const {
    for (Index index = blockIdx.x; index < tiling.tiles * tiling.splits; index += gridDim.x) {
      const GramUnit<float> unit = gram_unit(operands, tiling, partials, index);
      const Index chunks = ceil_div(unit.a.rows, panel_columns);
      for (Index done = 0; done < chunks; done += run_chunks) {
        visit(TileWork{unit.top / panel_rows, unit.left / panel_rows, unit.first_row / panel_columns + done,
                       clipped(done, run_chunks, chunks)},
              unit.partial, done == 0);
      }
    }
  }

  __device__ __forceinline__ void consume(Pipe& pipe, char* /*scratch*/) const {
    for_each_tile([&](const TileWork& work, double* partial, bool first) {
      Fragments sums;
      pipe.multiply(work, sums);
      unscale(work, sums);
      const int rows = clipped(work.row_tile * panel_rows, panel_rows, a.rows);
      const int columns = clipped(work.column_tile * panel_rows, panel_rows, b.rows);
      GRIDSTRIDE_UNROLL
      for (int i = 0; i < Fragments::size; i += 2) {
        if (Consumers{}.row(i) >= rows || Fragments::column(i) >= columns) continue;
        auto* pair =
            reinterpret_cast<double2*>(partial + Consumers{}.row(i) * tiling.partial_pitch + Fragments::column(i));
        const double2 before = first ? double2{} : *pair;
        *pair = {before.x + sums.value[i], before.y + sums.value[i + 1]};
      }
    });
  }
};

}  // namespace

void multiply_on_tensor_cores(const TensorLaunch& launch, const ProductProblem<Dot, float>& problem,
                              const MeasuredRows& a, const MeasuredRows& b, Plan& plan) {
  const ScaledOperands scaled = split_operands(launch, a, b, false);
  const ProductJob job{{problem, scaled.a, scaled.b}, scaled};
  start_on_tensor_cores(launch, job, job.tiling.units, plan);
}

void gram_on_tensor_cores(const TensorLaunch& launch, const GramOperands<float>& operands, const GramTiling& tiling,
                          double* partials, const MeasuredRows& a, const MeasuredRows& b, Plan& plan) {
  const GramTensorJob job{split_operands(launch, a, b, operands.symmetric), operands, tiling, partials};
  start_on_tensor_cores(launch, job, tiling.tiles * tiling.splits, plan);
}

}  // namespace gridstride::native
