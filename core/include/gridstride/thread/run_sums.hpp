// Sums and maxima over a run: a vector's worth to a few hundred values, side by side in a CPU's first-level cache.
#pragma once

#include <gridstride/base/simd.hpp>

namespace gridstride::detail {

inline constexpr int longest_run = 256;
template <class Value>
inline constexpr int shortest_run = cache_line_bytes / sizeof(Value);

/// Merges the halves of a pack until one value is left.
template <class T, int N, class Merge>
GRIDSTRIDE_FUNCTION T merge_pack(const Pack<T, N>& pack, const Merge& merge) {
  if constexpr (N == 1) {
    return pack[0];
  } else if constexpr (N == 2 && Real<T>) {
    // Still as a vector, since a scalar minimum that keeps NaN becomes a branch.
    const Pack<T, N> swapped{{pack[1], pack[0]}};
    Pack<T, N> merged;
    GRIDSTRIDE_VECTOR_LOOP
    for (int i = 0; i < N; ++i) merged[i] = merge(pack[i], swapped[i]);
    return merged[0];
  } else {
    Pack<T, N / 2> merged;
    GRIDSTRIDE_VECTOR_LOOP
    for (int i = 0; i < N / 2; ++i) merged[i] = merge(pack[i], pack[i + N / 2]);
    return merge_pack(merged, merge);
  }
}

/// Folds places 0 to `count` of a run of Values into several numbers at once, by numbers = step(numbers, place).
/// Each begins as `start`, and the lanes of a vector meet by `merge`.
template <class Value, int Count, class T, class Step, class Merge>
GRIDSTRIDE_FUNCTION Pack<T, Count> fold_run(int count, T start, const Step& step, const Merge& merge) {
  constexpr int width = shortest_run<Value>;
  using Lane = std::conditional_t<sizeof(Value) == 4, int, Index>;  // A narrower one would halve the vectors.
  Pack<T, width> chains[Count];
  GRIDSTRIDE_UNROLL
  for (int n = 0; n < Count; ++n) {
    GRIDSTRIDE_VECTOR_LOOP
    for (int i = 0; i < width; ++i) chains[n][i] = start;
  }
  const auto advance = [&](Index first, Lane skipped) {
    GRIDSTRIDE_VECTOR_LOOP
    for (Lane i = 0; i < width; ++i) {
      Pack<T, Count> numbers;
      GRIDSTRIDE_UNROLL
      for (int n = 0; n < Count; ++n) numbers[n] = chains[n].item[i];
      const Pack<T, Count> stepped = step(numbers, first + i);
      GRIDSTRIDE_UNROLL
      for (int n = 0; n < Count; ++n) chains[n].item[i] = select(i >= skipped, stepped[n], numbers[n]);
    }
  };
  GRIDSTRIDE_ROLLED
  for (int first = 0; first + width <= count; first += width) advance(first, 0);
  if (count % width != 0) advance(count - width, width - count % width);  // It overlaps the vector before.
  Pack<T, Count> merged;
  GRIDSTRIDE_UNROLL
  for (int n = 0; n < Count; ++n) merged[n] = merge_pack(chains[n], merge);
  return merged;
}

template <int Count>
using RunSums = Pack<double, Count>;

template <int Count, class Value = double, class Step>
GRIDSTRIDE_FUNCTION RunSums<Count> sums_of_run(int count, const Step& step) {
  return fold_run<Value, Count>(count, 0.0, step, [](double x, double y) { return x + y; });
}

template <class Value = double, class Term>
GRIDSTRIDE_FUNCTION double sum_of_run(int count, const Term& term) {
  return sums_of_run<1, Value>(count, [&](RunSums<1> sum, Index at) { return RunSums<1>{{sum[0] + term(at)}}; })[0];
}

/// Passes over NaN.
template <class Value, class Term>
GRIDSTRIDE_FUNCTION Value largest_of_run(int count, const Term& term) {
  const auto larger = [](Value x, Value y) { return y > x ? y : x; };
  const auto step = [&](Pack<Value, 1> most, Index at) { return Pack<Value, 1>{{larger(most[0], term(at))}}; };
  return fold_run<Value, 1>(count, lowest<Value>, step, larger)[0];
}

}  // namespace gridstride::detail
