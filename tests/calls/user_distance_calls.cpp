#include <gridstride/gridstride.hpp>

#include "calls/distance_bridge.hpp"
#include "calls/user_operations.hpp"

namespace suite::call {

void measure_rows_in_box(const Session& session, const DistanceArguments& x, double box) {
  with_context(session, [&](auto& context) { measure_rows<float>(context, x, NearestImage{static_cast<float>(box)}); });
}

void measure_pairs_in_box(const Session& session, const DistanceArguments& x, double box) {
  with_context(session,
               [&](auto& context) { measure_pairs<float>(context, x, NearestImage{static_cast<float>(box)}); });
}

}  // namespace suite::call
