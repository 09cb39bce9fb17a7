// A fast path marks, on the device, the parts that it could not do. The plain kernels are launched behind it in any
// case, and a Gate lets them skip the rest, so the host never has to wait and look.
#pragma once

#include <gridstride/base/config.hpp>

namespace gridstride::detail {

struct Gate {
  static constexpr int span = 128;  // A mark stands for this many rows and columns.

  int* any = nullptr;    // Non-zero if anything is marked. Null for a gate that is always open.
  int* marks = nullptr;  // Null if `any` speaks for everything.
  Index row_stride = 0;
  Index column_stride = 0;
  bool inverted = false;  // Lets the unmarked parts through instead.

  GRIDSTRIDE_FUNCTION bool shut() const { return any != nullptr && !inverted && *any == 0; }

  /// Whether any of `rows` rows from `top` is let through at column `left`.
  GRIDSTRIDE_FUNCTION bool admits(Index top, int rows = 1, Index left = 0) const {
    if (marks == nullptr) return true;
    for (Index band = top / span; band <= (top + rows - 1) / span; ++band) {
      if ((marks[band * row_stride + left / span * column_stride] != 0) != inverted) return true;
    }
    return false;
  }

  GRIDSTRIDE_FUNCTION void mark(Index row, Index column = 0) const {
    *any = marks[row / span * row_stride + column / span * column_stride] = 1;
  }

  GRIDSTRIDE_FUNCTION Gate inverse() const { return {any, marks, row_stride, column_stride, !inverted}; }
};

}  // namespace gridstride::detail
