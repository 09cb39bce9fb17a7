// All shortest paths, by blocks of pivots. For each block K: close D[K, K]; D[K, :] = D[K, K] D[K, :];
// D = min(D, D[:, K] D[K, :]). The products run on the pairs engine, from copies of the two panels. On a GPU, the
// kernel that closes a small block makes its panels too.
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

  GRIDSTRIDE_FUNCTION void operator()(Index outer, Index inner) const {
    const Index i = this->distances.column_major() ? inner : outer;
    const Index j = this->distances.column_major() ? outer : inner;
    const T weight = this->weights(i, j);
    if (is_nan(weight)) watch.report(1);
    this->distances(i, j) = first_distance(weight, i == j);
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

/// Wide blocks give the products a long inner dimension; each is itself closed in blocks that one team can hold.
inline constexpr Index pivot_block = 256;

template <class T>
struct CopyPanel {
  Matrix<const T> from;
  Matrix<T> to;

  GRIDSTRIDE_FUNCTION void operator()(Index i, Index j) const { to(i, j) = from(i, j); }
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
      const Matrix<T> diagonal = d.block(first, first, count, count);
      const Matrix<T> old_rows = d.block(first, 0, count, d.rows);
      const Matrix<const T> old_columns = d.block(0, first, d.rows, count).read_only();
      const Matrix<T> rows = row_major(rows_, count, d.rows);
      const Matrix<T> columns = row_major(columns_, d.rows, count);
      if (!runs_on_host<Exec> && count <= closure_size) {
        close_by_teams({ClosureTask::panels, diagonal, {}, {old_rows.read_only(), old_columns, rows, columns}});
      } else {
        if (count <= closure_size) {
          close_by_teams({ClosureTask::block, diagonal});
        } else {
          close(diagonal);
        }
        for_each_entry(call_, d.rows, count, CopyPanel<T>{old_columns, columns}, 0.2);
        multiply(product(diagonal, old_rows, rows, 0));
      }
      multiply(product(columns, rows, d, 1));
    }
  }

  [[nodiscard]] const Plan& last_plan() const { return last_; }

 private:
  using Product = ProductProblem<PathSum, T>;

  static Index step_for(const Matrix<T>& d) { return d.rows > 4 * pivot_block ? pivot_block : closure_size; }

  static Product product(const Matrix<T>& a, const Matrix<T>& b, const Matrix<T>& c, T beta) {
    return {{}, a.read_only(), b.transposed().read_only(), {c, 1, beta}};
  }

  void close_by_teams(const Closure<T>& closure) const {
    Plan plan{.variant = last_.variant,
              .blocks = blocks_for(ceil_div(closure.panels.rows.columns, closure_strip)),
              .threads = runs_on_host<Exec> ? last_.threads : closure_threads};
    launch(call_, ClosureJob<T>{closure}, plan);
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

/// One team takes a small graph from its weights to its distances.
template <class Exec, class T>
Plan close_graph(const Call<Exec>& call, const Matrix<const T>& weights, const Matrix<T>& distances) {
  const Plan asked = request_of(call).start(Strategy::fused, {Strategy::tiled, Strategy::fused}, max_rows_threads);
  Plan plan{.variant = asked.variant, .strategy = asked.strategy, .blocks = 1, .threads = asked.threads};
  request_of(call).settle_fixed_threads(plan, closure_threads);
  launch(call, ClosureJob<T>{{ClosureTask::graph, distances, weights}}, plan);
  return plan;
}

template <class Exec, class T>
Plan dispatch(const Call<Exec>& call, const ShortestPathsProblem<T>& problem) {
  const Index size = problem.weights.rows;
  if (size == 0) return request_of(call).start(Strategy::tiled, {Strategy::tiled, Strategy::fused}, max_rows_threads);
  const auto find_predecessors = prepare_predecessors(call, problem);
  const bool turned = problem.distances.column_major();
  const Matrix<T> by_rows = turned ? problem.distances.transposed() : problem.distances;
  const bool one_team =
      call.plan.blocks <= 1 && (runs_on_host<Exec> || call.plan.threads == 0 || call.plan.threads == closure_threads);
  Plan used;
  if (size <= closure_size && one_team) {
    used = close_graph(call, turned ? problem.weights.transposed() : problem.weights, by_rows);
  } else {
    const Watch<T> watch{call.workspace().template take<unsigned>(seen_kinds), 1};
    PathCloser<Exec, T> closer(call, by_rows);
    for_each_index(call, 1, LowerFlag{watch.flags});
    for_each_entry(call, size, size, StartDistances<T>{problem, watch}, 1.2);
    closer.close(by_rows);
    for_each_index(call, size, SpoilDistances<T>{problem.distances, watch});
    used = closer.last_plan();
  }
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
