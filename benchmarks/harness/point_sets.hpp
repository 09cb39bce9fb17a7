// Moves standard normal rows into arrangements that are hard for distances and searches.
#pragma once

#include "harness/array.hpp"

namespace gridstride::program {

// Tight clusters far from the origin, where the expansion |a|^2 + |b|^2 - 2 a.b cancels. The centres are always the
// same; the seed says which row goes to which.
void gather_in_clusters(const Array& points, std::uint64_t seed);

// Rows that come ever closer to the origin, so that a search from there keeps finding better neighbours.
void order_far_to_near(const Array& points);

}  // namespace gridstride::program
