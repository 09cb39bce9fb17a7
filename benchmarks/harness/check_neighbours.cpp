#include "harness/check_neighbours.hpp"

#include "harness/random.hpp"

namespace gridstride::program {
namespace {

constexpr double wrong = std::numeric_limits<double>::infinity();

bool is_nearer(double a, double b) { return a < b || (std::isnan(b) && !std::isnan(a)); }

std::vector<Index> sample_queries(const NeighbourSearch& search) {
  constexpr double most_terms = 0x1p28;
  constexpr Index fewest = 32;
  const double terms = double(search.base.rows) * double(search.base.columns + 16);
  return choose_rows(search.result.rows, std::max(fewest, Index(most_terms / terms)));
}

// The k least distances of each query in turn.
std::vector<Expected> least_distances(const NeighbourSearch& search, const std::vector<Index>& queries) {
  const Index k = search.result.columns;
  const auto count = Index(queries.size());
  const auto nearer = [](const Expected& a, const Expected& b) { return is_nearer(a.value, b.value); };
  std::vector<Expected> least(count * k);
#pragma omp parallel for schedule(dynamic)
  for (Index sample = 0; sample < count; ++sample) {
    const auto heap = least.begin() + sample * k;
    Index size = 0;
    for (Index j = 0; j < search.base.rows; ++j) {
      if (search.skips_self && j == queries[sample]) continue;
      const Expected distance = search.distance(queries[sample], j);
      if (size == k) {
        if (!nearer(distance, *heap)) continue;
        std::pop_heap(heap, heap + size--, nearer);
      }
      heap[size] = distance;
      std::push_heap(heap, heap + ++size, nearer);
    }
    std::sort_heap(heap, heap + size, nearer);
  }
  return least;
}

// `seen` is only working space.
template <class T>
double error_of_list(const NeighbourSearch& search, Index query, const T* distances, const Index* indices,
                     std::vector<Index>& seen) {
  double error = 0;
  for (Index rank = 0; rank < search.result.columns; ++rank) {
    const Index index = indices[rank];
    if (index < 0 || index >= search.base.rows || (search.skips_self && index == query)) return wrong;
    if (rank > 0 && !is_nearer(distances[rank - 1], distances[rank])) {
      if (is_nearer(distances[rank], distances[rank - 1]) || index < indices[rank - 1]) return wrong;
    }
    error = std::max(error, relative_error<T>(distances[rank], search.distance(query, index)));
  }
  seen.assign(indices, indices + search.result.columns);
  std::ranges::sort(seen);
  return std::ranges::adjacent_find(seen) == seen.end() ? error : wrong;
}

template <class T>
double error_of_lists(const NeighbourSearch& search, const T* distances, const Index* indices) {
  const Index k = search.result.columns;
  double error = 0;
#pragma omp parallel reduction(max : error)
  {
    std::vector<Index> seen;
#pragma omp for schedule(static)
    for (Index query = 0; query < search.result.rows; ++query) {
      error = std::max(error, error_of_list(search, query, distances + query * k, indices + query * k, seen));
    }
  }
  return error;
}

}  // namespace

Check check_neighbours(const NeighbourSearch& search, double tolerance) {
  const std::vector<Index> queries = sample_queries(search);
  const auto sampled = [queries, k = search.result.columns,
                        least = least_distances(search, queries)](const Array& out) {
    return with_type(out.dtype, [&]<class T>(T) {
      const Reader<T> got(out);
      const auto error = [&](Index i) { return relative_error<T>(got(queries[i / k], i % k), least[i]); };
      return std::max(fold<Largest>(Index(least.size()), error).value(), 0.0);
    });
  };
  const auto whole = [search](const Array& out, const Array& indices) {
    return with_type(out.dtype,
                     [&]<class T>(T) { return error_of_lists(search, out.data<const T>(), indices.data<Index>()); });
  };
  return {tolerance, sampled, whole};
}

}  // namespace gridstride::program
