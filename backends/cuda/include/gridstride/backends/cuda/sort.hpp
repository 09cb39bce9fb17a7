#pragma once

#include <gridstride/backends/cuda/native.hpp>
#include <gridstride/native/sort.hpp>

namespace gridstride::detail {

/// CUB's stable radix sort on the low `bits` of the keys.
inline void sort_by_key(const Call<Kokkos::Cuda>& call, const std::uint32_t* keys, const Index* values,
                        std::uint32_t* sorted_keys, Index* sorted_values, Index size, int bits) {
  const ForeignKernel kernel(call, "sort");
  native::sort_by_key(queue_of(call), call.workspace(), keys, values, sorted_keys, sorted_values, size, bits);
}

}  // namespace gridstride::detail
