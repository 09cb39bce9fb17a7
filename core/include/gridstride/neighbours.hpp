// Exact nearest neighbours. A query's row of the results is sorted by distance, with NaN last and the lowest index
// first among equals; k is the results' width, and places that the base cannot fill hold inf and -1.
#pragma once

#include <gridstride/ops/neighbour_arguments.hpp>
#include <gridstride/ops/neighbour_problems.hpp>
#include <gridstride/pairwise.hpp>
#include <gridstride/plan/neighbours_plan.hpp>

namespace gridstride {

struct NeighbourOptions {
  bool skip_self = false;  ///< Query i does not find the row that would be reported as i.
  Index index_offset = 0;  ///< Added to the indices, for a base that is part of a larger one.
};

namespace detail {

template <class Indices, class Distances>
NeighbourLists<ValueOf<Distances>> output_lists(const char* call, const Indices& indices, const Distances& distances,
                                                Index queries, std::initializer_list<Argument> inputs) {
  const Argument index_array = argument("indices", indices);
  const Index k = index_array.extent[1];
  require_shape(call, index_array, {queries, k}, {*inputs.begin()});
  require_shape(call, argument("distances", distances), {queries, k}, {index_array});
  require_few_neighbours(call, index_array);
  require_apart(call, index_array, inputs);
  require_apart(call, argument("distances", distances), inputs);
  require_apart(call, argument("distances", distances), {index_array});
  return {matrix_of(distances), matrix_of(indices)};
}

/// Stores the distances of `batch` queries at a time, by measure(queries, distances), which returns its plan. They are
/// ranked in parts, and then as a whole.
template <class Exec, class T, class Measure>
void measure_then_rank(const Call<Exec>& call, const Matrix<const T>& queries, Index base_rows, Index batch,
                       const Answers<T>& answers, Strategy strategy, const Measure& measure) {
  Workspace& workspace = call.workspace();
  const Workspace::Scope scope(workspace, call.name);
  const Index k = answers.k();
  const Index part_length = std::max({Index{4096}, 8 * k, base_rows / std::max<Index>(1024 / batch, 1) + 1});
  const Index parts = std::max<Index>(ceil_div(base_rows, part_length), 1);
  const Matrix<T> distances = row_major(workspace.take<T>(batch * base_rows), batch, base_rows);
  const Index kept = parts > 1 ? batch * parts : 0;
  const NeighbourLists<T> best{row_major(workspace.take<T>(kept * k), kept, k),
                               row_major(workspace.take<Index>(kept * k), kept, k)};
  const NeighbourLists<T> joined{row_major(best.distances.data, batch, parts * k),
                                 row_major(best.indices.data, batch, parts * k)};
  const Plan ranking{.variant = call.plan.variant};
  Plan used;
  // The last batch overlaps the one before, so that all take the same workspace.
  for (Index next = 0; next < queries.rows; next += batch) {
    const Index first = std::min(next, queries.rows - batch);
    const Answers<T> own = answers.rows(first, batch);
    used = measure(queries.block(first, 0, batch, queries.columns), distances);
    const ValueSource<T> values{distances.read_only(), parts, part_length, own};
    run(call.with(ranking),
        RankProblem<ValueSource<T>>{values, parts == 1 ? own.lists : best, parts == 1 ? own.index_offset : 0});
    if (parts > 1)
      run(call.with(ranking), RankProblem<ListSource<T>>{{joined.read_only()}, own.lists, own.index_offset});
  }
  used.strategy = strategy;
  call.context.state().last_plan = used;
}

template <class Exec, class Op, class T>
void search_by_rows(const Call<Exec>& call, const Op& op, const Matrix<const T>& queries, const Matrix<const T>& base,
                    const Answers<T>& answers) {
  Plan plan = call.plan;
  plan.strategy = Strategy::automatic;
  const auto measure = [&](const Matrix<const T>& query, const Matrix<T>& distances) {
    const Matrix<const T> repeated{query.data, base.rows, base.columns, 0, query.column_stride};
    // The rows engine follows the layout of its first operand, but only a built-in metric is known to be symmetric.
    constexpr bool swap = precompiled<RowPairsProblem<Op, T>>;
    return run(call.with(plan), RowPairsProblem<Op, T>{Fold<Op, T>(op), swap ? base : repeated, swap ? repeated : base,
                                                       distances.row(0)});
  };
  measure_then_rank(call, queries, base.rows, 1, answers, Strategy::rows, measure);
}

template <class Exec, class Op, class T>
void search_stored(const Call<Exec>& call, const Op& op, const Matrix<const T>& queries, const Matrix<const T>& base,
                   const Answers<T>& answers) {
  Plan plan = call.plan;
  const auto measure = [&](const Matrix<const T>& batch, const Matrix<T>& distances) {
    // It is named, as the tensor cores' distances are not the direct ones.
    plan.strategy = Strategy::automatic;
    plan.strategy = tile_strategy({call.name, call.context.device(), plan}, shape_of_pairs<Op>(batch, base));
    run_pairs(call.with(plan), op, batch, base, false, DistanceSink<T>{distances, DistanceForm::full});
    return call.context.last_plan();
  };
  measure_then_rank(call, queries, base.rows, stored_batch(queries.rows, base.rows), answers, Strategy::stored,
                    measure);
}

template <class Exec, class Op, class T>
void search(const Call<Exec>& call, const Op& op, const Matrix<const T>& queries, const Matrix<const T>& base,
            const Answers<T>& answers) {
  constexpr bool filterable = Angular<Op> || Filterable<Op>;
  const Device& device = call.context.device();
  Strategy strategy = call.plan.strategy;
  if (strategy == Strategy::automatic) {
    strategy =
        search_strategy(device, {queries.rows, base.rows, base.columns, answers.k()},
                        filterable && base.columns <= max_centred_columns, has_tensor_cores(device, call.plan.variant));
    // A caller's splits are meant for the base's rows, and the stored search would cut its columns.
    if (strategy == Strategy::stored && call.plan.splits != 0) strategy = Strategy::tiled;
  }
  if (strategy == Strategy::rows) return search_by_rows(call, op, queries, base, answers);
  if (strategy == Strategy::stored) return search_stored(call, op, queries, base, answers);
  if constexpr (filterable) {
    if (strategy == Strategy::filtered) {
      if (queries.rows == 0 || base.rows == 0 || base.columns == 0)
        return search_by_rows(call.with({.variant = call.plan.variant}), op, queries, base, answers);
      return with_pairs_operation(
          call, op, queries, base, false,
          [&]<class Runs>(const Runs&, const RowFrame* query_frames, const RowFrame* base_frames) {
            run(call, FilterProblem<T>{chord_of<Runs>, queries, base, query_frames, base_frames, answers});
          });
    }
  }
  run_pairs(call, op, queries, base, false, BuiltInReduceSink<T>(NeighbourSink<T>{answers}));
}

}  // namespace detail

/// For each row of `queries`, the k nearest rows of `base` and their distances.
template <class Exec, MatrixFor<Exec> Queries, MatrixFor<Exec> Base, OutputFor<Exec> Indices, OutputFor<Exec> Distances,
          class Op>
requires Real<ValueOf<Queries>> && Holding<Base, 2, ValueOf<Queries>> && Holding<Indices, 2, Index> &&
    Holding<Distances, 2, ValueOf<Queries>>
void knn(Context<Exec>& context, const Queries& queries, const Base& base, const Indices& indices,
         const Distances& distances, const Op& metric, const NeighbourOptions& options = {}, const Plan& plan = {}) {
  using T = ValueOf<Queries>;
  static_assert(detail::PairMetric<Op, T>, GRIDSTRIDE_PAIR_OPERATION_HELP);
  if constexpr (detail::PairMetric<Op, T>) {
    using detail::argument;
    const detail::Call<Exec> call{"knn", context, plan};
    const auto left = detail::input_of(queries);
    const auto right = detail::input_of(base);
    const Index rows = right.rows;
    const Index columns = left.columns;
    detail::require_shape(call.name, argument("base", base), {rows, columns}, {argument("queries", queries)});
    detail::require_index_offset(call.name, options.index_offset, rows);
    const detail::Answers<T> answers{detail::output_lists(call.name, indices, distances, left.rows,
                                                          {argument("queries", queries), argument("base", base)}),
                                     options.index_offset, options.skip_self, -options.index_offset};
    detail::with_metric<T>(call, metric, argument("queries", queries), argument("distances", distances),
                           [&](const auto& op) {
                             if (answers.k() > 0) detail::search(call, op, left, right, answers);
                           });
  }
}

/// The best k of two partial results for the same queries, such as those from two parts of a base. Their widths may
/// differ.
template <class Exec, MatrixFor<Exec> IndicesA, MatrixFor<Exec> DistancesA, MatrixFor<Exec> IndicesB,
          MatrixFor<Exec> DistancesB, OutputFor<Exec> Indices, OutputFor<Exec> Distances, class T = ValueOf<Distances>>
requires Real<T> && Holding<IndicesA, 2, Index> && Holding<IndicesB, 2, Index> && Holding<Indices, 2, Index> &&
    Holding<DistancesA, 2, T> && Holding<DistancesB, 2, T> && Holding<Distances, 2, T>
void merge_neighbours(Context<Exec>& context, const IndicesA& a_indices, const DistancesA& a_distances,
                      const IndicesB& b_indices, const DistancesB& b_distances, const Indices& indices,
                      const Distances& distances, const Plan& plan = {}) {
  using detail::argument;
  using detail::input_of;
  const detail::Call<Exec> call{"merge_neighbours", context, plan};
  const detail::Argument a = argument("a_indices", a_indices);
  const detail::Argument b = argument("b_indices", b_indices);
  detail::require_shape(call.name, argument("a_distances", a_distances), {a.extent[0], a.extent[1]}, {a});
  detail::require_shape(call.name, b, {a.extent[0], b.extent[1]}, {a});
  detail::require_shape(call.name, argument("b_distances", b_distances), {b.extent[0], b.extent[1]}, {b});
  const auto out =
      detail::output_lists(call.name, indices, distances, a.extent[0],
                           {a, b, argument("a_distances", a_distances), argument("b_distances", b_distances)});
  run(call, detail::RankProblem<detail::ListSource<T>>{
                {{input_of(a_distances), input_of(a_indices)}, {input_of(b_distances), input_of(b_indices)}}, out, 0});
}

}  // namespace gridstride
