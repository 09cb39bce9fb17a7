// Operations of the kind an application writes, which more than one file uses.
#pragma once

#include <gridstride/base/math.hpp>

#include "support/array.hpp"

namespace suite::call {

template <class V>
struct MassAndMoment {
  V mass;
  V moment;
};

struct Centroid {
  template <class V>
  GRIDSTRIDE_FUNCTION MassAndMoment<V> identity() const {
    return {V(0), V(0)};
  }
  template <class V>
  GRIDSTRIDE_FUNCTION MassAndMoment<V> step(MassAndMoment<V> sums, V x, Index position) const {
    return {sums.mass + x, sums.moment + x * V(position)};
  }
  template <class V>
  GRIDSTRIDE_FUNCTION MassAndMoment<V> merge(MassAndMoment<V> x, MassAndMoment<V> y) const {
    return {x.mass + y.mass, x.moment + y.moment};
  }
  template <class V>
  GRIDSTRIDE_FUNCTION V finish(MassAndMoment<V> sums) const {
    return sums.moment / sums.mass;
  }
};

}  // namespace suite::call
