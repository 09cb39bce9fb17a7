// Nearest neighbours.
#pragma once

#include "calls/distance_calls.hpp"

namespace suite {

// One row for each query. Indices are i64.
struct NeighbourLists {
  Operand indices;
  Operand distances;
};

struct SearchOptions {
  bool skip_self = false;
  Index index_offset = 0;
};

namespace call {

// Of the weighted metrics, only cityblock on f32 is compiled.
void knn(const Session& session, const Operand& queries, const Operand& base, const NeighbourLists& out,
         const Measure& measure, SearchOptions options = {}, const Plan& plan = {});
void merge_neighbours(const Session& session, const NeighbourLists& a, const NeighbourLists& b,
                      const NeighbourLists& out, const Plan& plan = {});

}  // namespace call
}  // namespace suite
