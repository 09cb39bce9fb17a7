// Random shapes, layouts, launches and data. Each shrinks towards the plainest of its kind.
#pragma once

#include <vector>

#include "property/rapidcheck.hpp"
#include "support/layout.hpp"
#include "support/session.hpp"

namespace suite {

enum class Data {
  whole,  // small whole numbers, so sums are exact and ties are many
  normal,
  positive,
  far_clusters,
  near_duplicates,
  many_scales,  // rows whose squares overflow and underflow
  not_finite,   // whole, but for a few NaNs and infinities
};

std::string name_of(Data data);

// At least 2. Teams crawl if their members must take turns on the cores.
int cores();

namespace draw {

inline bool one_in(Index n) { return between(1, n) == n; }

template <class T>
T one_of(const std::vector<T>& choices) {
  return choices[between(0, std::ssize(choices) - 1)];
}

// From 0 to `most`. Every order of magnitude is as likely, and sizes beside a multiple of 32 are favoured.
Index extent(Index most);
// Extents within the limits, whose product is within the budget.
Shape shape(const Shape& limits, Index budget);

Layout layout();
// Any number of blocks and splits, with other fields that the call may refuse.
Plan launch(const Backend& backend);

// Integers are always whole. The last extent is that of a row.
Array values(Type type, const Shape& shape, Data data);

}  // namespace draw
}  // namespace suite
