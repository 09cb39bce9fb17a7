#include "property/draw.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <thread>

#include "support/hard_data.hpp"

namespace suite {

std::string name_of(Data data) {
  const std::vector names{"whole",           "normal",      "positive",  "far clusters",
                          "near duplicates", "many scales", "not finite"};
  return std::string(names[static_cast<int>(data)]) + " data";
}

int cores() { return std::max(static_cast<int>(std::thread::hardware_concurrency()), 2); }

namespace draw {
namespace {

Index unset_or(Index low, Index high) { return one_in(2) ? between(low, high) : 0; }

Array matrix_of(Type type, const Shape& shape, Data data) {
  HardData source(type, between(0, 1 << 20));
  if (is_integer(type)) return source.whole(shape, 1000);
  const bool single = type == Type::f32;
  switch (data) {
    case Data::whole:
      return source.whole(shape, one_of<Index>({1, 2, 40}));
    case Data::normal:
      return source.normal(shape);
    case Data::positive:
      return source.positive(shape);
    case Data::far_clusters:
      return source.clusters(shape, between(1, 5), 0.125L, single ? 0x1p13L : 0x1p40L);
    case Data::near_duplicates:
      return source.near_duplicates(shape, between(2, 20));
    case Data::many_scales:
      return source.rows_of_many_scales(shape, single ? 100 : 900);
    case Data::not_finite:
      break;
  }
  Array array = source.whole(shape, 40);
  for (Index left = between(1, 3); left > 0; --left)
    array.values[between(0, array.size() - 1)] = one_of<Real>({not_a_number, infinity, -infinity});
  return array;
}

}  // namespace

Index extent(Index most) {
  if (most < 1 || between(0, 40) == 0) return 0;
  // The greater of two, or most problems would fit in one tile.
  const auto bits = static_cast<Index>(std::bit_width(static_cast<std::uint64_t>(most)));
  const Index first = between(1, bits);
  const Index least = Index{1} << (std::max(first, between(1, bits)) - 1);
  const Index size = between(least, std::min(2 * least - 1, most));
  return size >= 32 && one_in(2) ? std::min(size / 32 * 32 + one_of<Index>({0, 0, -1, 1}), most) : size;
}

Shape shape(const Shape& limits, Index budget) {
  Shape extents(limits.size());
  const Index first = between(0, std::ssize(limits) - 1);
  for (std::size_t turn = 0; turn < limits.size(); ++turn) {
    const std::size_t dimension = (first + turn) % limits.size();
    extents[dimension] = extent(std::min(limits[dimension], budget));
    budget /= std::max<Index>(extents[dimension], 1);
  }
  return extents;
}

Layout layout() {
  using enum Layout::Order;
  const auto order = one_of<Layout::Order>({by_rows, by_rows, by_columns, last_dimension_slowest});
  // The fastest paths need dense and aligned operands.
  if (!one_in(2)) return {.name = "drawn", .order = order};
  return {"drawn", order, unset_or(1, 17), one_of<Index>({0, 0, 1, 4, 16}), one_of<Index>({1, 1, 1, 2, 3})};
}

Plan launch(const Backend& backend) {
  const auto small = [](Index high) { return static_cast<int>(unset_or(1, high)); };
  Plan plan;
  plan.blocks = unset_or(1, one_of<Index>({4, 300}));
  plan.splits = unset_or(1, one_of<Index>({4, 40}));
  plan.items = small(9);
  if (backend.is_gpu) {
    plan.threads = 32 * small(one_of<Index>({8, 32}));
    if (one_in(2)) plan.lanes = 1 << between(0, 9);
  } else {
    if (backend.team_size > 0) plan.threads = std::min(static_cast<int>(between(2, 4)), cores());
    plan.lanes = small(std::max(plan.threads, 1));
  }
  plan.tile_rows = small(100);
  plan.tile_columns = small(100);
  return plan;
}

Array values(Type type, const Shape& shape, Data data) {
  const Index count = element_count(shape);
  if (count == 0) return {type, shape, {}};
  const Index columns = shape.empty() ? 1 : shape.back();
  Array array = matrix_of(type, {count / columns, columns}, data);
  array.shape = shape;
  return array;
}

}  // namespace draw
}  // namespace suite
