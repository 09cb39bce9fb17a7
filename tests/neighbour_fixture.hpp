// Runs searches and judges their results.
#pragma once

#include "calls/neighbour_calls.hpp"
#include "distance_fixture.hpp"
#include "support/hard_data.hpp"

namespace suite {

struct Neighbours {
  Array indices;
  Array distances;
};

// Room for a result, which starts as poison.
struct PlacedNeighbours {
  PlacedNeighbours(const Session& session, Type type, const Shape& shape, const Layouts& layouts = all_row_major);

  NeighbourLists lists() const { return {indices.operand(), distances.operand()}; }
  Neighbours read() const { return {indices.read(), distances.read()}; }

  Placed indices;
  Placed distances;
};

// Queries and a base, with the reference's distances from each query to each row.
struct Search {
  Search(Array query_rows, Array base_rows, Measure chosen, SearchOptions settings = {});

  // Passes if each list is sorted, holds true distances and leaves out no row that is surely nearer than its last.
  testing::AssertionResult accepts(const Neighbours& found) const;
  // The indices that a stable sort gives, for data whose equal distances come out equal in any arithmetic.
  Expected ranking(Index k) const;

  Array queries;
  Array base;
  Measure measure;
  SearchOptions options;
  std::vector<Expected> distances;

 private:
  std::vector<Index> eligible_rows(Index query) const;
  std::string fault_in(const Neighbours& found, Index query) const;
};

testing::AssertionResult are_the_same(const Neighbours& actual, const Neighbours& expected);

class NeighbourTest : public DistanceTest {
 protected:
  // The library's choice, then each strategy that takes the metric and so many columns.
  std::vector<Plan> strategies(const Measure& measure, Index columns) const;

  Neighbours find(const Operand& queries, const Operand& base, Index k, const Measure& measure, const Plan& plan = {},
                  SearchOptions options = {}, const Layouts& layouts = all_row_major) const;

  enum class Ties { within_rounding, exact };
  // With every strategy.
  void check(const Search& search, const std::vector<Index>& ks, Ties ties = Ties::within_rounding,
             const Layouts& layouts = all_row_major) const;

  HardData data{type};
};

}  // namespace suite
