// Runs a set of points through every call that takes a metric.
#pragma once

#include <deque>

#include "support/fixture.hpp"
#include "support/reference_pairs.hpp"

namespace suite {

inline constexpr double endless = std::numeric_limits<double>::infinity();

// Every built-in metric, with Minkowski's on both sides of p = 1.
std::vector<Measure> built_in_metrics();
// Those that take weights.
std::vector<Measure> minkowski_family();
// Those that the filtered search and the tensor cores take.
inline const std::vector<Metric> inner_product_metrics{Metric::sqeuclidean, Metric::euclidean, Metric::cosine,
                                                       Metric::correlation};

// Points, the first `split` of which are one set and the rest another, with the distances among them all.
struct PointSets {
  PointSets(Array all, Index first_count, Measure chosen);

  Index count() const { return points.shape[0]; }
  Array part(Index first, Index length) const;
  Bounded between(Index i, Index j) const { return distances[i * count() + j]; }

  Array points;
  Index split;
  Measure measure;
  Expected distances;
};

class DistanceTest : public BackendTest {
 protected:
  Measure weighted(Measure measure, const Array& weights, const Layout& layout = row_major);

  // The plans with the direct strategy for folds, where that takes the metric and so many columns. Else none.
  std::vector<Plan> direct_folds(const Measure& measure, Index columns, std::vector<Plan> plans = default_plan) const;

  // row_distance, to the matching rows of the second set and to its first row.
  void check_rows(const PointSets& sets, const Layouts& layouts = all_row_major, const Plan& plan = {}) const;
  // pairwise_distance between the sets.
  void check_two_sets(const PointSets& sets, const Layouts& layouts = all_row_major, const Plan& plan = {}) const;
  // pairwise_distance among all the points.
  void check_square(const PointSets& sets, const Layouts& layouts = all_row_major, const Plan& plan = {}) const;
  // That, and in condensed form.
  void check_one_set(const PointSets& sets, const Layouts& layouts = all_row_major, const Plan& plan = {}) const;
  // pairwise_reduce in both forms.
  void check_reduced(const PointSets& sets, Reducer reducer, const Layouts& layouts = all_row_major,
                     const std::vector<Plan>& plans = default_plan) const;
  // Rows, two sets and one set, with both strategies for two sets.
  void check_distances(const PointSets& sets, const Layouts& layouts = all_row_major) const;

 private:
  void expect_distances(const Operand& a, const SecondSet& b, const Placed& out, const Measure& measure,
                        const Plan& plan, const Expected& expected) const;

  std::deque<Placed> weights_;
};

}  // namespace suite
