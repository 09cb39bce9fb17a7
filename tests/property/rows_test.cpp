// Reductions along an axis, over segments and over groups.
#include <algorithm>
#include <numeric>

#include "property/property.hpp"
#include "ragged_fixture.hpp"

namespace suite {
namespace {

Data draw_data() { return draw::one_of<Data>({Data::whole, Data::normal, Data::far_clusters, Data::not_finite}); }

Shape draw_ragged_shape() { return draw::one_in(2) ? draw::shape({30'000, 300}, 30'000) : Shape{draw::extent(30'000)}; }

// From `first` to `last`: evenly spread, or so crowded at the start that most are equal and a few are far apart.
Integers draw_positions(Index count, Index first, Index last) {
  std::mt19937_64 engine(draw::between(0, 1 << 20));
  const bool crowded = draw::one_in(2);
  Integers positions(count);
  for (Index& position : positions) {
    const auto step = static_cast<Index>(engine() % (last - first + 1));
    position = first + (crowded ? step >> (engine() % 20) : step);
  }
  return positions;
}

Array draw_keys(const Integers& keys) { return integer_array(keys, draw::one_of<Type>({Type::i64, Type::i32})); }

Index draw_member_count(const Shape& shape) {
  return draw::extent(4000 / (shape.size() == 1 ? 1 : std::max<Index>(shape[1], 1)));
}

class RowsProperty : public Property {
 protected:
  // `keys` are the offsets or labels that give `members` their rows.
  template <class Reduce>
  Trial ragged_trial(Data data, const Array& values, const Integers& keys, const Members& members, Reduce reduce) {
    const Reduction reduction = draw::one_of(ragged_reductions);
    return {
        name_of(reduction) + " of " + name_of(data),
        {values, draw_keys(keys)},
        {blank(with_rows(values.shape, members.size()))},
        [=](const Session& on, const Operands& x, const Plan& plan) { reduce(on, x[0], x[1], x[2], reduction, plan); },
        expecting(per_member(values, members, reduction)),
        {Strategy::balanced, Strategy::thread_per_segment, Strategy::team_per_segment},
        {Strategy::binned}};
  }
};

TEST_P(RowsProperty, ReduceAxis) {
  check([&]() -> Trial {
    const Data data = draw_data();
    const Array a = drawn(draw::shape({30'000, 30'000}, 40'000), data);
    const auto axis = static_cast<int>(draw::between(0, 1));
    const Reduction reduction = draw::one_of(ragged_reductions);
    return {name_of(reduction) + " of " + name_of(data) + " along axis " + std::to_string(axis),
            {a},
            {blank({a.shape[1 - axis]})},
            [=](const Session& on, const Operands& x, const Plan& plan) {
              call::reduce_axis(on, x[0], axis, x[1], reduction, plan);
            },
            expecting(reference::reduce_axis(a, axis, reduction)),
            {Strategy::along, Strategy::across},
            {Strategy::narrow}};
  });
}

TEST_P(RowsProperty, SegmentReduce) {
  check([&]() -> Trial {
    const Data data = draw_data();
    const Array values = drawn(draw_ragged_shape(), data);
    Members members(draw_member_count(values.shape));
    Integers offsets = draw_positions(std::ssize(members) + 1, 0, values.shape[0]);
    std::ranges::sort(offsets);
    if (!draw::one_in(4)) {
      offsets.front() = 0;
      offsets.back() = values.shape[0];
    }
    for (std::size_t s = 0; s < members.size(); ++s) {
      members[s].resize(offsets[s + 1] - offsets[s]);
      std::iota(members[s].begin(), members[s].end(), offsets[s]);
    }
    return ragged_trial(data, values, offsets, members, call::segment_reduce);
  });
}

TEST_P(RowsProperty, GroupReduce) {
  check([&]() -> Trial {
    const Data data = draw_data();
    const Array values = drawn(draw_ragged_shape(), data);
    Members members(draw_member_count(values.shape));
    // Labels just outside the groups leave their rows out.
    const Integers labels = draw_positions(values.shape[0], -draw::between(0, 1), std::ssize(members));
    for (Index row = 0; row < values.shape[0]; ++row) {
      if (labels[row] >= 0 && labels[row] < std::ssize(members)) members[labels[row]].push_back(row);
    }
    return ragged_trial(data, values, labels, members, call::group_reduce);
  });
}

RUN_SUITE_ON(RowsProperty, targets(floating_types));

}  // namespace
}  // namespace suite
