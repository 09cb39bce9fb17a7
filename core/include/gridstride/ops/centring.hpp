// Distances through inner products need vectors near the origin and within a narrow range. Distances do not change when
// both sets move together, so the fast paths work on (x - centre) * scale, with a power of two for the scale.
#pragma once

#include <gridstride/base/strided.hpp>
#include <gridstride/ops/row_frame.hpp>

namespace gridstride::detail {

template <class T>
struct CentredRows {
  Matrix<const T> rows;
  const RowFrame* frames;  // Null unless the metric is an angle.
  Index frame_stride;
  const T* centre;
  const T* scale;  // NaN if the data fit no scale, which sends everything to the plain kernels.

  /// Turns one row's elements into those that the direct kernel sees.
  struct Framing {
    bool has_frame;
    RowFrame frame;

    GRIDSTRIDE_FUNCTION T operator()(T x) const { return has_frame ? static_cast<T>(frame(x)) : x; }
  };

  /// Turns them into centred ones.
  struct Mapping {
    Framing framed;
    const T* centre;
    T scale;

    GRIDSTRIDE_FUNCTION T operator()(T x, Index column) const { return (framed(x) - centre[column]) * scale; }
  };

  GRIDSTRIDE_FUNCTION Framing framing(Index row) const {
    return {frames != nullptr, frames == nullptr ? RowFrame{} : frames[row * frame_stride]};
  }
  GRIDSTRIDE_FUNCTION Mapping mapping(Index row) const { return {framing(row), centre, *scale}; }

  /// `count` rows from `first`, `step` apart.
  CentredRows subset(Index first, Index count, Index step = 1) const {
    return {{rows.row(first).data, count, rows.columns, rows.row_stride * step, rows.column_stride},
            frames == nullptr ? nullptr : frames + first * frame_stride,
            frame_stride * step,
            centre,
            scale};
  }
};

/// Fills in the centre and the scale from a sample of the rows. Any values would be correct; good ones are fast.
template <class T>
struct CentringProblem {
  CentredRows<T> set;
  T* centre;
  T* scale;
};

/// Wider rows take the plain kernels.
inline constexpr Index max_centred_columns = 16384;

template <class T>
bool can_be_centred(const Matrix<const T>& a, const Matrix<const T>& b) {
  return a.rows > 0 && b.rows > 0 && a.columns > 0 && a.columns <= max_centred_columns;
}

}  // namespace gridstride::detail
