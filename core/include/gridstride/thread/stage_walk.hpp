// A GPU thread's part in bringing an operand of any layout to the fused kernel's stages, one after another.
//
// A thread keeps to one row of a column-major operand, and to one k of any other. A warp then reads four rows by eight
// k: whole sectors, which land in different banks.
#pragma once

#include <gridstride/base/memory.hpp>
#include <gridstride/base/strided.hpp>
#include <gridstride/base/warp.hpp>
#include <gridstride/plan/pairs_plan.hpp>

namespace gridstride::detail {

/// A stage holds `depth` k, `pitch` apart, of `side` rows. Both counts are powers of two.
struct StageShape {
  int side;
  int depth;
  int pitch;
};

/// It keeps only what differs between threads, since the kernel has no registers for the rest.
template <class T>
class StageWalk {
 public:
  /// Over `rows` of the operand from `top`, starting at column `left`.
  GRIDSTRIDE_FUNCTION StageWalk(int rank, const Matrix<const T>& operand, Index top, int rows, Index left,
                                const StageShape& stage) {
    const bool down = operand.column_major();
    // Opaque, or all that follows from it would be worked out ahead of the tiles, and kept in registers.
    const int kept = trailing_zeros(opaque(down ? stage.side : stage.depth));
    shift_ = trailing_zeros(fused_threads) - kept;
    const int low = down ? 0 : gridstride::min(shift_, 2);
    const int fixed = rank >> low & ((1 << kept) - 1);
    const int first = (rank >> (kept + low) << low) + (rank & ((1 << low) - 1));
    const int row = down ? fixed : first;
    const int k = down ? first : fixed;
    // A thread without rows has no k that any stage reaches.
    k_ = row < rows ? k : stage.depth;
    rows_left_ = rows - row;
    element_ = operand.row(top + row, left + k).data;
    slot_ = k * stage.pitch + row;
  }

  /// Calls visit(slot, element) for this thread's part of the next stage, which has `count` k.
  template <class Visit>
  GRIDSTRIDE_FUNCTION void next(const Matrix<const T>& operand, int pitch, int count, const Visit& visit) {
    const bool down = operand.column_major();
    const int shift = opaque(shift_);
    const Index element_gap = (down ? operand.column_stride : operand.row_stride) << shift;
    const int slot_gap = (down ? pitch : 1) << shift;
    const T* element = element_;
    int slot = slot_;
    const auto visit_one = [&] {
      visit(slot, element);
      slot += slot_gap;
      element += element_gap;
    };
    int trips = k_ >= count ? 0 : (((down ? count - k_ : rows_left_) - 1) >> shift) + 1;
    GRIDSTRIDE_ROLLED
    for (; trips >= 4; trips -= 4) {
      GRIDSTRIDE_UNROLL
      for (int i = 0; i < 4; ++i) visit_one();
    }
    GRIDSTRIDE_ROLLED
    for (; trips > 0; --trips) visit_one();
    element_ += count * operand.column_stride;
  }

 private:
  int shift_ = 0;  // A thread's elements lie 2 to this power apart.
  int k_ = 0;
  int rows_left_ = 0;
  const T* element_ = nullptr;
  int slot_ = 0;
};

}  // namespace gridstride::detail
