// All shortest paths within one small block, by one team (Floyd and Warshall's loop, with Kleene's star).
#pragma once

#include <gridstride/ops/usual_values.hpp>
#include <gridstride/thread/team.hpp>

namespace gridstride::detail {

inline constexpr int closure_size = 64;
inline constexpr int closure_threads = 512;
/// The block, then the pivot's row and column.
inline constexpr int closure_scratch = (closure_size + 2) * closure_size;

/// A GPU thread reads all its entries before it writes any, or each read would wait for the write before it.
template <class Walk, class Element>
GRIDSTRIDE_FUNCTION void relax_entries(const Seat& seat, int size, Element* entries, const Element* to_pivot,
                                       const Element* from_pivot) {
  constexpr int batch = Walk::gpu ? closure_size * closure_size / closure_threads : 1;
  for (int top = seat.group; top < size; top += batch * seat.groups) {
    for (int j = seat.lane; j < size; j += Walk::gpu ? closure_size : 1) {
      Element relaxed[batch] = {};
      GRIDSTRIDE_UNROLL
      for (int own = 0; own < batch; ++own) {
        const int i = top + own * seat.groups;
        if (own == 0 || i < size)
          relaxed[own] = relaxed_min(entries[i * closure_size + j], to_pivot[i] + from_pivot[j]);
      }
      GRIDSTRIDE_UNROLL
      for (int own = 0; own < batch; ++own) {
        const int i = top + own * seat.groups;
        if (own == 0 || i < size) entries[i * closure_size + j] = relaxed[own];
      }
    }
  }
}

template <Team T, class Element>
GRIDSTRIDE_FUNCTION void close_block(const T& team, const Matrix<Element>& block, Element* scratch) {
  const auto size = static_cast<int>(block.rows);
  Element* to_pivot = scratch + closure_size * closure_size;
  Element* from_pivot = to_pivot + closure_size;
  const Seat seat = seat_in(team, T::Walk::gpu ? closure_size : 1);
  const auto for_each_entry = [&](const auto& visit) {
    for (int i = seat.group; i < size; i += seat.groups) {
      for (int j = seat.lane; j < size; j += T::Walk::gpu ? closure_size : 1)
        visit(i, j, scratch[i * closure_size + j]);
    }
  };
  for_each_entry([&](int i, int j, Element& entry) { entry = block(i, j); });
  for (int pivot = 0; pivot < size; ++pivot) {
    team.barrier();  // The last pivot's updates are in.
    // A negative cycle through the pivot can be taken any number of times.
    const Element laps = scratch[pivot * closure_size + pivot] < 0 ? lowest<Element> : 0;
    for (int at = team.rank(); at < size; at += team.size()) {
      to_pivot[at] = scratch[at * closure_size + pivot] + laps;
      from_pivot[at] = scratch[pivot * closure_size + at];
    }
    team.barrier();  // The pivot's row and column are copied, so they may change.
    relax_entries<typename T::Walk>(seat, size, scratch, to_pivot, from_pivot);
  }
  for_each_entry([&](int i, int j, const Element& entry) { block(i, j) = entry; });
}

template <class T>
struct ClosureJob {
  Matrix<T> problem;
};

}  // namespace gridstride::detail
