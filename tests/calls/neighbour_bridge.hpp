// The library's knn on operands, for any one metric.
#pragma once

#include <gridstride/neighbours.hpp>

#include "calls/neighbour_calls.hpp"
#include "support/kokkos_bridge.hpp"

namespace suite::call {

struct SearchArguments {
  const Operand& queries;
  const Operand& base;
  const NeighbourLists& out;
  SearchOptions options;
  Plan plan;
};

template <class T, class Exec, class Op>
void find_neighbours(gridstride::Context<Exec>& context, const SearchArguments& x, const Op& metric) {
  gridstride::NeighbourOptions options;
  options.skip_self = x.options.skip_self;
  options.index_offset = x.options.index_offset;
  gridstride::knn(context, view<T**>(context, x.queries), view<T**>(context, x.base),
                  view<Index**>(context, x.out.indices), view<T**>(context, x.out.distances), metric, options, x.plan);
}

// These compile their own kernels.
void search_in_box(const Session& session, const SearchArguments& x, double box);
void search_by_weighted_cityblock(const Session& session, const SearchArguments& x, const Operand& weights);

}  // namespace suite::call
