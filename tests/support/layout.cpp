#include "support/layout.hpp"

#include <algorithm>
#include <numeric>

namespace suite {

Shape Layout::strides(const Shape& shape) const {
  if (shape.empty()) return {};
  std::vector<std::size_t> fastest_first(shape.size());
  std::iota(fastest_first.begin(), fastest_first.end(), 0);
  if (order == Order::by_rows) std::reverse(fastest_first.begin(), fastest_first.end());
  if (order == Order::last_dimension_slowest) std::reverse(fastest_first.begin(), fastest_first.end() - 1);

  Shape result(shape.size());
  Index stride = step;
  for (const std::size_t dimension : fastest_first) {
    result[dimension] = stride;
    stride *= std::max<Index>(shape[dimension], 1);
    if (pitch > 0) stride = (stride / pitch + 1) * pitch;
  }
  return result;
}

const std::vector<Layout>& all_layouts() {
  using enum Layout::Order;
  static const std::vector<Layout> layouts{
      row_major,
      misaligned,
      {.name = "row-major, aligned padding", .pitch = 16},
      {.name = "row-major, 2 in, padded by 1", .offset = 2, .pitch = 1},
      every_other,
      column_major,
      {.name = "column-major, 3 in", .order = by_columns, .offset = 3},
      {.name = "column-major, aligned padding", .order = by_columns, .pitch = 16},
      {.name = "every third row", .order = last_dimension_slowest, .step = 3},
  };
  return layouts;
}

const std::vector<Layouts>& layout_mixes() {
  static const std::vector<Layouts> mixes = [] {
    const std::vector<Layout>& all = all_layouts();
    std::vector<Layouts> result;
    for (std::size_t i = 0; i < all.size(); ++i) {
      result.push_back({all[i], all[i], all[i]});
      result.push_back({all[i], all[(i + 1) % all.size()], all[(i + 3) % all.size()]});
    }
    const std::array dense{row_major, column_major};
    for (unsigned bits = 1; bits < 7; ++bits) {
      result.push_back({dense[bits & 1U], dense[(bits >> 1U) & 1U], dense[bits >> 2U]});
    }
    return result;
  }();
  return mixes;
}

std::string name_of(const Layouts& layouts) {
  return std::string("[") + layouts[0].name + " | " + layouts[1].name + " | " + layouts[2].name + "]";
}

}  // namespace suite
