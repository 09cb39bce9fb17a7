#include <gridstride/gridstride.hpp>

#include "calls/ragged_calls.hpp"
#include "calls/user_operations.hpp"
#include "support/kokkos_bridge.hpp"

namespace suite::call {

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

}  // namespace suite::call
