// Distances, their reductions, semiring products and shortest paths by the plainest loops.
#pragma once

#include <span>

#include "calls/distance_calls.hpp"
#include "calls/semiring_calls.hpp"
#include "support/reference.hpp"

namespace suite {

// What stands for the infinities, which for integers is their extremes.
Real top(Type type);
Real bottom(Type type);

// Passes if each finite distance is the sum along a chain of predecessors that ends at the source, and all others have
// none.
testing::AssertionResult chains_add_up(const Array& predecessors, const Array& weights, const Expected& distances);

namespace reference {

using Row = std::span<const Real>;

Bounded distance(Type type, Row a, Row b, const Measure& measure);
// The square matrix of the distances among the rows.
Expected distances(const Array& points, const Measure& measure);
// Allows any result that distances within their bounds would give.
Bounded reduce_distances(Type type, const Expected& distances, Reducer reducer);

// Merged into c, unless that is empty.
Expected semiring_gemm(const Array& a, const Array& b, const Array& c, Semiring semiring);
// By Bellman and Ford's method from each vertex, in double.
Array shortest_paths(const Array& weights);

}  // namespace reference
}  // namespace suite
