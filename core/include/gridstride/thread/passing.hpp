// Finding the few entries of a row that pass a test.
#pragma once

#include <gridstride/thread/team.hpp>

namespace gridstride::detail {

/// Calls visit(column) for each column of a row of totals that passes the test. Finding a word of them first keeps a
/// warp's threads together through the rare, slow visits.
template <class Walk, class Element, class Test, class Visit>
GRIDSTRIDE_FUNCTION void for_each_passing(const Element* totals, int columns, const Test& test, const Visit& visit) {
  constexpr int word = 32;
  constexpr int width = Walk::gpu ? pack_width<Walk, Element>() : word;
  GRIDSTRIDE_ROLLED
  for (int first = 0; first < columns; first += word) {
    unsigned passing = 0;
    if (first + word <= columns && (!Walk::gpu || is_aligned(totals, access_bytes))) {
      GRIDSTRIDE_UNROLL
      for (int at = 0; at < word; at += width) {
        const auto pack = load<Pack<Element, width>>(totals + first + at);
        GRIDSTRIDE_VECTOR_LOOP
        for (int i = 0; i < width; ++i) passing |= unsigned{test(first + at + i, pack[i])} << (at + i);
      }
    } else {
      for (int at = 0; at < clipped(first, word, columns); ++at)
        passing |= unsigned{test(first + at, totals[first + at])} << at;
    }
    for (; passing != 0; passing &= passing - 1) visit(first + trailing_zeros(passing));
  }
}

}  // namespace gridstride::detail
