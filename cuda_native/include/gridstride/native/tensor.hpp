// The kernels on Hopper's half-precision tensor cores. Call them only on a device of compute capability 9.0.
#pragma once

#include <gridstride/base/workspace.hpp>
#include <gridstride/native/launch.hpp>
#include <gridstride/ops/filter_bound.hpp>
#include <gridstride/ops/gram_problems.hpp>
#include <gridstride/ops/neighbour_problems.hpp>
#include <gridstride/plan/gram_plan.hpp>
#include <gridstride/plan/neighbours_plan.hpp>

namespace gridstride::native {

/// Rows rounded to half precision, in panels of 128 rows by 64 columns as the tensor cores read them.
struct HalfRows {
  const void* panels;
  Index rows;
  Index chunks;        // Panels along a row.
  const float* norms;  // Squared, of the rounded rows, and infinite for the padding; only for centred rows.
};

struct TensorLaunch {
  const Queue& queue;
  detail::Workspace& workspace;
  int multiprocessors;
  Index blocks;  // The caller's choice, or 0.
};

/// Each row of an operand with its largest magnitude.
struct MeasuredRows {
  detail::Matrix<const float> rows;
  const float* largest;
};

// The products and distances open the problem's gate, which starts shut, for whatever they cannot compute to single
// precision; the plain kernel must follow them. Each takes all its workspace before it writes a result.

void multiply_on_tensor_cores(const TensorLaunch& launch, const detail::ProductProblem<Dot, float>& problem,
                              const MeasuredRows& a, const MeasuredRows& b, Plan& plan);

/// Fills the partial results of a Gram tiling with 128-wide tiles. The operands' rows are the result's rows and
/// columns.
void gram_on_tensor_cores(const TensorLaunch& launch, const detail::GramOperands<float>& operands,
                          const detail::GramTiling& tiling, double* partials, const MeasuredRows& a,
                          const MeasuredRows& b, Plan& plan);

template <detail::Filterable Op>
void measure_on_tensor_cores(const TensorLaunch& launch, const detail::DistanceProblem<Op, float>& problem,
                             const detail::CentredRows<float>& a, const detail::CentredRows<float>& b, Plan& plan);

template <class T>
HalfRows round_to_halves(const TensorLaunch& launch, const detail::CentredRows<T>& set);

/// The filter's first pass, in up to `groups` groups of sets. For one neighbour a few sets are enough.
detail::Matrix<float> find_minima(const TensorLaunch& launch, const HalfRows& queries, const HalfRows& sample,
                                  Index groups, Index k);

Plan collect_candidates(const TensorLaunch& launch, const HalfRows& queries, const HalfRows& base,
                        const detail::Candidates& candidates);

/// Both passes in one, for a single neighbour among at most `max_one_pass_rows`.
template <class T>
Plan collect_nearest(const TensorLaunch& launch, const HalfRows& queries, const HalfRows& base,
                     const detail::QueryLimits<T>& limits, const detail::Candidates& candidates);

}  // namespace gridstride::native
