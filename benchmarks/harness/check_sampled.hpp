// References for matrices that are too costly to work out in full.
#pragma once

#include "harness/check.hpp"

namespace gridstride::program {

// A result as a matrix of entries that can each be worked out alone.
struct EntryWise {
  Index rows = 0;
  Index columns = 0;
  double terms = 0;  // that an entry costs
  std::function<Expected(Index i, Index j)> expected = {};
  bool is_condensed = false;  // holds only the entries with i < j, row by row
};

// Checks every entry of a small result. Of a large one, it checks sampled rows and columns, an entry in every
// 64 x 64 tile, and every entry that looks unwritten.
Check check_sampled(const EntryWise& result, double tolerance);

enum class Semiring { plus_times, min_plus, max_plus, max_min };

// For all but plus_times, whose check is check_product.
Check check_semiring_product(Semiring semiring, const Array& a, const Array& b);

// Checks the shortest distances from every vertex of a small graph. Of a large one, it checks those from sampled
// vertices, and that no other is NaN or longer than the direct edge.
Check check_shortest_paths(const Array& weights, double tolerance);

}  // namespace gridstride::program
