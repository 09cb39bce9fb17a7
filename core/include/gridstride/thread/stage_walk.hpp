// A GPU thread's part in bringing an operand of any layout to the fused kernel's stages, one after another.
//
// A thread keeps to one row of a column-major operand, and to one k of any other. A warp then reads four rows by eight
// k: whole sectors, which land in different banks.
#pragma once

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

template <class T>
class StageWalk {
 public:
  /// Over `rows` of the operand from `top`, starting at column `left`.
  GRIDSTRIDE_FUNCTION StageWalk(int rank, const Matrix<const T>& operand, Index top, int rows, Index left,
                                const StageShape& stage)
      : down_(operand.column_major()) {
    const int kept = trailing_zeros(down_ ? stage.side : stage.depth);
    shift_ = trailing_zeros(fused_threads) - kept;
    const int low = down_ ? 0 : gridstride::min(shift_, 2);
    const int fixed = rank >> low & ((1 << kept) - 1);
    const int first = (rank >> (kept + low) << low) + (rank & ((1 << low) - 1));
    const int row = down_ ? fixed : first;
    k_ = down_ ? first : fixed;
    trips_ = row >= rows ? 0 : trips_for(down_ ? stage.depth - k_ : rows - row);
    element_ = operand.row(top + row, left + k_).data;
    slot_ = k_ * stage.pitch + row;
    element_gap_ = (down_ ? operand.column_stride : operand.row_stride) << shift_;
    slot_gap_ = (down_ ? stage.pitch : 1) << shift_;
    stage_gap_ = stage.depth * operand.column_stride;
  }

  /// Calls visit(slot, element) for this thread's part of the next stage, which has `count` k.
  template <class Visit>
  GRIDSTRIDE_FUNCTION void next(int count, const Visit& visit) {
    const T* element = element_;
    int slot = slot_;
    const auto visit_one = [&] {
      visit(slot, element);
      slot += slot_gap_;
      element += element_gap_;
    };
    int left = k_ >= count ? 0 : down_ ? gridstride::min(trips_, trips_for(count - k_)) : trips_;
    GRIDSTRIDE_ROLLED
    for (; left >= 4; left -= 4) {
      GRIDSTRIDE_UNROLL
      for (int i = 0; i < 4; ++i) visit_one();
    }
    GRIDSTRIDE_ROLLED
    for (; left > 0; --left) visit_one();
    element_ += stage_gap_;
  }

 private:
  GRIDSTRIDE_FUNCTION int trips_for(int length) const { return ((length - 1) >> shift_) + 1; }

  bool down_;
  int shift_ = 0;  // A thread's elements lie 2 to this power apart.
  int k_ = 0;
  int trips_ = 0;
  const T* element_ = nullptr;
  int slot_ = 0;
  Index element_gap_ = 0;
  int slot_gap_ = 0;
  Index stage_gap_ = 0;
};

}  // namespace gridstride::detail
