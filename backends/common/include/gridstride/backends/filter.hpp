// Exact neighbours through a cheap product: score a sample to bound each query's k-th distance, collect every row that
// the error bound cannot rule out, and rank those by direct differences. Queries with too many take the direct search.
#pragma once

#include <gridstride/backends/float_scorer.hpp>
#include <gridstride/backends/gate.hpp>
#include <gridstride/detail/centre.hpp>
#include <gridstride/plan/neighbours_plan.hpp>

#if defined(KOKKOS_ENABLE_CUDA)
#include <gridstride/backends/cuda/tensor.hpp>
#endif

namespace gridstride::detail {

template <class Exec>
struct HalfScorer;

struct FindWildRows {
  const float* norms;
  int* found;

  GRIDSTRIDE_FUNCTION void operator()(Index row) const {
    if (!(norms[row] <= largest_norm)) *found = 1;
  }
};

template <class T>
struct SetLimits {
  QueryLimits<T> limits;
  Matrix<const float> least;  // The least of each query's minima, in order.
  Matrix<const float> minima;
  Index sample_step;
  Candidates candidates;
  Gate skipped;  // Apart from the overflow marks, which change while the second pass reads these.

  GRIDSTRIDE_FUNCTION void operator()(Index query) const {
    const float limit = limits(query, least(query, least.columns - 1));
    // Minima within the limit stand for many rows of the base. If they foretell an overflow, the second pass is
    // skipped.
    constexpr int seen = FilterSink::sets_per_group;
    int within = 0;
    for (int set = 0; sample_step > 1 && minima.columns >= seen && set < seen; ++set)
      within += int{minima(query, set) <= limit};
    const bool crowded =
        within > seen - 8 || (within - 8) * (minima.columns / seen) * sample_step > candidates.capacity;
    const bool direct = is_nan(limit) || crowded;
    candidates.limits[query] = direct ? not_a_number<float> : limit;
    candidates.counts[query] = 0;
    if (!direct) return;
    candidates.overflow.mark(query);
    skipped.mark(query);
  }
};

template <class Exec, class T>
void search_directly(const Call<Exec>& call, const FilterProblem<T>& problem, const CentredRows<T>& queries,
                     const Answers<T>& answers, const Gate& gate) {
  const auto search = [&]<class Op>(Op op) {
    run(call, BuiltInReduceProblem<Op, T>{op, queries.rows, problem.b, BuiltInReduceSink<T>(NeighbourSink<T>{answers}),
                                          queries.frames, problem.b_frames, gate});
  };
  if (problem.chord == Chord::squared) search(SqEuclidean{});
  if (problem.chord == Chord::root) search(Euclidean{});
  if (problem.chord == Chord::half_squared) search(HalfChord{});
}

template <class Exec, class T, class Scorer>
Plan filter_and_rank(const Call<Exec>& call, const FilterProblem<T>& problem, const Scorer& scorer, Variant variant) {
  Workspace& workspace = call.workspace();
  const Plan step_plan{.variant = variant};
  const Call<Exec> step = call.with(step_plan);
  // A query's own row may be among those that reach the bound.
  const Index k = problem.answers.k() + Index{problem.answers.skips_self};
  const FilterPlan shape =
      plan_filter(call.context.device(), {problem.a.rows, problem.b.rows, problem.b.columns, k}, Scorer::tensor);
  const auto [all_queries, base] = centre_sets<T>(call, variant, problem);
  const auto scored_base = scorer.prepare(base);
  const auto sample =
      shape.sample_step == 1 ? scored_base : scorer.prepare(base.subset(0, shape.sample_size, shape.sample_step));
  int* wild_base = take_zeros(call, 1);
  for_each_index(call, base.rows.rows, FindWildRows{scored_base.norms, wild_base});

  Plan plan;
  // The last batch overlaps the one before, so that all take the same workspace and none can fail after a result is
  // out.
  for (Index next = 0; next < problem.a.rows; next += shape.batch) {
    const Workspace::Scope scope(workspace, call.name);
    const Index count = shape.batch;
    const Index first = std::min(next, problem.a.rows - count);
    const CentredRows<T> queries = all_queries.subset(first, count);
    const Answers<T> answers = problem.answers.rows(first, count);
    const Index bands = ceil_div(count, Gate::span);
    int* marks = take_zeros(call, 2 * (bands + 1));
    const Gate skipped{marks + 2 * bands + 1, marks + bands + 1, 1, 0};
    const Candidates candidates{workspace.take<int>(count),
                                workspace.take<int>(count * shape.capacity),
                                shape.capacity,
                                workspace.take<float>(count),
                                {marks + bands, marks, 1, 0}};

    const auto scored_queries = scorer.prepare(queries);
    const QueryLimits<T> limits{Scorer::template bound<T>(problem.b.columns),
                                problem.chord == Chord::half_squared ? chord_noise<T> : 0, base.scale,
                                scored_queries.norms, wild_base};
    if (!shape.one_pass) {
      const NeighbourLists<float> least{row_major(workspace.take<float>(count * k), count, k),
                                        row_major(workspace.take<Index>(count * k), count, k)};
      const Matrix<const float> minima = scorer.find_minima(scored_queries, sample, shape.groups, k).read_only();
      run(step, RankProblem<ValueSource<float>>{{minima, 1, minima.columns, {}}, least, 0});
      for_each_index(call, count,
                     SetLimits<T>{limits, least.distances.read_only(), minima, shape.sample_step, candidates, skipped});
    }
    if constexpr (Scorer::tensor) {
      // Too cheap to be worth skipping.
      plan = shape.one_pass ? scorer.collect_nearest(scored_queries, scored_base, limits, candidates)
                            : scorer.collect(scored_queries, scored_base, candidates);
    } else {
      plan = scorer.collect(scored_queries, scored_base, candidates, skipped);
    }

    search_directly(call.with({.variant = call.plan.variant}), problem, queries, answers, candidates.overflow);
    const bool packs = starts_lines_on<access_bytes>(queries.rows) && starts_lines_on<access_bytes>(base.rows);
    run(step, RankProblem<CandidateSource<T>>{
                  {candidates, queries, base, problem.chord, packs, answers}, answers.lists, answers.index_offset});
  }
  plan.strategy = Strategy::filtered;
  return plan;
}

template <class Exec, class T>
Plan dispatch(const Call<Exec>& call, const FilterProblem<T>& problem) {
  const Request request = request_of(call);
  const Plan plan = request.start(Strategy::filtered, {Strategy::filtered}, max_rows_threads);
  if (problem.b.rows > highest<int> || problem.b.columns > max_centred_columns) {
    request.refuse("the filtered strategy takes at most " + std::to_string(highest<int>) + " rows of " +
                   std::to_string(max_centred_columns) + " columns, not " + std::to_string(problem.b.rows) + " of " +
                   std::to_string(problem.b.columns));
  }
  if constexpr (HasNative<Exec>) {
    if (has_tensor_cores(request.device, plan.variant))
      return filter_and_rank(call, problem, HalfScorer<Exec>{call}, plan.variant);
  }
  return filter_and_rank(call, problem, FloatScorer<Exec>{call, plan.variant}, plan.variant);
}

}  // namespace gridstride::detail
