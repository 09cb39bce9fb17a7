// Gates and flags in the workspace.
#pragma once

#include <gridstride/backends/stream.hpp>
#include <gridstride/ops/gate.hpp>

namespace gridstride::detail {

struct ClearWords {
  int* words;

  GRIDSTRIDE_FUNCTION void operator()(Index at) const { words[at] = 0; }
};

template <class Exec>
int* take_zeros(const Call<Exec>& call, Index count) {
  int* words = call.workspace().template take<int>(count);
  if constexpr (HasNative<Exec>) {
    clear(call, words, count * sizeof(int));
  } else {
    for_each_index(call, count, ClearWords{words});
  }
  return words;
}

/// A shut gate with a mark for each tile of a result, or with none.
template <class Exec>
Gate shut_gate(const Call<Exec>& call, Index rows = 0, Index columns = 0) {
  const Index across = ceil_div(columns, Gate::span);
  const Index marks = ceil_div(rows, Gate::span) * across;
  int* words = take_zeros(call, marks + 1);
  return {words, marks == 0 ? nullptr : words + 1, across, 1};
}

}  // namespace gridstride::detail
