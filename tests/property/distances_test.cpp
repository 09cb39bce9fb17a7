// Distances between rows and between all pairs, their reductions, and neighbours.
#include <algorithm>
#include <cmath>

#include "neighbour_fixture.hpp"
#include "property/property.hpp"

namespace suite {
namespace {

constexpr Index most_terms = 200'000;

// Two sets of points that share their kind, such as their clusters, and a metric.
struct Sets {
  std::string name() const { return name_of(measure) + (is_weighted ? ", weighted, of " : " of ") + name_of(data); }

  Bounded between(Index i, const Array& others, Index j) const {
    const Index columns = a.shape[1];
    return reference::distance(a.type, reference::Row(a.values).subspan(i * columns, columns),
                               reference::Row(others.values).subspan(j * columns, columns), measure);
  }

  // The inputs of a call are always a, b and the weights.
  std::vector<Array> inputs() const {
    return {a, b, {a.type, {std::ssize(measure.weight_values)}, measure.weight_values}};
  }
  Measure measure_on(const Operands& x) const {
    Measure placed = measure;
    if (is_weighted) placed.weights = x[2];
    return placed;
  }

  Data data;
  Array a;
  Array b;
  Measure measure;
  bool is_weighted = false;
};

Array rows_from(const Array& matrix, Index first, Index count) {
  const Index columns = matrix.shape[1];
  return tabulated(matrix.type, {count, columns}, [&](Index i) { return matrix.values[first * columns + i]; });
}

// A reducer receives distances in the element type, where they may have overflowed.
Bounded within_range(Type type, Bounded distance) {
  return std::isinf(rounded(type, distance.value)) ? Bounded{rounded(type, distance.value)} : distance;
}

class DistanceProperty : public Property {
 protected:
  Sets draw_sets(Index rows, Index other_rows, Index columns, bool may_be_weighted) const {
    const bool is_weighted = may_be_weighted && draw::one_in(5);
    // The metrics with the most fast paths come up most often.
    Measure measure = is_weighted       ? draw::one_of(minkowski_family())
                      : draw::one_in(2) ? draw::one_of(built_in_metrics())
                                        : draw::one_of(inner_product_metrics);
    if (is_weighted) {
      for (const Real weight : drawn({columns}, Data::whole).values) measure.weight_values.push_back(std::abs(weight));
    }
    std::vector kinds{Data::whole, Data::normal, Data::far_clusters, Data::near_duplicates};
    // The inner product is a plain sum, which may overflow.
    if (measure.metric != Metric::dot) kinds.push_back(Data::many_scales);
    if (!is_weighted) kinds.push_back(Data::not_finite);
    const Data data = draw::one_of(kinds);
    const Array points = drawn({rows + other_rows, columns}, data);
    return {data, rows_from(points, 0, rows), rows_from(points, rows, other_rows), measure, is_weighted};
  }

