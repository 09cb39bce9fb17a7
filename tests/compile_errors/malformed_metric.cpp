// This must not compile, and the compiler must say why in one error.
#include <gridstride/gridstride.hpp>

namespace {

struct WithoutMerge {
  template <class V>
  GRIDSTRIDE_FUNCTION V identity() const {
    return V(0);
  }
  template <class V>
  GRIDSTRIDE_FUNCTION V step(V sum, V a, V b) const {
    return sum + gridstride::abs(a - b);
  }
  template <class V>
  GRIDSTRIDE_FUNCTION V finish(V sum) const {
    return sum;
  }
};

}  // namespace

void measure(gridstride::Context<Kokkos::DefaultExecutionSpace>& context, const Kokkos::View<float**>& points,
             const Kokkos::View<float**>& distances) {
  gridstride::pairwise_distance(context, points, distances, WithoutMerge{});
}
