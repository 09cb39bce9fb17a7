#pragma once

#include "harness/distance.hpp"

namespace gridstride::program {

struct NeighbourSearch {
  Shape result;  // queries x k
  Shape base;
  bool skips_self = false;
  DistanceReference distance;
};

// The distances must be the k least of a full search, for all queries if that is cheap and else for a sample. For all
// queries, the indices must be distinct, in order, and of rows at those distances. So near-ties may swap.
Check check_neighbours(const NeighbourSearch& search, double tolerance);

}  // namespace gridstride::program
