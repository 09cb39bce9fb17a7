// Asynchronous copies of a block of a matrix into shared memory, keeping its orientation.
#pragma once

#include <gridstride/native/block.cuh>

namespace gridstride::native {

/// How the rows of an operand's panel lie in a stage.
struct PanelLayout {
  enum class Order { flat, rows, columns };
  Order order;
  bool wide;  // 16-byte copies are possible.
  int row_pitch;
  int column_pitch;
  int size;
};

/// Pitches put the 4 rows x 8 columns of a matrix fragment in different banks. Dense rows that are short or oddly sized
/// are copied as one run instead, which keeps the copies wide.
template <class T>
PanelLayout panel_layout(const Matrix<const T>& m, int columns, int depth) {
  using Order = PanelLayout::Order;
  constexpr int pack = access_bytes / sizeof(T);
  constexpr int overhang = 32;  // A fragment may reach past the last column.
  const bool aligned = is_aligned(m.data, access_bytes);
  if (m.column_stride == 1 && m.row_stride == m.columns && m.columns <= columns &&
      (m.columns <= 16 || m.columns % pack != 0)) {
    return {Order::flat, aligned, static_cast<int>(m.columns), 1, static_cast<int>(depth * m.columns) + overhang};
  }
  if (m.column_major()) {
    return {Order::columns, aligned && m.row_stride == 1 && m.column_stride % pack == 0, 1, depth + 4,
            (depth + 4) * columns};
  }
  const int pitch = columns <= pack ? pack : round_up(columns + 2 * pack, 4 * pack) - 2 * pack;
  return {Order::rows, aligned && m.column_stride == 1 && m.row_stride % pack == 0, pitch, 1, depth * pitch + overhang};
}

/// The block copies `lines`, one row of it after another, to `to` with the given pitch.
template <int Pack, class T>
__device__ __forceinline__ void copy_lines(T* to, int pitch, const Matrix<const T>& lines) {
  const auto count = static_cast<int>(lines.rows);
  const auto length = static_cast<int>(lines.columns);
  const int packs = length / Pack;
  if (packs > 0) {
    // Threads keep their place in a line, and are a power of two to it, so that a copy costs little more than two
    // additions.
    const int shift = min(32 - __clz(packs - 1), 31 - __clz(static_cast<int>(blockDim.x)));
    const int groups = static_cast<int>(blockDim.x) >> shift;
    const int group = static_cast<int>(threadIdx.x) >> shift;
    const int first = (static_cast<int>(threadIdx.x) & ((1 << shift) - 1)) * Pack;
    const auto copy_run = [&](int at, int copies, int to_step, Index from_step) {
      auto target = copy_target(to + group * pitch + at);
      const T* from = Pack == 1 ? &lines(group, at) : lines.row(group).data + at;
#pragma unroll 4
      for (int copy = 0; copy < copies; ++copy, target += to_step * sizeof(T), from += from_step) {
        copy_async<Pack * sizeof(T)>(target, static_cast<const void*>(from));
      }
    };
    if (count == 1 && groups == 1) {
      copy_run(first, (packs - first / Pack + (1 << shift) - 1) >> shift, Pack << shift,
               (Pack << shift) * lines.column_stride);
    } else {
      const int copies = (count - group + groups - 1) >> trailing_zeros(groups);
      GRIDSTRIDE_ROLLED
      for (int at = first; at < packs * Pack; at += Pack << shift)
        copy_run(at, copies, groups * pitch, groups * lines.row_stride);
    }
  }
  if constexpr (Pack > 1) {
    if (length % Pack != 0) copy_lines<1>(to + packs * Pack, pitch, lines.block(0, packs * Pack, count, length % Pack));
  }
}

template <class T>
__device__ __forceinline__ void copy_panel(T* to, const PanelLayout& layout, Matrix<const T> block) {
  using Order = PanelLayout::Order;
  if (layout.order == Order::flat) block = row_major(block.data, 1, block.rows * block.columns);
  if (layout.order == Order::columns) block = block.transposed();
  const int pitch = layout.order == Order::columns ? layout.column_pitch : layout.row_pitch;
  if (layout.wide) {
    copy_lines<access_bytes / sizeof(T)>(to, pitch, block);
  } else {
    copy_lines<1>(to, pitch, block);
  }
}

}  // namespace gridstride::native
