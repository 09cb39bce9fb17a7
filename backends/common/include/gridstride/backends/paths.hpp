// All shortest paths, by blocks of pivots. For each block K, with D* the closure of D[K, K]:
// D = min(D, D[:, K] D* D[K, :]). The last product runs on the pairs engine, from copies of two panels. A CPU applies
// D* to the rows by another product, and a GPU to the columns by pivot steps. For a graph of middling size it takes
// those steps over the whole matrix instead.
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
struct StartDistances {
  Matrix<const T> weights;
  Matrix<T> distances;
  Watch<T> watch;

  GRIDSTRIDE_FUNCTION void operator()(Index i, Index j) const {
    const T weight = weights(i, j);
    if (is_nan(weight)) watch.report(1);
    distances(i, j) = first_distance(weight, i == j);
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

template <class T>
struct CopyPanel {
  Matrix<const T> from;
  Matrix<T> to;

  GRIDSTRIDE_FUNCTION void operator()(Index i, Index j) const { to(i, j) = from(i, j); }
};

/// A GPU's steps through the pivots of some columns of a graph's distances. They alternate between two matrices.
template <class T>
struct PivotSteps {
  static constexpr int pivots = closure_size(true, sizeof(T));
  Matrix<T> result;
  Matrix<T> spare;

  /// What step `step` leaves. That of step -1 may be the input.
  [[nodiscard]] const Matrix<T>& after(Index step) const {
    return (ceil_div(result.columns, pivots) - step) % 2 == 1 ? result : spare;
  }

  /// The columns are those of the vertices from `first`. `plan` has its variant and its threads.
  template <class Exec>
  Plan take(const Call<Exec>& call, const Matrix<T>& input, Index first, Plan plan) const {
    const PivotTiling tiling = tile_pivot_step(call.context.device(), result.rows, result.columns, sizeof(T));
    settle(plan.blocks, blocks_for(tiling.units));
    for (Index step = 0, column = 0; column < result.columns; ++step, column += pivots) {
      const Matrix<T>& from = step == 0 ? input : after(step - 1);
      const int count = clipped(column, pivots, result.columns);
      launch(call, ClosureJob<PivotStep<T>>{{from.read_only(), after(step), first + column, column, count, tiling}},
             plan);
    }
    return plan;
  }
};

template <class Exec, class T>
class PathCloser {
 public:
  /// Takes all the workspace, and plans the largest product, so that a bad plan or a lack of memory leaves the outputs
  /// untouched.
  PathCloser(const Call<Exec>& call, const Matrix<T>& d)
      : call_(call),
        rows_(call.workspace().template take<T>(d.rows * std::min(d.rows, pivot_block))),
        columns_(call.workspace().template take<T>(d.rows * std::min(d.rows, pivot_block))) {
    const Workspace::Scope scope(call.workspace(), call.name);
    const Index count = std::min(d.rows, step_for(d));
    const auto largest = product(row_major(columns_, d.rows, count), row_major(rows_, count, d.rows), d, 1);
    last_ = start(largest);
    all_fused_ = last_.strategy == Strategy::fused;
    with_tiled_job(call, largest, last_, [](auto&, const auto&) {});
  }

  void close(const Matrix<T>& d) {
    for (Index first = 0; first < d.rows; first += step_for(d)) {
      const Index count = std::min(step_for(d), d.rows - first);
      const Matrix<T> old_rows = d.block(first, 0, count, d.rows);
      const Matrix<T> old_columns = d.block(0, first, d.rows, count);
      const Matrix<T> rows = row_major(rows_, count, d.rows);
      const Matrix<T> columns = row_major(columns_, d.rows, count);
      if constexpr (runs_on_host<Exec>) {
        const Matrix<T> diagonal = d.block(first, first, count, count);
        close_diagonal(diagonal);
        for_each_entry(call_, d.rows, count, CopyPanel<T>{old_columns.read_only(), columns}, 0.2);
        multiply(product(diagonal, old_rows, rows, 0));
      } else {
        const PivotSteps<T> steps{columns, row_major(rows_, d.rows, count)};
        steps.take(call_, old_columns, first, {.variant = last_.variant, .threads = closure_threads});
        for_each_entry(call_, count, d.rows, CopyPanel<T>{old_rows.read_only(), rows});
      }
      multiply(product(columns, rows, d, 1));
    }
  }

  [[nodiscard]] const Plan& last_plan() const { return last_; }

 private:
  using Product = ProductProblem<PathSum, T>;

  static constexpr int team_pivots = closure_size(false, sizeof(T));

  static Index step_for(const Matrix<T>& d) {
    return !runs_on_host<Exec> || d.rows > 4 * pivot_block ? pivot_block : team_pivots;
  }

  static Product product(const Matrix<T>& a, const Matrix<T>& b, const Matrix<T>& c, T beta) {
    return {{}, a.read_only(), b.transposed().read_only(), {c, 1, beta}};
  }

  void close_diagonal(const Matrix<T>& block) {
    if (block.rows > team_pivots) return close(block);
    Plan plan{.variant = last_.variant, .blocks = 1, .threads = last_.threads};
    launch(call_, ClosureJob<Closure<T>>{{block}}, plan);
  }

  Plan start(const Product& problem) const {
    Plan plan = start_tiles(call_, problem);
    if (all_fused_) plan.strategy = Strategy::fused;  // Nothing was set aside for packing.
    plan.splits = 1;
    return plan;
  }

  void multiply(const Product& problem) {
    const Workspace::Scope scope(call_.workspace(), call_.name);
    last_ = start(problem);
    run_tiled(call_, problem, last_);
  }

  const Call<Exec>& call_;
  T* rows_;
  T* columns_;
  Plan last_;
  bool all_fused_ = false;
};

template <class Exec>
Plan start_paths(const Call<Exec>& call, Strategy preferred) {
  constexpr Strategy third = runs_on_host<Exec> ? Strategy::fused : Strategy::direct;
  return request_of(call).start(preferred, {Strategy::tiled, Strategy::fused, third}, max_rows_threads);
}

/// One team takes a small graph from its weights to its distances.
template <class Exec, class T>
Plan close_graph(const Call<Exec>& call, const Matrix<const T>& weights, const Matrix<T>& distances) {
  const Plan asked = start_paths(call, Strategy::fused);
  Plan plan{.variant = asked.variant, .strategy = asked.strategy, .blocks = 1, .threads = asked.threads};
  request_of(call).settle_fixed_threads(plan, closure_threads);
  launch(call, ClosureJob<Closure<T>>{{distances, weights}}, plan);
  return plan;
}

/// Fills `start` from the weights, and has close() take that to the distances.
template <class Exec, class T, class Close>
Plan close_from(const Call<Exec>& call, const Matrix<const T>& weights, const Matrix<T>& start,
                const Matrix<T>& distances, unsigned* flags, const Close& close) {
  const Watch<T> watch{flags, 1};
  for_each_index(call, 1, LowerFlag{watch.flags});
  for_each_entry(call, start.rows, start.rows, StartDistances<T>{weights, start, watch}, 1.2);
  const Plan used = close();
  for_each_index(call, start.rows, SpoilDistances<T>{distances, watch});
  return used;
}

template <class Exec, class T>
Plan find_distances(const Call<Exec>& call, const Matrix<const T>& weights, const Matrix<T>& distances) {
  constexpr bool gpu = !runs_on_host<Exec>;
  const Index size = weights.rows;
  const bool one_team =
      call.plan.blocks <= 1 && (!gpu || call.plan.threads == 0 || call.plan.threads == closure_threads);
  if (size <= most_closed_whole(gpu, sizeof(T)) && one_team) return close_graph(call, weights, distances);
  auto* flags = call.workspace().template take<unsigned>(seen_kinds);
  if constexpr (gpu) {
    if (steps_over_whole_graph(request_of(call), size)) {
      const Plan asked = start_paths(call, Strategy::direct);
      Plan plan{.variant = asked.variant, .strategy = asked.strategy, .blocks = asked.blocks, .threads = asked.threads};
      request_of(call).settle_fixed_threads(plan, closure_threads);
      const PivotSteps<T> steps{distances, row_major(call.workspace().template take<T>(size * size), size, size)};
      return close_from(call, weights, steps.after(-1), distances, flags,
                        [&] { return steps.take(call, steps.after(-1), 0, plan); });
    }
  }
  PathCloser<Exec, T> closer(call, distances);
  return close_from(call, weights, distances, distances, flags, [&] {
    closer.close(distances);
    return closer.last_plan();
  });
}

template <class Exec, class T>
Plan dispatch(const Call<Exec>& call, const ShortestPathsProblem<T>& problem) {
  if (problem.weights.rows == 0) return start_paths(call, Strategy::tiled);
  const auto find_predecessors = prepare_predecessors(call, problem);
  const Plan used = problem.distances.column_major()
                        ? find_distances(call, problem.weights.transposed(), problem.distances.transposed())
                        : find_distances(call, problem.weights, problem.distances);
  find_predecessors();
  return used;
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
