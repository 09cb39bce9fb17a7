// Compiled with -ffinite-math-only, under which this reduction's kernel must be refused.
#include <gridstride/map.hpp>

struct Negate {
  KOKKOS_FUNCTION float operator()(float x) const { return -x; }
};

float least_negated(gridstride::Context<>& context, const Kokkos::View<float*>& values) {
  return gridstride::map_reduce(context, values, Negate{}, gridstride::Min{});
}
