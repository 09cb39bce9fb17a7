#include "distance_fixture.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace suite {
namespace {

std::string describe(const PointSets& sets, const Layouts& layouts, const Plan& plan) {
  return name_of(sets.measure) + ", split at " + std::to_string(sets.split) + ", " +
         suite::describe(sets.points.shape, layouts, plan);
}

// Rounding must not carry an angle's distance out of its range.
bool in_range(const Array& distances, const Measure& measure) {
  if (measure.metric != Metric::cosine && measure.metric != Metric::correlation) return true;
  return std::ranges::none_of(distances.values, [](Real d) { return d < 0 || d > 2; });
}

}  // namespace

std::vector<Measure> minkowski_family() {
  using enum Metric;
  return {sqeuclidean,    euclidean,        cityblock,      chebyshev,     {minkowski, 0.5},
          {minkowski, 3}, {minkowski, 3.2}, {minkowski, 4}, {minkowski, 7}};
}

std::vector<Measure> built_in_metrics() {
  using enum Metric;
  std::vector<Measure> all = minkowski_family();
  all.insert(all.end(), {cosine, correlation, canberra, hamming, dot});
  return all;
}

PointSets::PointSets(Array all, Index first_count, Measure chosen)
    : points(std::move(all)),
      split(first_count),
      measure(std::move(chosen)),
      distances(reference::distances(points, measure)) {}

Array PointSets::part(Index first, Index length) const {
  std::vector<Index> rows(length);
  std::iota(rows.begin(), rows.end(), first);
  return rows_of(points, rows);
}

Measure DistanceTest::weighted(Measure measure, const Array& weights, const Layout& layout) {
  measure.weights = weights_.emplace_back(input(weights, layout)).operand();
  measure.weight_values = weights.values;
  return measure;
}

void DistanceTest::check_rows(const PointSets& sets, const Layouts& layouts, const Plan& plan) const {
  const Index rows = std::min(sets.split, sets.count() - sets.split);
  const Placed a = input(sets.part(0, rows), layouts[0]);
  for (const bool to_one_row : {false, true}) {
    if (to_one_row && rows == 0) break;
    SCOPED_TRACE((to_one_row ? "to one row, " : "row by row, ") + describe(sets, layouts, plan));
    Array b = sets.part(sets.split, to_one_row ? 1 : rows);
    if (to_one_row) b.shape = {b.size()};
    Expected expected;
    for (Index i = 0; i < rows; ++i) expected.push_back(sets.between(i, sets.split + (to_one_row ? 0 : i)));
    const Placed out = output(Shape{rows}, layouts[2]);
    call::row_distance(session, a, input(b, layouts[1]), out, sets.measure, plan);
    const Array result = out.read();
    EXPECT_TRUE(matches(result, expected));
    EXPECT_TRUE(in_range(result, sets.measure));
  }
}

void DistanceTest::expect_distances(const Operand& a, const SecondSet& b, const Placed& out, const Measure& measure,
                                    const Plan& plan, const Expected& expected) const {
  call::pairwise_distance(session, a, b, out, measure, plan);
  const Array result = out.read();
  EXPECT_TRUE(matches(result, expected));
  EXPECT_TRUE(in_range(result, measure));
  EXPECT_TRUE(b || result.shape.size() == 1 || is_symmetric(result));
}

void DistanceTest::check_two_sets(const PointSets& sets, const Layouts& layouts, const Plan& plan) const {
  SCOPED_TRACE("two sets, " + describe(sets, layouts, plan));
  const Index others = sets.count() - sets.split;
  Expected expected;
  for (Index i = 0; i < sets.split * others; ++i) expected.push_back(sets.between(i / others, sets.split + i % others));
  expect_distances(input(sets.part(0, sets.split), layouts[0]),
                   input(sets.part(sets.split, others), layouts[1]).operand(), output({sets.split, others}, layouts[2]),
                   sets.measure, plan, expected);
}

void DistanceTest::check_square(const PointSets& sets, const Layouts& layouts, const Plan& plan) const {
  SCOPED_TRACE("one set, " + describe(sets, layouts, plan));
  expect_distances(input(sets.points, layouts[0]), {}, output({sets.count(), sets.count()}, layouts[2]), sets.measure,
                   plan, sets.distances);
}

void DistanceTest::check_one_set(const PointSets& sets, const Layouts& layouts, const Plan& plan) const {
  check_square(sets, layouts, plan);
  SCOPED_TRACE("condensed, " + describe(sets, layouts, plan));
  const Index n = sets.count();
  const Placed a = input(sets.points, layouts[0]);
  Expected condensed;
  for (Index i = 0; i < n; ++i) {
    for (Index j = i + 1; j < n; ++j) condensed.push_back(sets.between(i, j));
  }
  expect_distances(a, {}, output(Shape{n * (n - 1) / 2}, layouts[2]), sets.measure, plan, condensed);
}

std::vector<Plan> DistanceTest::direct_folds(const Measure& measure, Index columns, std::vector<Plan> plans) const {
  const bool cheap = measure.metric != Metric::minkowski && measure.metric != Metric::canberra && !measure.weights;
  if (!session.backend().is_gpu || !cheap || columns > (type == Type::f32 ? 24 : 12)) return {};
  for (Plan& plan : plans) plan.strategy = Strategy::direct;
  return plans;
}

void DistanceTest::check_reduced(const PointSets& sets, Reducer reducer, const Layouts& layouts,
                                 const std::vector<Plan>& plans) const {
  const Placed second = input(sets.part(sets.split, sets.count() - sets.split), layouts[1]);
  std::vector<Plan> all = tiled_and_fused(plans);
  for (const Plan& plan : direct_folds(sets.measure, sets.points.shape[1], plans)) all.push_back(plan);
  for (const SecondSet& b : {SecondSet{second.operand()}, SecondSet{}}) {
    const Index rows = b ? sets.split : sets.count();
    Expected expected;
    for (Index i = 0; i < rows; ++i) {
      Expected distances;
      for (Index j = b ? sets.split : 0; j < sets.count(); ++j) {
        if (j != i) distances.push_back(sets.between(i, j));
      }
      expected.push_back(reference::reduce_distances(type, distances, reducer));
    }
    const Placed a = input(sets.part(0, rows), layouts[0]);
    for (const Plan& plan : all) {
      const Placed out(session, Placed::Role::output, reducer.kind == Reducer::Kind::count_within ? Type::i64 : type,
                       {rows}, layouts[2]);
      call::pairwise_reduce(session, a, b, out, sets.measure, reducer, plan);
      EXPECT_TRUE(matches(out.read(), expected))
          << "reducer " << static_cast<int>(reducer.kind) << " at " << reducer.parameter
          << (b ? ", two sets, " : ", one set, ") << describe(sets, layouts, plan);
    }
  }
}

void DistanceTest::check_distances(const PointSets& sets, const Layouts& layouts) const {
  check_rows(sets, layouts);
  for (const Plan& plan : tiled_and_fused({{}})) {
    check_two_sets(sets, layouts, plan);
    check_one_set(sets, layouts, plan);
  }
  const bool is_thin = std::min(sets.split, sets.count() - sets.split) <= 7;
  if (is_thin) check_two_sets(sets, layouts, {.strategy = Strategy::rows});
}

}  // namespace suite
