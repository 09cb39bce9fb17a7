#include "calls/distance_bridge.hpp"
#include "calls/neighbour_bridge.hpp"

namespace suite::call {
namespace {

template <class T, class Exec>
void search_by_built_in_metric(gridstride::Context<Exec>& context, const SearchArguments& x, const Measure& measure) {
  with_unweighted_metric(measure, [&](auto metric) { find_neighbours<T>(context, x, metric); });
}

template <class T, class Exec>
void merge_lists(gridstride::Context<Exec>& context, const NeighbourLists& a, const NeighbourLists& b,
                 const NeighbourLists& out, const Plan& plan) {
  gridstride::merge_neighbours(context, view<Index**>(context, a.indices), view<T**>(context, a.distances),
                               view<Index**>(context, b.indices), view<T**>(context, b.distances),
                               view<Index**>(context, out.indices), view<T**>(context, out.distances), plan);
}

}  // namespace

void knn(const Session& session, const Operand& queries, const Operand& base, const NeighbourLists& out,
         const Measure& measure, SearchOptions options, const Plan& plan) {
  const SearchArguments x{queries, base, out, options, session.on_backend(plan)};
  if (measure.metric == Metric::periodic) return search_in_box(session, x, measure.parameter);
  if (measure.weights) {
    if (measure.metric != Metric::cityblock) throw std::invalid_argument(name_of(measure) + " is not compiled");
    return search_by_weighted_cityblock(session, x, *measure.weights);
  }
  with_floating_context(session, queries.type, [&](auto& context, auto zero) {
    search_by_built_in_metric<decltype(zero)>(context, x, measure);
  });
}

void merge_neighbours(const Session& session, const NeighbourLists& a, const NeighbourLists& b,
                      const NeighbourLists& out, const Plan& plan) {
  const Plan chosen = session.on_backend(plan);
  with_floating_context(session, out.distances.type,
                        [&](auto& context, auto zero) { merge_lists<decltype(zero)>(context, a, b, out, chosen); });
}

}  // namespace suite::call