  // With `one_set`, b is empty.
  Sets draw_all_pairs(bool one_set, bool may_be_weighted) const {
    const Shape sizes = draw::shape({one_set ? 180 : 1500, 1500}, 32'000);
    const Index pairs = sizes[0] * sizes[one_set ? 0 : 1];
    const Index columns =
        draw::extent(std::min<Index>(most_terms / std::max({pairs, sizes[0], sizes[1], Index{1}}), 1024));
    return draw_sets(sizes[0], one_set ? 0 : sizes[1], columns, may_be_weighted);
  }
};

TEST_P(DistanceProperty, RowDistance) {
  check([&]() -> Trial {
    const Shape shape = draw::shape({5000, 5000}, 30'000);
    const bool to_one_row = draw::one_in(3);
    const Sets sets = draw_sets(shape[0], to_one_row ? 1 : shape[0], shape[1], true);
    Expected expected;
    for (Index i = 0; i < shape[0]; ++i) expected.push_back(sets.between(i, sets.b, to_one_row ? 0 : i));
    std::vector<Array> inputs = sets.inputs();
    if (to_one_row) inputs[1].shape = {shape[1]};
    return {sets.name(),
            inputs,
            {blank({shape[0]})},
            [sets](const Session& on, const Operands& x, const Plan& plan) {
              call::row_distance(on, x[0], x[1], x[3], sets.measure_on(x), plan);
            },
            expecting(expected),
            {Strategy::along, Strategy::across},
            {Strategy::narrow}};
  });
}

TEST_P(DistanceProperty, PairwiseDistance) {
  check([&]() -> Trial {
    const bool one_set = draw::one_in(2);
    const bool condensed = one_set && draw::one_in(2);
    const Sets sets = draw_all_pairs(one_set, true);
    const Array& others = one_set ? sets.a : sets.b;
    Expected expected;
    for (Index i = 0; i < sets.a.shape[0]; ++i) {
      for (Index j = condensed ? i + 1 : 0; j < others.shape[0]; ++j) expected.push_back(sets.between(i, others, j));
    }
    return {sets.name(),
            sets.inputs(),
            {blank(condensed ? Shape{std::ssize(expected)} : Shape{sets.a.shape[0], others.shape[0]})},
            [=](const Session& on, const Operands& x, const Plan& plan) {
              call::pairwise_distance(on, x[0], one_set ? SecondSet{} : x[1], x[3], sets.measure_on(x), plan);
            },
            expecting(expected),
            {Strategy::tiled, Strategy::fused},
            {Strategy::rows, Strategy::tensor, Strategy::expanded}};
  });
}

TEST_P(DistanceProperty, PairwiseReduce) {
  check([&]() -> Trial {
    using enum Reducer::Kind;
    const bool one_set = draw::one_in(2);
    const Sets sets = draw_all_pairs(one_set, false);
    const auto reducer = draw::one_of<Reducer>({{count_within, 1.5}, {gaussian_sum, 2}, {log_sum_exp, -0.5}});
    const Array& others = one_set ? sets.a : sets.b;
    Expected expected;
    for (Index i = 0; i < sets.a.shape[0]; ++i) {
      Expected distances;
      for (Index j = 0; j < others.shape[0]; ++j) {
        if (!one_set || j != i) distances.push_back(within_range(type, sets.between(i, others, j)));
      }
      expected.push_back(reference::reduce_distances(type, distances, reducer));
    }
    return {sets.name() + ", reducer " + std::to_string(static_cast<int>(reducer.kind)) + (one_set ? ", one set" : ""),
            sets.inputs(),
            {{reducer.kind == count_within ? Type::i64 : type, {sets.a.shape[0]}, {}}},
            [=](const Session& on, const Operands& x, const Plan& plan) {
              call::pairwise_reduce(on, x[0], one_set ? SecondSet{} : x[1], x[3], sets.measure, reducer, plan);
            },
            expecting(expected),
            {Strategy::tiled, Strategy::fused},
            {Strategy::direct}};
  });
}

// Distances of whole numbers that are equal in any arithmetic, so that the order among them is known.
bool has_exact_ties(const Sets& sets) {
  using enum Metric;
  const std::array exact{sqeuclidean, cityblock, chebyshev, hamming, dot};
  return (sets.data == Data::whole || sets.data == Data::not_finite) &&
         std::ranges::count(exact, sets.measure.metric) > 0;
}

Judge judging(const Sets& sets, SearchOptions options) {
  return [search = Search(sets.a, sets.b, sets.measure, options),
          exact = has_exact_ties(sets)](const std::vector<Array>& out) {
    const testing::AssertionResult accepted = search.accepts({out[0], out[1]});
    return accepted && exact ? matches(out[0], search.ranking(out[0].shape[1])) : accepted;
  };
}

TEST_P(DistanceProperty, Knn) {
  check([&]() -> Trial {
    const Sets sets = draw_all_pairs(false, false);
    const SearchOptions options{draw::one_in(3), draw::one_of<Index>({0, 3, Index{1} << 40})};
    const Shape lists{sets.a.shape[0], draw::extent(8000 / std::max<Index>(sets.a.shape[0], 25))};
    return {
        sets.name() + (options.skip_self ? ", skipping self" : "") + " from " + std::to_string(options.index_offset),
        sets.inputs(),
        {{Type::i64, lists, {}}, blank(lists)},
        [=](const Session& on, const Operands& x, const Plan& plan) {
          call::knn(on, x[0], x[1], {x[3], x[4]}, sets.measure, options, plan);
        },
        judging(sets, options),
        {Strategy::tiled, Strategy::fused, Strategy::rows, Strategy::stored},
        {Strategy::filtered, Strategy::direct}};
  });
}

// The lists that the reference finds in some rows of the base.
std::vector<Array> search_shard(const Sets& sets, Index first, Index count, Index k) {
  const Expected ranking = Search(sets.a, rows_from(sets.b, first, count), sets.measure, {false, first}).ranking(k);
  const Shape shape{sets.a.shape[0], k};
  return {tabulated(Type::i64, shape, [&](Index i) { return ranking[i].value; }),
          tabulated(sets.a.type, shape, [&](Index i) {
            const auto row = static_cast<Index>(ranking[i].value);
            return row < 0 ? infinity : sets.between(i / k, sets.b, row).value;
          })};
}

TEST_P(DistanceProperty, MergeNeighbours) {
  check([&]() -> Trial {
    const Shape lists = draw::shape({300, 600}, 3000);
    const Index rows = draw::extent(2 * lists[1] + 2);
    const Sets sets{Data::not_finite, drawn({lists[0], 2}, Data::whole), drawn({rows, 2}, Data::not_finite),
                    Metric::cityblock};
    const Index cut = draw::between(0, rows);
    std::vector<Array> a = search_shard(sets, 0, cut, lists[1] + draw::between(0, 3));
    std::vector<Array> b = search_shard(sets, cut, rows - cut, lists[1]);
    if (draw::one_in(2)) std::swap(a, b);
    return {"a base of " + std::to_string(rows) + " cut at " + std::to_string(cut),
            {a[0], a[1], b[0], b[1]},
            {{Type::i64, lists, {}}, blank(lists)},
            [](const Session& on, const Operands& x, const Plan& plan) {
              call::merge_neighbours(on, {x[0], x[1]}, {x[2], x[3]}, {x[4], x[5]}, plan);
            },
            judging(sets, {})};
  });
}

RUN_SUITE_ON(DistanceProperty, targets(floating_types));

}  // namespace
}  // namespace suite
