#include "operations/knn.hpp"

#include <gridstride/plan/neighbours_plan.hpp>

#include "harness/check_neighbours.hpp"
#include "peers/peers.hpp"

namespace gridstride::program {

Description KnnOperation::describe() {
  std::vector<Option> options = metric_options(false);
  options.insert(options.begin(), number_option("k", "10"));
  options.push_back({.name = "skip-self", .kind = Option::Kind::flag});
  options.push_back(data_option());
  return {.name = "knn",
          .summary = "the k nearest rows of BASE to each row of QUERIES, as lines of query,rank,index,distance",
          .inputs = {"QUERIES", "BASE"},
          .options = options,
          .gives_neighbours = true};
}

void KnnOperation::prepare(Problem& problem) {
  prepare_metric(problem);
  const double k = problem.number("k");
  if (k < 1 || k > double(detail::max_neighbours) || k != std::floor(k)) {
    throw UsageError("-k must be a whole number from 1 to " + std::to_string(detail::max_neighbours));
  }
  const Shape& base = problem.shape(1);
  if (problem.shape(0).columns != base.columns) problem.refuse("QUERIES and BASE must have the same number of columns");
  const bool skips = problem.has("skip-self");
  if (const Index needed = Index(k) + (skips ? 1 : 0); needed > base.rows) {
    problem.refuse("-k " + problem.options.at("k") + (skips ? " with --skip-self" : "") + " needs a BASE of at least " +
                   std::to_string(needed) + " rows");
  }
}

Shape KnnOperation::result_shape(const Problem& problem) {
  return Shape::matrix(problem.shape(0).rows, Index(problem.number("k")), Layout::row);
}

Check KnnOperation::reference(const Problem& problem) {
  return check_neighbours({result_shape(problem), problem.shape(1), problem.has("skip-self"), distances_of(problem)},
                          distance_tolerance(problem));
}

std::vector<Peer> KnnOperation::peers(const Problem&) { return {as_yardstick(blas_inner_products_in_blocks())}; }

}  // namespace gridstride::program
