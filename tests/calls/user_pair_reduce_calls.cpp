#include <gridstride/gridstride.hpp>

#include "calls/distance_bridge.hpp"
#include "calls/neighbour_bridge.hpp"
#include "calls/user_operations.hpp"

namespace suite::call {
namespace {

using Nearest = gridstride::Located<float>;
static_assert(sizeof(Nearest) == 2 * sizeof(Index) && offsetof(Nearest, index) == sizeof(Index));

template <class Exec>
void find_nearest(gridstride::Context<Exec>& context, const DistanceArguments& x, NearestImage metric) {
  const UnmanagedView<Nearest*, Exec, Kokkos::LayoutRight> out(reinterpret_cast<Nearest*>(x.out.data), x.out.shape[0]);
  reduce_pairs_into<float>(context, x, out, metric, gridstride::ArgMin{});
}

}  // namespace

void reduce_pairs_in_box(const Session& session, const DistanceArguments& x, double box, Reducer reducer) {
  with_context(session,
               [&](auto& context) { reduce_pairs<float>(context, x, NearestImage{static_cast<float>(box)}, reducer); });
}

void reduce_weighted_cityblock(const Session& session, const DistanceArguments& x, const Operand& weights,
                               Reducer reducer) {
  with_context(session, [&](auto& context) {
    reduce_pairs<float>(context, x, gridstride::weighted(gridstride::Cityblock{}, view<float*>(context, weights)),
                        reducer);
  });
}

void nearest_in_box(const Session& session, const Operand& a, const SecondSet& b, const Operand& out, double box,
                    const Plan& plan) {
  const DistanceArguments x{a, b, out, session.on_backend(plan)};
  with_context(session, [&](auto& context) { find_nearest(context, x, NearestImage{static_cast<float>(box)}); });
}

void search_in_box(const Session& session, const SearchArguments& x, double box) {
  with_context(session,
               [&](auto& context) { find_neighbours<float>(context, x, NearestImage{static_cast<float>(box)}); });
}

void search_by_weighted_cityblock(const Session& session, const SearchArguments& x, const Operand& weights) {
  with_context(session, [&](auto& context) {
    find_neighbours<float>(context, x, gridstride::weighted(gridstride::Cityblock{}, view<float*>(context, weights)));
  });
}

}  // namespace suite::call
