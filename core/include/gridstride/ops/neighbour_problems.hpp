// Nearest neighbours: ranking candidates from several kinds of source, and the filter that finds candidates cheaply.
#pragma once

#include <gridstride/base/memory.hpp>
#include <gridstride/ops/centring.hpp>
#include <gridstride/ops/distance_problems.hpp>
#include <gridstride/ops/stream_problems.hpp>

namespace gridstride::detail {

// A source has count(query), negative for a query that is not its business, and get(query, place), of which a
// thread may have `batch` in flight.

/// One set of lists, or two side by side.
template <class T>
struct ListSource {
  using Element = T;
  static constexpr int batch = 2;
  NeighbourLists<const T, const Index> first;
  NeighbourLists<const T, const Index> second = {};
  Gate gate = {};

  GRIDSTRIDE_FUNCTION Index count(Index query) const {
    return gate.admits(query) ? first.distances.columns + second.distances.columns : -1;
  }
  GRIDSTRIDE_FUNCTION Neighbour<T> get(Index query, Index place) const {
    return place < first.distances.columns ? first.get(query, place)
                                           : second.get(query, place - first.distances.columns);
  }
};

/// Rows of plain values, each cut into `parts` that count as queries of their own.
template <class T>
struct ValueSource {
  using Element = T;
  static constexpr int batch = 4;
  Matrix<const T> values;
  Index parts;
  Index part_length;
  Answers<T> excluded;

  GRIDSTRIDE_FUNCTION Index count(Index query) const {
    return gridstride::min(part_length, values.columns - query % parts * part_length);
  }
  GRIDSTRIDE_FUNCTION Neighbour<T> get(Index query, Index place) const {
    const Index row = query / parts;
    const Index column = (query - row * parts) * part_length + place;
    return excluded.excludes(row, column) ? Neighbour<T>::none() : Neighbour<T>{values(row, column), column};
  }
};

/// The metrics that an inner product can estimate.
enum class Chord { squared, root, half_squared };

template <class Op>
concept Filterable = std::same_as<Op, SqEuclidean> || std::same_as<Op, Euclidean> || std::same_as<Op, HalfChord>;

template <Filterable Op>
inline constexpr Chord chord_of = std::same_as<Op, SqEuclidean> ? Chord::squared
                                  : std::same_as<Op, Euclidean> ? Chord::root
                                                                : Chord::half_squared;

/// The rows that the filter could not rule out. A query with too many marks its band for the direct search.
struct Candidates {
  int* counts;
  int* rows;
  int capacity;
  float* limits;  // The largest score that a neighbour can have.
  Gate overflow;
};

/// Candidates at the very distances that the tiled kernel would give them, so that both searches agree to the bit.
template <class T>
struct CandidateSource {
  using Element = T;
  static constexpr int batch = 1;
  Candidates candidates;
  CentredRows<T> queries;
  CentredRows<T> base;
  Chord chord;
  bool packs;  // Rows of both can be read 16 bytes at a time.
  Answers<T> excluded;

  GRIDSTRIDE_FUNCTION Index count(Index query) const {
    return candidates.overflow.admits(query) ? -1 : candidates.counts[query];
  }

  GRIDSTRIDE_FUNCTION Neighbour<T> get(Index query, Index place) const {
    const Index row = candidates.rows[query * candidates.capacity + place];
    if (excluded.excludes(query, row)) return Neighbour<T>::none();
    const Index columns = base.rows.columns;
    T total = 0;
    for (Index first = 0; first < columns; first += run_length)
      total += run(query, row, first, clipped(first, run_length, columns));
    if (chord == Chord::half_squared) return {HalfChord{}.finish(total, columns), row};
    if (SqEuclidean{}.suspect(total))
      return {chord == Chord::root ? careful(Euclidean{}, query, row) : careful(SqEuclidean{}, query, row), row};
    return {chord == Chord::root ? finish_total(Euclidean{}, total, columns) : total, row};
  }

 private:
  GRIDSTRIDE_FUNCTION T run(Index query, Index row, Index first, int count) const {
    const auto add_up = [&]<int Width>(Pack<T, Width> /*access*/, const auto& of_query, const auto& of_row) {
      const Line<const T> a = queries.rows.row(query, first);
      const Line<const T> b = base.rows.row(row, first);
      T sum = 0;
      const auto add = [&](T x, T y) { sum = SqEuclidean{}.step(sum, of_query(x), of_row(y)); };
      const int in_packs = packs ? count - count % Width : 0;
      GRIDSTRIDE_ROLLED
      for (int k = 0; k < in_packs; k += Width) {
        const auto x = load<Pack<T, Width>>(a.data + k);
        const auto y = load<Pack<T, Width>>(b.data + k);
        GRIDSTRIDE_UNROLL
        for (int i = 0; i < Width; ++i) add(x[i], y[i]);
      }
      for (int k = in_packs; k < count; ++k) add(a[k], b[k]);
      return sum;
    };
    // Asked once: for each element, a GPU would work out the frame in double and then drop it.
    if (base.frames == nullptr) return add_up(Pack<T, cache_line_bytes / sizeof(T)>{}, Copy{}, Copy{});
    return add_up(Pack<T, 2 * access_bytes / sizeof(T)>{}, queries.framing(query), base.framing(row));
  }

  template <class Op>
  GRIDSTRIDE_FUNCTION T careful(const Op& op, Index query, Index row) const {
    return careful_distance(op, queries.rows.row(query), base.rows.row(row), base.rows.columns);
  }
};

/// Writes each query's best candidates in order.
template <class Source>
struct RankProblem {
  Source source;
  NeighbourLists<typename Source::Element> out;
  Index index_offset;
};

/// The filter's two passes over the scores. The first keeps, for each query, the least score in each of many disjoint
/// sets of a sample of the base; the second collects the rows whose scores pass the limit that those minima give.
struct FilterSink {
  static constexpr bool reduces = true;
  static constexpr int sets_per_group = 128;
  const float* base_norms;
  Matrix<float> minima;  // Null in the second pass.
  Candidates candidates;
};

template <class T>
struct FilterProblem {
  Chord chord;
  Matrix<const T> a;
  Matrix<const T> b;
  const RowFrame* a_frames;
  const RowFrame* b_frames;
  Answers<T> answers;
};

#define GRIDSTRIDE_RANK_PROBLEMS_OF(X, T) \
  X(RankProblem<ListSource<T>>) X(RankProblem<ValueSource<T>>) X(RankProblem<CandidateSource<T>>)
#define GRIDSTRIDE_RANK_PROBLEMS(X) GRIDSTRIDE_RANK_PROBLEMS_OF(X, float) GRIDSTRIDE_RANK_PROBLEMS_OF(X, double)
#define GRIDSTRIDE_SCORE_PROBLEMS(X) X(PairsProblem<Dot, float, FilterSink>)
#define GRIDSTRIDE_FILTER_PROBLEMS(X) \
  X(CentringProblem<float>) X(CentringProblem<double>) X(FilterProblem<float>) X(FilterProblem<double>)

GRIDSTRIDE_RANK_PROBLEMS(GRIDSTRIDE_MARK_PRECOMPILED)
GRIDSTRIDE_SCORE_PROBLEMS(GRIDSTRIDE_MARK_PRECOMPILED)
GRIDSTRIDE_FILTER_PROBLEMS(GRIDSTRIDE_MARK_PRECOMPILED)

}  // namespace gridstride::detail
