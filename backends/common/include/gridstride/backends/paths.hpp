// All shortest paths, by blocks of pivots. For each block K: close D[K, K]; D[K, :] = D[K, K] D[K, :];
// D = min(D, D[:, K] D[K, :]). Both products run in place on the pairs engine, which packs before it writes.
#pragma once

#include <gridstride/backends/cuda/kernels.hpp>
#include <gridstride/backends/predecessors.hpp>
#include <gridstride/backends/tiled.hpp>
#include <gridstride/engines/closure.hpp>

namespace gridstride::detail {

struct LowerFlag {
  unsigned* flag;

  GRIDSTRIDE_FUNCTION void operator()(Index /*once*/) const { *flag = 0; }
};

template <class T>
struct StartDistances : ShortestPathsProblem<T> {
  Watch<T> watch;

  GRIDSTRIDE_FUNCTION void operator()(Index entry) const {
    const auto [outer, inner] = divide(entry, this->weights.rows);
    const Index i = this->distances.column_major() ? inner : outer;
    const Index j = this->distances.column_major() ? outer : inner;
    const T weight = this->weights(i, j);
    if (is_nan(weight)) watch.report(1);
    this->distances(i, j) = i == j ? relaxed_min(T(0), weight) : is_nan(weight) ? highest<T> : weight;
  }
};

template <class T>
struct SpoilDistances {
  Matrix<T> distances;
  Watch<T> watch;

  GRIDSTRIDE_FUNCTION void operator()(Index row) const {
    for (Index column = 0; watch.saw(Seen::unusual) && column < distances.columns; ++column)
      distances(row, column) = not_a_number<T>;
  }
};

/// Wide blocks give the products a long inner dimension; each is itself closed in blocks that fit one team's scratch.
inline constexpr Index pivot_block = 256;

template <class Exec, class T>
void close_paths(const Call<Exec>& call, const Matrix<T>& d, Plan& plan) {
  if (d.rows <= closure_size) {
    Plan one_team{.variant = plan.variant,
                  .threads = std::min(runs_on_host<Exec> ? std::max(call.plan.threads, 1) : closure_threads,
                                      call.context.device().max_threads)};
    launch(call, ClosureJob<T>{d}, one_team);
    return;
  }
  const Plan settled = request_of(call).start(Strategy::tiled, {Strategy::tiled}, max_rows_threads);
  const auto improve = [&](const Matrix<T>& a, const Matrix<T>& b, const Matrix<T>& c) {
    const Workspace::Scope scope(call.workspace(), call.name);
    plan = settled;
    plan.splits = 1;
    run_tiled(call, ProductProblem<PathSum, T>{{}, a.read_only(), b.transposed().read_only(), {c, 1, 1}}, plan);
  };
  const Index step = d.rows > pivot_block ? pivot_block : closure_size;
  for (Index first = 0; first < d.rows; first += step) {
    const Index count = std::min(step, d.rows - first);
    const Matrix<T> diagonal = d.block(first, first, count, count);
    const Matrix<T> rows = d.block(first, 0, count, d.rows);
    close_paths(call, diagonal, plan);
    improve(diagonal, rows, rows);
    improve(d.block(0, first, d.rows, count), rows, d);
  }
}

template <class Exec, class T>
Plan dispatch(const Call<Exec>& call, const ShortestPathsProblem<T>& problem) {
  if (std::same_as<T, double> && call.plan.variant == Variant::automatic && problem.weights.rows <= 2048) {
    // Small products are bound by the time of one tile, and in double the portable kernel's is the shorter.
    Plan portable = call.plan;
    portable.variant = Variant::portable;
    return dispatch(call.with(portable), problem);
  }
  Plan plan = request_of(call).start(Strategy::tiled, {Strategy::tiled}, max_rows_threads);
  const Index size = problem.weights.rows;
  if (size == 0) return plan;
  const auto find_predecessors = prepare_predecessors(call, problem);
  const Watch<T> watch{call.workspace().template take<unsigned>(seen_kinds), 1};
  const Matrix<T> by_rows = problem.distances.column_major() ? problem.distances.transposed() : problem.distances;
  {
    // The largest product is planned first, so that a bad plan or a lack of memory leaves the outputs untouched.
    const Workspace::Scope scope(call.workspace(), call.name);
    const Matrix<const T> panel = by_rows.block(0, 0, size, std::min(size, pivot_block)).read_only();
    plan.splits = 1;
    with_tiled_job(call, ProductProblem<PathSum, T>{{}, panel, panel, {by_rows, 1, 1}}, plan,
                   [](auto&, const auto&) {});
  }
  for_each_index(call, 1, LowerFlag{watch.flags});
  for_each_index(call, size * size, StartDistances<T>{problem, watch});
  close_paths(call, by_rows, plan);
  for_each_index(call, size, SpoilDistances<T>{problem.distances, watch});
  find_predecessors();
  return plan;
}

/// Ranks the diagonal: NaN first, then the vertices on negative cycles.
template <class T>
struct FaultOnDiagonal {
  Matrix<const T> distances;

  GRIDSTRIDE_FUNCTION Index operator()(Index vertex) const {
    const T round_trip = distances(vertex, vertex);
    return is_nan(round_trip) ? -1 : round_trip < 0 ? vertex : highest<Index>;
  }
};

template <class Exec, class T>
Plan dispatch(const Call<Exec>& call, const CheckPathsProblem<T>& problem) {
  const Index vertex = least_over_indices(call, problem.distances.rows, FaultOnDiagonal<T>{problem.distances});
  if (vertex < 0) throw Error(call.name, "a weight is NaN, so no distance is known");
  if (vertex != highest<Index>)
    throw Error(call.name, "a negative cycle leads from vertex " + std::to_string(vertex) + " back to itself");
  return call.context.last_plan();
}

}  // namespace gridstride::detail
