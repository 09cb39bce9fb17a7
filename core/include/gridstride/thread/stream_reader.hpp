// Hands out the lines of a stream call's operand. Where they run across its memory, as in a transposing copy, a CPU
// turns a block of them at a time with its vectors.
#pragma once

#include <gridstride/ops/stream_problems.hpp>
#include <gridstride/thread/panel.hpp>
#include <gridstride/thread/team.hpp>

namespace gridstride::detail {

template <Team T, class Source>
class StreamReader {
 public:
  GRIDSTRIDE_FUNCTION StreamReader(const Source& source, const StreamSpace& /*space*/) : source_(source) {}
  GRIDSTRIDE_FUNCTION auto line(const StreamPoint& start, int /*count*/) const { return source_.line(start); }

 private:
  const Source& source_;
};

template <class Value>
concept Turnable = Number<Value> &&(sizeof(Value) == 4 || sizeof(Value) == 8);

template <Team T, Turnable Value>
requires(!T::Walk::gpu) class StreamReader<T, Operand<const Value>> {
 public:
  GRIDSTRIDE_FUNCTION StreamReader(const Operand<const Value>& source, const StreamSpace& space)
      : source_(source),
        rows_(space.rows),
        turns_(source.offsets.stride[1] == 1 && source.offsets.stride[2] > 1 && space.rows >= side) {}

  /// The line stays valid until the next call.
  GRIDSTRIDE_FUNCTION Line<const Value> line(const StreamPoint& start, int count) {
    if (!turns_ || count < side || count > turned_length) return source_.line(start);
    const bool held = start.plane == corner_.plane && start.column == corner_.column && start.row >= corner_.row &&
                      start.row < corner_.row + side;
    if (!held) turn({start.plane, gridstride::min(start.row, rows_ - side), start.column}, count);
    return {turned_ + (start.row - corner_.row) * turned_length, 1};
  }

 private:
  static constexpr int side = cache_line_bytes / sizeof(Value);

  GRIDSTRIDE_FUNCTION void turn(const StreamPoint& corner, int count) {
    corner_ = corner;
    const Line<const Value> first = source_.line(corner);
    // So many short runs are beyond the hardware's prefetcher.
    for (int at = 0; at < count; ++at) prefetch(&first[at], 2 * cache_line_bytes);
    for (int next = 0; next < count; next += side) {
      const int left = gridstride::min(next, count - side);  // The last square overlaps the one before.
      fill_panel<side, T>(Matrix<const Value>{&first[left], side, side, first.stride, 1}, turned_ + left,
                          turned_length);
    }
  }

  alignas(cache_line_bytes) Value turned_[side * turned_length];
  const Operand<const Value>& source_;
  Index rows_;
  bool turns_;
  StreamPoint corner_{-1, 0, 0};
};

}  // namespace gridstride::detail
