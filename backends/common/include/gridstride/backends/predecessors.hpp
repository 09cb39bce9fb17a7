// Predecessors from finished distances: the vertex before j on a path from i is the k that gives the least
// distances(i, k) + weights(k, j).
#pragma once

#include <gridstride/backends/stream.hpp>
#include <gridstride/ops/semiring_problems.hpp>

namespace gridstride::detail {

/// A thread takes `rows` sources by `Width` targets.
template <class T, int Width>
struct FindLastEdges : ShortestPathsProblem<T> {
  static constexpr int rows = 4;
  using Vertex = std::conditional_t<sizeof(T) == 4, std::int32_t, Index>;  // As wide as T, so the two share vectors.

  GRIDSTRIDE_FUNCTION static Index units(Index size) { return ceil_div(size, rows) * ceil_div(size, Width); }

  GRIDSTRIDE_FUNCTION void operator()(Index unit) const {
    const Index size = this->weights.rows;
    const Quotient place = divide(unit, ceil_div(size, Width));
    const Index top = place.whole * rows;
    const Index left = place.rest * Width;
    T best[rows][Width];
    Vertex last[rows][Width];
    for_each_own([&](int i, int j) {
      best[i][j] = highest<T>;
      last[i][j] = -1;
    });
    const bool dense = this->weights.column_stride == 1 && left + Width <= size;
    for (Vertex k = 0; k < size; ++k) {
      T edges[Width];
      T before[rows];
      GRIDSTRIDE_VECTOR_LOOP
      for (int j = 0; j < Width; ++j) {
        edges[j] = dense ? this->weights.row(k, left).data[j] : this->weights(k, gridstride::min(left + j, size - 1));
        if (static_cast<Vertex>(left) + j == k) edges[j] = highest<T>;
      }
      GRIDSTRIDE_UNROLL
      for (int i = 0; i < rows; ++i) before[i] = this->distances(gridstride::min(top + i, size - 1), k);
      for_each_own([&](int i, int j) {
        const T length = before[i] + edges[j];
        last[i][j] = length < best[i][j] ? k : last[i][j];
        best[i][j] = relaxed_min(best[i][j], length);
      });
    }
    for_each_own([&](int i, int j) {
      if (top + i >= size || left + j >= size) return;
      const bool routed = top + i != left + j && gridstride::abs(this->distances(top + i, left + j)) < highest<T>;
      this->predecessors(top + i, left + j) = routed ? last[i][j] : -1;
    });
  }

  template <class Visit>
  GRIDSTRIDE_FUNCTION static void for_each_own(const Visit& visit) {
    GRIDSTRIDE_UNROLL
    for (int i = 0; i < rows; ++i) {
      GRIDSTRIDE_VECTOR_LOOP
      for (int j = 0; j < Width; ++j) visit(i, j);
    }
  }
};

/// Around a cycle of zero weight, last edges can point at each other. For one source, this finds the vertices whose
/// chains never reach it, and hangs them on the tree one at a time, each by the edge that is nearest to a shortest
/// path.
template <class T>
struct RootChains : ShortestPathsProblem<T> {
  enum class Mark : char { unknown, loose, rooted };
  Matrix<Mark> marks;
  Matrix<T> slacks;

  GRIDSTRIDE_FUNCTION void operator()(Index source) const {
    const Index size = this->weights.rows;
    const Line<Mark> mark = marks.row(source);
    const Line<T> slack = slacks.row(source);
    const Line<Index> before = this->predecessors.row(source);
    for (Index v = 0; v < size; ++v) mark[v] = v == source ? Mark::rooted : Mark::unknown;
    Index loose = 0;
    for (Index v = 0; v < size; ++v) {
      Index end = v;
      for (; before[end] >= 0 && mark[end] == Mark::unknown; end = before[end], ++loose) mark[end] = Mark::loose;
      if (mark[end] != Mark::rooted) continue;
      for (Index at = v; at != end; at = before[at], --loose) mark[at] = Mark::rooted;
    }
    if (loose == 0) return;

    const auto offer = [&](Index from, Index to) {
      const T excess = this->distances(source, from) + this->weights(from, to) - this->distances(source, to);
      if (!(excess < slack[to])) return;
      slack[to] = excess;
      before[to] = from;
    };
    for (Index to = 0; to < size; ++to) {
      if (mark[to] != Mark::loose) continue;
      slack[to] = highest<T>;
      for (Index from = 0; from < size; ++from) {
        if (mark[from] == Mark::rooted) offer(from, to);
      }
    }
    for (Index joined = -1; loose > 0; --loose) {
      Index next = -1;
      for (Index v = 0; v < size; ++v) {
        if (mark[v] != Mark::loose) continue;
        if (joined >= 0) offer(joined, v);
        if (next < 0 || slack[v] < slack[next]) next = v;
      }
      mark[joined = next] = Mark::rooted;
    }
  }
};

/// Takes its workspace at once, and returns the work to be run when the distances are ready.
template <class Exec, class T>
auto prepare_predecessors(const Call<Exec>& call, const ShortestPathsProblem<T>& problem) {
  using Edges = FindLastEdges<T, runs_on_host<Exec> ? cache_line_bytes / sizeof(T) : 4>;
  const Index size = problem.predecessors.data == nullptr ? 0 : problem.weights.rows;
  // Neighbouring GPU threads are neighbouring sources.
  const auto take = [&]<class Value>(Value) {
    const Matrix<Value> m = row_major(call.workspace().template take<Value>(size * size), size, size);
    return runs_on_host<Exec> ? m : m.transposed();
  };
  const RootChains<T> chains{problem, take(typename RootChains<T>::Mark{}), take(T{})};
  return [&call, problem, chains, size] {
    for_each_index(call, Edges::units(size), Edges{problem}, double(size) * 8);
    for_each_index(call, size, chains, double(size) * 8);
  };
}

}  // namespace gridstride::detail
