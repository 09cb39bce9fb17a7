// Rounds rows to half precision and writes them as finished, swizzled panels, so that each is one bulk copy whatever
// the source's layout, and the main loop has no edges. With two parts, the second holds what the first lost.
//
// A block takes 32 rows over a range of chunks, and a thread eight columns of a row. A source has `rows` of
// `Element`, rounder(row), which gives the value of an element and its column, tally(rounded) and record(row, sum of
// tallies).
#pragma once

#include <cuda_fp16.h>

#include "main_loop.cuh"

namespace gridstride::native {

inline constexpr int rounding_rows = 32;
inline constexpr int rounding_threads = rounding_rows * 8;

template <int Parts, class Source>
__global__ void __launch_bounds__(rounding_threads, Parts == 1 && sizeof(typename Source::Element) == 4 ? 4 : 3)
    round_rows(const __grid_constant__ Source source, char* panels, Index chunks, Index range) {
  const auto& rows = source.rows();
  using T = typename Source::Element;
  // Either way a warp reads and writes whole sectors.
  const bool down = rows.column_major();
  const unsigned own = down ? threadIdx.x / 64 * 8 + threadIdx.x % 8 : threadIdx.x / 8;
  const unsigned piece = down ? threadIdx.x / 8 % 8 : threadIdx.x % 8;
  const Index bands = round_up(rows.rows, panel_rows) / rounding_rows;
  const auto [part, band] = divide(blockIdx.x, bands);
  const Index row = band * rounding_rows + own;
  const bool packs = starts_lines_on<access_bytes>(rows);
  char* line =
      panels + row / panel_rows * chunks * (Parts * panel_bytes) + row % panel_rows * 128 + (piece ^ own % 8) * 16;
  const auto rounder = source.rounder(gridstride::min(row, rows.rows - 1));

  typename Source::Tally tally = 0;
  GRIDSTRIDE_ROLLED
  for (Index chunk = part * range; chunk < gridstride::min((part + 1) * range, chunks); ++chunk) {
    const Index first = chunk * panel_columns + piece * 8;
    const int count = row < rows.rows ? static_cast<int>(gridstride::min<Index>(rows.columns - first, 8)) : 0;
    Pack<T, 8> raw{};
    if (packs && count == 8) {
      raw = load<Pack<T, 8>>(rows.row(row).data + first);
    } else {
      GRIDSTRIDE_UNROLL
      for (int i = 0; i < 8; ++i) {
        if (i < count) raw[i] = rows(row, first + i);
      }
    }
    Pack<__half, 8> halves[Parts];
    GRIDSTRIDE_UNROLL
    for (int i = 0; i < 8; ++i) {
      const float value = i < count ? static_cast<float>(rounder(raw[i], first + i)) : 0;
      float rounded = 0;
      GRIDSTRIDE_UNROLL
      for (auto& part_halves : halves) {
        part_halves[i] = __float2half_rn(value - rounded);
        rounded += __half2float(part_halves[i]);
      }
      if (i < count) tally += Source::tally(rounded);
    }
    GRIDSTRIDE_UNROLL
    for (int i = 0; i < Parts; ++i) store(line + (chunk * Parts + i) * panel_bytes, load<uint4>(halves[i].item));
  }

  __shared__ typename Source::Tally tallies[8][rounding_rows + 1];
  tallies[piece][own] = tally;
  __syncthreads();  // A row's eight tallies are in.
  if (threadIdx.x >= rounding_rows) return;
  tally = 0;
  for (const auto& pieces : tallies) tally += pieces[threadIdx.x];
  source.record(band * rounding_rows + threadIdx.x, tally);
}

/// With `whole_rows`, one block tallies all of a row.
template <int Parts, class Source>
HalfRows round_operand(const TensorLaunch& launch, const Source& source, bool whole_rows) {
  const auto& rows = source.rows();
  const Index chunks = ceil_div(rows.columns, panel_columns);
  const Index tiles = ceil_div(rows.rows, panel_rows);
  char* panels = launch.workspace.take<char>(tiles * chunks * Parts * panel_bytes);
  const Index range = whole_rows ? chunks : 8;
  start(launch.queue, round_rows<Parts, Source>, tiles * (panel_rows / rounding_rows) * ceil_div(chunks, range),
        rounding_threads, 0, source, panels, chunks, range);
  return {panels, rows.rows, chunks, nullptr};
}

/// Centred rows, with the squared norms of what they become.
template <class T>
struct CentredSource {
  using Element = T;
  using Tally = double;
  CentredRows<T> set;
  float* norms;

  GRIDSTRIDE_FUNCTION const Matrix<const T>& rows() const { return set.rows; }
  __device__ auto rounder(Index row) const { return set.mapping(row); }
  __device__ static double tally(float rounded) { return double{rounded} * rounded; }
  __device__ void record(Index row, double squares) const {
    norms[row] = row < set.rows.rows ? static_cast<float>(squares) : highest<float>;
  }
};

template <int Parts, class T>
HalfRows round_centred(const TensorLaunch& launch, const CentredRows<T>& set) {
  auto* norms = launch.workspace.take<float>(round_up(set.rows.rows, panel_rows));
  HalfRows rounded = round_operand<Parts>(launch, CentredSource<T>{set, norms}, true);
  rounded.norms = norms;
  return rounded;
}

}  // namespace gridstride::native
