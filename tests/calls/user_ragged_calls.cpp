#include <gridstride/gridstride.hpp>

#include "calls/ragged_calls.hpp"
#include "calls/user_operations.hpp"
#include "support/kokkos_bridge.hpp"

namespace suite::call {

struct Triple {
  float parts[3];
};

struct SumOfParts {
  template <class V>
  GRIDSTRIDE_FUNCTION float identity() const {
    return 0;
  }
  GRIDSTRIDE_FUNCTION float step(float sum, const Triple& x) const {
    return sum + x.parts[0] + x.parts[1] + x.parts[2];
  }
  GRIDSTRIDE_FUNCTION float merge(float x, float y) const { return x + y; }
  GRIDSTRIDE_FUNCTION float finish(float sum) const { return sum; }
};

void segment_centroids(const Session& session, const Operand& values, const Operand& offsets, const Operand& out,
                       const Plan& plan) {
  with_context(session, [&](auto& context) {
    gridstride::segment_reduce(context, view<double**>(context, values), view<Index*>(context, offsets),
                               view<double**>(context, out), Centroid{}, session.on_backend(plan));
  });
}

void group_centroids(const Session& session, const Operand& values, const Operand& labels, const Operand& out) {
  with_context(session, [&](auto& context) {
    gridstride::group_reduce(context, view<double**>(context, values), view<Index*>(context, labels),
                             view<double**>(context, out), Centroid{}, session.on_backend({}));
  });
}

void segment_sums_of_triples(const Session& session, const Operand& values, const Operand& offsets, const Operand& out,
                             const Plan& plan) {
  with_context(session, [&]<class Exec>(gridstride::Context<Exec>& context) {
    const UnmanagedView<Triple**, Exec, Kokkos::LayoutRight> triples(reinterpret_cast<Triple*>(values.data),
                                                                     values.shape[0], values.shape[1] / 3);
    gridstride::segment_reduce(context, triples, view<Index*>(context, offsets), view<float**>(context, out),
                               SumOfParts{}, session.on_backend(plan));
  });
}

}  // namespace suite::call
