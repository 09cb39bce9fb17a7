// Distances through inner products need vectors near the origin and within a narrow range. Distances do not change when
// both sets move together, so the fast paths work on (x - centre) * scale, with a power of two for the scale.
#pragma once

#include <gridstride/base/strided.hpp>
#include <gridstride/ops/angles.hpp>

namespace gridstride::detail {

template <class T>
struct CentredRows {
  Matrix<const T> rows;
  const RowFrame* frames;  // Null unless the metric is an angle.
  Index frame_stride;
  const T* centre;
  const T* scale;  // NaN if the data fit no scale, which sends everything to the plain kernels.

  /// What turns one row's elements into those that the direct kernel sees, and into centred ones.
  struct Mapping {
    bool has_frame;
    RowFrame frame;
    const T* centre;
    T scale;

    GRIDSTRIDE_FUNCTION T framed(T x) const { return has_frame ? static_cast<T>(frame(x)) : x; }
    GRIDSTRIDE_FUNCTION float operator()(T x, Index column) const {
      return static_cast<float>((framed(x) - centre[column]) * scale);
    }
  };

  GRIDSTRIDE_FUNCTION Mapping mapping(Index row) const {
    return {frames != nullptr, frames == nullptr ? RowFrame{} : frames[row * frame_stride], centre, *scale};
  }
  GRIDSTRIDE_FUNCTION T at(Index row, Index column) const {
    return frames == nullptr ? rows(row, column) : static_cast<T>(frames[row * frame_stride](rows(row, column)));
  }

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

}  // namespace gridstride::detail
