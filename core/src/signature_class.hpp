// Which problems are alike enough to share a plan. Stored keys rest on these rules, so they must not change.
#pragma once

#include <gridstride/plan/plan_key.hpp>

#include <array>
#include <bit>
#include <numbers>

namespace gridstride::detail {

/// The rounded binary logarithm; -1 for an empty extent.
inline int extent_class(Index extent) {
  if (extent <= 0) return -1;
  const auto size = static_cast<std::uint64_t>(extent);
  const bool above = static_cast<double>(size) > static_cast<double>(std::bit_floor(size)) * std::numbers::sqrt2;
  return static_cast<int>(std::bit_width(size)) - (above ? 0 : 1);
}

/// The lines of an odd layout do not all start on 16 bytes, which costs them their wide loads.
enum class LayoutClass { row, row_odd, column, column_odd, repeated, strided };

inline LayoutClass layout_class(const Signature& signature, int array) {
  const Index row_stride = signature.strides[array][0];
  const Index column_stride = signature.strides[array][1];
  const auto odd = [&](Index stride) { return stride * signature.element_bytes % 16 != 0; };
  if (signature.kind == Signature::Kind::stream && signature.extents[0] == 1) {
    return column_stride == 1 ? LayoutClass::row : column_stride == 0 ? LayoutClass::repeated : LayoutClass::strided;
  }
  if (row_stride == 0 || column_stride == 0) return LayoutClass::repeated;
  if (column_stride == 1) return odd(row_stride) ? LayoutClass::row_odd : LayoutClass::row;
  if (row_stride == 1) return odd(column_stride) ? LayoutClass::column_odd : LayoutClass::column;
  return LayoutClass::strided;
}

}  // namespace gridstride::detail
