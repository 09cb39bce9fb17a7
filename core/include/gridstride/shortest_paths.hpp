// Shortest paths between all pairs of vertices. weights(i, j) is the edge from i to j, and inf where there is none.
#pragma once

#include <gridstride/detail/run.hpp>
#include <gridstride/ops/semiring_problems.hpp>
#include <gridstride/views.hpp>

namespace gridstride {
namespace detail {

template <class Exec, class W, class D>
void run_paths(const Call<Exec>& call, const W& weights, const D& distances, const Matrix<Index>& predecessors) {
  const Argument input = argument("weights", weights);
  require_shape(call.name, input, {input.extent[0], input.extent[0]}, {});
  require_shape(call.name, argument("distances", distances), {input.extent[0], input.extent[0]}, {input});
  require_apart(call.name, argument("distances", distances), {input});
  run(call, ShortestPathsProblem<ValueOf<W>>{input_of(weights), matrix_of(distances), predecessors});
}

}  // namespace detail

/// distances(i, j) is inf if no path leads from i to j, and -inf if one can pass through a negative cycle.
/// A NaN weight makes every distance NaN. `check_paths` reports both faults.
template <class Exec, MatrixFor<Exec> W, OutputFor<Exec> D>
requires Real<ValueOf<W>> && Holding<D, 2, ValueOf<W>>
void shortest_paths(Context<Exec>& context, const W& weights, const D& distances, const Plan& plan = {}) {
  detail::run_paths<Exec>({"shortest_paths", context, plan}, weights, distances, {});
}

/// Also predecessors(i, j), the vertex before j on a shortest path from i; -1 if i == j or the distance is not finite.
template <class Exec, MatrixFor<Exec> W, OutputFor<Exec> D, OutputFor<Exec> P>
requires Real<ValueOf<W>> && Holding<D, 2, ValueOf<W>> && Holding<P, 2, Index>
void shortest_paths(Context<Exec>& context, const W& weights, const D& distances, const P& predecessors,
                    const Plan& plan = {}) {
  using detail::argument;
  const detail::Call<Exec> call{"shortest_paths", context, plan};
  const detail::Argument input = argument("weights", weights);
  detail::require_shape(call.name, argument("predecessors", predecessors), {input.extent[0], input.extent[0]}, {input});
  detail::require_apart(call.name, argument("predecessors", predecessors), {input, argument("distances", distances)});
  detail::run_paths(call, weights, distances, detail::matrix_of(predecessors));
}

/// Throws Error if these results of `shortest_paths` show a negative cycle, naming a vertex on one, or a NaN weight.
/// Waits.
template <class Exec, MatrixFor<Exec> D>
requires Real<ValueOf<D>>
void check_paths(Context<Exec>& context, const D& distances) {
  const auto matrix = detail::input_of(distances);
  const Index size = matrix.rows;
  detail::require_shape("check_paths", detail::argument("distances", distances), {size, size}, {});
  detail::run<Exec>({"check_paths", context, {}}, detail::CheckPathsProblem<ValueOf<D>>{matrix});
}

}  // namespace gridstride
