// Operations of the kind an application writes, which more than one file uses.
#pragma once

#include <gridstride/base/simd.hpp>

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

// The Euclidean distance to the nearest image in a periodic box.
struct NearestImage {
  float box;

  template <class V>
  GRIDSTRIDE_FUNCTION V identity() const {
    return V(0);
  }
  template <class V>
  GRIDSTRIDE_FUNCTION V step(V sum, V a, V b) const {
    const V gap = a - b - V(box) * gridstride::rint((a - b) / V(box));
    return sum + gap * gap;
  }
  template <class V>
  GRIDSTRIDE_FUNCTION V merge(V x, V y) const {
    return x + y;
  }
  template <class V>
  GRIDSTRIDE_FUNCTION V finish(V sum) const {
    return gridstride::sqrt(sum);
  }
};

}  // namespace suite::call
