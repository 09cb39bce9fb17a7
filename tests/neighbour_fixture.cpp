#include "neighbour_fixture.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace suite {
namespace {

bool is_nearer(Real x, Real y) { return !std::isnan(x) && (std::isnan(y) || x < y); }

reference::Row row_of(const Array& matrix, Index row) {
  return reference::Row(matrix.values).subspan(row * matrix.shape[1], matrix.shape[1]);
}

}  // namespace

PlacedNeighbours::PlacedNeighbours(const Session& session, Type type, const Shape& shape, const Layouts& layouts)
    : indices(session, Placed::Role::output, Type::i64, shape, layouts[1]),
      distances(session, Placed::Role::output, type, shape, layouts[2]) {}

Search::Search(Array query_rows, Array base_rows, Measure chosen, SearchOptions settings)
    : queries(std::move(query_rows)),
      base(std::move(base_rows)),
      measure(std::move(chosen)),
      options(settings),
      distances(queries.shape[0]) {
  for (Index i = 0; i < queries.shape[0]; ++i) {
    for (Index j = 0; j < base.shape[0]; ++j)
      distances[i].push_back(reference::distance(base.type, row_of(queries, i), row_of(base, j), measure));
  }
}

std::vector<Index> Search::eligible_rows(Index query) const {
  std::vector<Index> rows;
  for (Index row = 0; row < base.shape[0]; ++row) {
    if (!options.skip_self || row + options.index_offset != query) rows.push_back(row);
  }
  return rows;
}

std::string Search::fault_in(const Neighbours& found, Index query) const {
  const std::vector<Index> rows = eligible_rows(query);
  std::vector<bool> is_left(base.shape[0]);
  for (const Index row : rows) is_left[row] = true;
  Real last_distance = -infinity;
  Real last_row = -1;
  for (Index place = 0; place < found.indices.shape[1]; ++place) {
    const Real distance = found.distances(query, place);
    const Real row = found.indices(query, place) - options.index_offset;
    const auto fault = [&](const std::string& what) {
      return "place " + std::to_string(place) + " has row " + testing::PrintToString(row) + " at " +
             testing::PrintToString(distance) + ", " + what;
    };
    if (place >= std::ssize(rows)) {
      if (found.indices(query, place) != -1 || distance != infinity) return fault("though no row is left");
      continue;
    }
    if (row < 0 || row >= base.shape[0] || !is_left[static_cast<Index>(row)]) return fault("which is not eligible");
    is_left[static_cast<Index>(row)] = false;
    const Bounded truth = distances[query][static_cast<Index>(row)];
    if (!matches(base.type, distance, truth)) return fault("not at " + testing::PrintToString(truth.value));
    if (is_nearer(distance, last_distance) || (!is_nearer(last_distance, distance) && row < last_row))
      return fault("which is out of order");
    last_distance = distance;
    last_row = row;
  }
  for (const Index row : rows) {
    const Bounded truth = distances[query][row];
    if (is_left[row] && is_nearer(rounded(base.type, truth.value + truth.allowed), last_distance))
      return "row " + std::to_string(row) + " at " + testing::PrintToString(truth.value) + " was missed";
  }
  return {};
}

testing::AssertionResult Search::accepts(const Neighbours& found) const {
  for (Index query = 0; query < queries.shape[0]; ++query) {
    const std::string fault = fault_in(found, query);
    if (!fault.empty()) return testing::AssertionFailure() << "query " << query << ": " << fault;
  }
  return testing::AssertionSuccess();
}

Expected Search::ranking(Index k) const {
  Expected expected;
  for (Index query = 0; query < queries.shape[0]; ++query) {
    std::vector<Index> rows = eligible_rows(query);
    std::ranges::stable_sort(rows, is_nearer, [&](Index row) { return distances[query][row].value; });
    for (Index place = 0; place < k; ++place)
      expected.push_back({static_cast<Real>(place < std::ssize(rows) ? rows[place] + options.index_offset : -1)});
  }
  return expected;
}

testing::AssertionResult are_the_same(const Neighbours& actual, const Neighbours& expected) {
  testing::AssertionResult indices = matches(actual.indices, exactly(expected.indices.values));
  if (!indices) return indices << " among the indices";
  return matches(actual.distances, exactly(expected.distances.values)) << " among the distances";
}

std::vector<Plan> NeighbourTest::strategies(const Measure& measure, Index columns) const {
  std::vector<Plan> plans{{},
                          {.strategy = Strategy::tiled},
                          {.strategy = Strategy::fused},
                          {.strategy = Strategy::rows},
                          {.strategy = Strategy::stored}};
  if (std::ranges::count(inner_product_metrics, measure.metric) > 0) plans.push_back({.strategy = Strategy::filtered});
  for (const Plan& plan : direct_folds(measure, columns, {{}, {.blocks = 2, .splits = 2}})) plans.push_back(plan);
  return plans;
}

Neighbours NeighbourTest::find(const Operand& queries, const Operand& base, Index k, const Measure& measure,
                               const Plan& plan, SearchOptions options, const Layouts& layouts) const {
  const PlacedNeighbours out(session, type, {queries.shape[0], k}, layouts);
  call::knn(session, queries, base, out.lists(), measure, options, plan);
  return out.read();
}

void NeighbourTest::check(const Search& search, const std::vector<Index>& ks, Ties ties, const Layouts& layouts) const {
  const Placed queries = input(search.queries, layouts[0]);
  const Placed base = input(search.base, layouts[1]);
  for (const Index k : ks) {
    const Expected ranking = ties == Ties::exact ? search.ranking(k) : Expected{};
    for (const Plan& plan : strategies(search.measure, search.base.shape[1])) {
      SCOPED_TRACE(name_of(search.measure) + ", k = " + std::to_string(k) + ", " + name_of(queries.shape) + " in " +
                   describe(base.shape, layouts, plan));
      const Neighbours found = find(queries, base, k, search.measure, plan, search.options, layouts);
      EXPECT_TRUE(search.accepts(found));
      if (ties == Ties::exact) {
        EXPECT_TRUE(matches(found.indices, ranking));
      }
    }
  }
}

}  // namespace suite
