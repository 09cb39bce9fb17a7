// Puts rows in the order of their labels, and checks labels and offsets.
#pragma once

#include <gridstride/backends/cuda/stream_kernels.hpp>
#include <gridstride/backends/stream.hpp>
#include <gridstride/ops/segment_problems.hpp>

#if defined(KOKKOS_ENABLE_CUDA)
#include <gridstride/backends/cuda/sort.hpp>
#endif

#include <bit>

namespace gridstride::detail {

struct KeyedRows {
  std::uint32_t* keys;
  Index* rows;
};

/// A row whose label names no group gets the key after the last.
struct MakeKeys {
  Integers labels;
  Index groups;
  KeyedRows to;

  GRIDSTRIDE_FUNCTION void operator()(Index row) const {
    const Index label = labels[row];
    to.keys[row] = static_cast<std::uint32_t>(label >= 0 && label < groups ? label : groups);
    to.rows[row] = row;
  }
};

/// One pass of a stable counting sort on some bits of the keys, a chunk of rows to a thread. Kokkos' own sort is not
/// stable, and it allocates and fences.
struct DigitPass {
  enum class Phase { count, scan, move };
  Phase phase;
  KeyedRows from;
  KeyedRows to;
  Index size;
  Index chunks;
  Index* places;  // Chunks x digits.
  int shift;
  int digits;

  GRIDSTRIDE_FUNCTION void operator()(Index chunk) const {
    if (phase == Phase::scan) {
      Index total = 0;
      for (int digit = 0; digit < digits; ++digit) {
        for (Index c = 0; c < chunks; ++c) {
          const Index count = places[c * digits + digit];
          places[c * digits + digit] = total;
          total += count;
        }
      }
      return;
    }
    Index* place = places + chunk * digits;
    for (int digit = 0; phase == Phase::count && digit < digits; ++digit) place[digit] = 0;
    const Index length = ceil_div(size, chunks);
    for (Index at = chunk * length; at < gridstride::min(size, (chunk + 1) * length); ++at) {
      const Index target = place[from.keys[at] >> shift & (digits - 1)]++;
      if (phase == Phase::move) {
        to.keys[target] = from.keys[at];
        to.rows[target] = from.rows[at];
      }
    }
  }
};

struct FindGroupStarts {
  const std::uint32_t* keys;
  Index size;
  Index* offsets;

  GRIDSTRIDE_FUNCTION void operator()(Index group) const {
    Index low = 0;
    for (Index high = size; low < high;) {
      const Index middle = low + (high - low) / 2;
      if (keys[middle] < group) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    offsets[group] = low;
  }
};

template <class Exec>
Plan dispatch(const Call<Exec>& call, const SortLabelsProblem& problem) {
  const Index size = problem.labels.size;
  const int bits = std::max<int>(std::bit_width(static_cast<std::uint64_t>(problem.groups)), 1);
  Workspace& workspace = call.workspace();
  KeyedRows sorted{workspace.take<std::uint32_t>(size), problem.order};
  KeyedRows other{workspace.take<std::uint32_t>(size), workspace.take<Index>(size)};
  if constexpr (HasNative<Exec>) {
    for_each_index(call, size, MakeKeys{problem.labels, problem.groups, other});
    sort_by_key(call, other.keys, other.rows, sorted.keys, sorted.rows, size, bits);
  } else {
    const int passes = ceil_div(bits, 11);
    const int digit_bits = ceil_div(bits, passes);
    const Index chunks = std::clamp<Index>(size >> 15, 1, 64);
    auto* places = workspace.take<Index>(chunks << digit_bits);
    // Each pass swaps the two, and the last must leave the rows in `order`.
    if (passes % 2 == 1) std::swap(sorted, other);
    for_each_index(call, size, MakeKeys{problem.labels, problem.groups, sorted});
    for (int pass = 0; pass < passes; ++pass) {
      for (const auto phase : {DigitPass::Phase::count, DigitPass::Phase::scan, DigitPass::Phase::move}) {
        for_each_index(call, phase == DigitPass::Phase::scan ? 1 : chunks,
                       DigitPass{phase, sorted, other, size, chunks, places, pass * digit_bits, 1 << digit_bits},
                       long_step_ns);
      }
      std::swap(sorted, other);
    }
  }
  for_each_index(call, problem.groups + 1, FindGroupStarts{sorted.keys, size, problem.offsets}, 30);
  return {};
}

struct CountGroups : CountGroupsProblem {
  GRIDSTRIDE_FUNCTION void operator()(Index group) const { counts[group] = offsets[group + 1] - offsets[group]; }
};

template <class Exec>
Plan dispatch(const Call<Exec>& call, const CountGroupsProblem& problem) {
  for_each_index(call, problem.groups, CountGroups{problem});
  return call.context.last_plan();
}

/// The place itself if the integer there is at fault.
struct FaultAt : CheckIntegersProblem {
  GRIDSTRIDE_FUNCTION Index operator()(Index at) const {
    const Index value = integers[at];
    return value < 0 || value > most || (ascending && at > 0 && value < integers[at - 1]) ? at : highest<Index>;
  }
};

struct ReadFault {
  Integers integers;
  Index at;
  Pack<Index, 2>* values;

  GRIDSTRIDE_FUNCTION void operator()(Index /*once*/) const {
    *values = {{integers[at], at > 0 ? integers[at - 1] : 0}};
  }
};

template <class Exec>
Plan dispatch(const Call<Exec>& call, const CheckIntegersProblem& problem) {
  auto* values = call.workspace().template take<Pack<Index, 2>>(1);
  const Index at = least_over_indices(call, problem.integers.size, FaultAt{problem});
  if (at == highest<Index>) return call.context.last_plan();
  for_each_index(call, 1, ReadFault{problem.integers, at, values});
  const Pack<Index, 2> found = fetch(call.context, values);
  const auto [value, previous] = found.item;
  const auto element = [&](Index place) { return std::string(problem.name) + "(" + std::to_string(place) + ")"; };
  const bool in_range = value >= 0 && value <= problem.most;
  throw Error(call.name, element(at) + " is " + std::to_string(value) + " but must be " +
                             (in_range ? "at least " + element(at - 1) + ", which is " + std::to_string(previous)
                                       : "between 0 and " + std::to_string(problem.most)));
}

}  // namespace gridstride::detail
