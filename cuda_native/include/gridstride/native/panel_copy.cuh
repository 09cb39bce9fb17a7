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

// Pitches put the 4 rows x 8 columns of a matrix fragment in different banks.

template <class T>
GRIDSTRIDE_FUNCTION constexpr int pitch_of_rows(int columns) {
  constexpr int pack = access_bytes / sizeof(T);
  return columns <= pack ? pack : round_up(columns + 2 * pack, 4 * pack) - 2 * pack;
}

GRIDSTRIDE_FUNCTION constexpr int pitch_of_columns(int depth) { return depth + 4; }

/// Dense rows that are short or oddly sized are copied as one run, which keeps the copies wide.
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
    return {Order::columns, aligned && m.row_stride == 1 && m.column_stride % pack == 0, 1, pitch_of_columns(depth),
            pitch_of_columns(depth) * columns};
  }
  const int pitch = pitch_of_rows<T>(columns);
  return {Order::rows, aligned && m.column_stride == 1 && m.row_stride % pack == 0, pitch, 1, depth * pitch + overhang};
}

/// Threads keep their place in a line, and are a power of two to it, so that a copy costs little more than two
/// additions.
struct LineDeal {
  int shift;
  int groups;
  int group;
  int lane;

  __device__ static LineDeal of(int packs) {
    const auto threads = static_cast<int>(blockDim.x);
    const auto rank = static_cast<int>(threadIdx.x);
    const int shift = min(32 - __clz(packs - 1), 31 - __clz(threads));
    return {shift, threads >> shift, rank >> shift, rank & ((1 << shift) - 1)};
  }

  __device__ int own_of(int lines) const { return (lines - group + groups - 1) >> trailing_zeros(groups); }
};

/// Starts `copies` copies, each a step after the last.
template <int Pack, class T>
__device__ __forceinline__ void copy_run(T* to, int to_step, const T* from, Index from_step, int copies) {
  auto target = copy_target(to);
#pragma unroll 4
  for (int copy = 0; copy < copies; ++copy, target += to_step * sizeof(T), from += from_step) {
    copy_async<Pack * sizeof(T)>(target, static_cast<const void*>(from));
  }
}

/// The block copies `lines`, one row of it after another, to `to` with the given pitch.
template <int Pack, class T>
__device__ __forceinline__ void copy_lines(T* to, int pitch, const Matrix<const T>& lines) {
  const auto count = static_cast<int>(lines.rows);
  const auto length = static_cast<int>(lines.columns);
  const int packs = length / Pack;
  if (packs > 0) {
    const LineDeal deal = LineDeal::of(packs);
    const int span = Pack << deal.shift;
    const auto copy_from = [&](int at, int copies, int to_step, Index from_step) {
      const T* from = Pack == 1 ? &lines(deal.group, at) : lines.row(deal.group).data + at;
      copy_run<Pack>(to + deal.group * pitch + at, to_step, from, from_step, copies);
    };
    if (count == 1 && deal.groups == 1) {
      copy_from(deal.lane * Pack, (packs - deal.lane + (1 << deal.shift) - 1) >> deal.shift, span,
                span * lines.column_stride);
    } else {
      GRIDSTRIDE_ROLLED
      for (int at = deal.lane * Pack; at < packs * Pack; at += span)
        copy_from(at, deal.own_of(count), deal.groups * pitch, deal.groups * lines.row_stride);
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

/// A thread's part in `copy_panel` for every `depth` rows of a block, worked out once. That takes far more
/// instructions than the copies do.
template <class T>
class RepeatedCopy {
 public:
  __device__ RepeatedCopy(const PanelLayout& layout, const Matrix<const T>& block, int depth) {
    const bool down = layout.order == PanelLayout::Order::columns;
    const Matrix<const T> stage = block.block(0, 0, depth, block.columns);
    const Matrix<const T> lines = down ? stage.transposed() : stage;
    const int pitch = down ? layout.column_pitch : layout.row_pitch;
    const auto length = static_cast<int>(lines.columns);
    wide_ = layout.wide && length % pack == 0;
    const int packs = wide_ ? length / pack : length;
    const LineDeal deal = LineDeal::of(packs);
    const int at = wide_ ? deal.lane * pack : deal.lane;
    const bool possible = layout.order != PanelLayout::Order::flat && packs <= static_cast<int>(blockDim.x);
    copies_ = !possible ? -1 : deal.lane < packs ? deal.own_of(static_cast<int>(lines.rows)) : 0;
    from_ = &lines(deal.group, at);
    from_step_ = deal.groups * lines.row_stride;
    to_ = deal.group * pitch + at;
    to_step_ = deal.groups * pitch;
  }

  /// The same for all threads.
  __device__ bool possible() const { return copies_ >= 0; }

  /// For the rows that begin `offset` elements into the block.
  __device__ __forceinline__ void start(T* to, Index offset) const {
    if (wide_) {
      copy_run<pack>(to + to_, to_step_, from_ + offset, from_step_, copies_);
    } else {
      copy_run<1>(to + to_, to_step_, from_ + offset, from_step_, copies_);
    }
  }

 private:
  static constexpr int pack = access_bytes / sizeof(T);
  const T* from_;
  Index from_step_;
  int to_;
  int to_step_;
  int copies_;
  bool wide_;
};

}  // namespace gridstride::native
