// Bases that give an operation its identity, merge and a finish that changes nothing.
#pragma once

#include <gridstride/ops/operation.hpp>

namespace gridstride {

struct MergeBySum {
  template <class V>
  GRIDSTRIDE_FUNCTION V identity() const {
    return V(0);
  }
  template <class V>
  GRIDSTRIDE_FUNCTION V merge(V x, V y) const {
    return x + y;
  }
  template <class V>
  GRIDSTRIDE_FUNCTION V finish(V sum) const {
    return sum;
  }
};

struct MergeByMin {
  template <class T>
  using Work = T;  // Choosing does not round.

  template <class V>
  GRIDSTRIDE_FUNCTION V identity() const {
    return V(highest<Scalar<V>>);
  }
  template <class V>
  GRIDSTRIDE_FUNCTION V merge(V x, V y) const {
    return gridstride::min(x, y);
  }
  template <class V>
  GRIDSTRIDE_FUNCTION V finish(V least) const {
    return least;
  }
};

struct MergeByMax {
  template <class T>
  using Work = T;

  template <class V>
  GRIDSTRIDE_FUNCTION V identity() const {
    return V(lowest<Scalar<V>>);
  }
  template <class V>
  GRIDSTRIDE_FUNCTION V merge(V x, V y) const {
    return gridstride::max(x, y);
  }
  template <class V>
  GRIDSTRIDE_FUNCTION V finish(V most) const {
    return most;
  }
};

}  // namespace gridstride
