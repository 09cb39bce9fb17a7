// The ways an array can lie in memory.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "support/array.hpp"

namespace suite {

struct Layout {
  enum class Order { by_rows, by_columns, last_dimension_slowest };

  const char* name = "row-major";
  Order order = Order::by_rows;
  Index offset = 0;  // elements between an aligned address and the first element
  Index pitch = 0;   // if set, lines are padded to the next greater multiple of this
  Index step = 1;    // the stride within a line

  Shape strides(const Shape& shape) const;
};

inline constexpr Layout row_major{};
inline constexpr Layout column_major{.name = "column-major", .order = Layout::Order::by_columns};
inline constexpr Layout misaligned{.name = "row-major, 1 in", .offset = 1};
inline constexpr Layout every_other{.name = "every other column", .step = 2};

// Dense, misaligned by 1, 2 and 3, padded and strided layouts, in both orders.
const std::vector<Layout>& all_layouts();

// One layout for each operand of a call.
using Layouts = std::array<Layout, 3>;

inline constexpr Layouts all_row_major{row_major, row_major, row_major};
inline constexpr Layouts all_column_major{column_major, column_major, column_major};
inline constexpr Layouts all_different{misaligned, column_major, every_other};

// Each layout on all three operands, each beside two others, and every mix of row-major and column-major.
const std::vector<Layouts>& layout_mixes();

std::string name_of(const Layouts& layouts);

}  // namespace suite
