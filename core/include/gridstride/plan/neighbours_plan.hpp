// Planning for the neighbour search.
#pragma once

#include <gridstride/plan/request.hpp>

namespace gridstride::detail {

inline constexpr Index max_neighbours = Index{1} << 20;

struct SearchShape {
  Index queries;
  Index base;
  Index columns;
  Index k;
};

/// `filterable` says that an inner product can estimate the metric, `tensor` that tensor cores could compute it.
Strategy search_strategy(const Device& device, const SearchShape& shape, bool filterable, bool tensor);

/// Whether a tile that spans the base should rank its rows itself, which spares a launch but takes a warp for each.
bool warps_answer_at_once(Index queries, Index k, int warp);

/// The queries whose distances the stored search holds at a time.
Index stored_batch(Index queries, Index base);

/// The tensor cores' single pass keeps a minimum for each 128 rows of the base in shared memory.
inline constexpr Index max_one_pass_rows = 4096;

struct FilterPlan {
  bool one_pass;
  Index sample_step;  // The first pass reads every so-manyth row of the base.
  Index sample_size;
  Index groups;  // Of the first pass.
  int capacity;  // Candidates for each query.
  Index batch;   // Queries at a time, which bounds the workspace.
};

FilterPlan plan_filter(const Device& device, const SearchShape& shape, bool tensor);

/// Groups of column tiles for the direct search, at most: each has its own k neighbours for every query.
Index most_search_groups(const SearchShape& shape);

/// The launch that ranks about `candidates` for each query. `items` is the size of its buffer, or 0 for none.
/// `warp` threads can shuffle.
Plan plan_rank(const Request& request, Index queries, Index candidates, Index k, int warp);

}  // namespace gridstride::detail
