#include <gridstride/native/block.cuh>
#include <gridstride/native/sort.hpp>

#include <cub/device/device_radix_sort.cuh>

namespace gridstride::native {

void sort_by_key(const Queue& queue, detail::Workspace& workspace, const std::uint32_t* keys, const Index* values,
                 std::uint32_t* sorted_keys, Index* sorted_values, Index size, int bits) {
  std::size_t bytes = 0;
  const auto sort = [&](void* memory) {
    check(queue, cub::DeviceRadixSort::SortPairs(memory, bytes, keys, sorted_keys, values, sorted_values, size, 0, bits,
                                                 queue.stream));
  };
  sort(nullptr);  // Only sets `bytes`.
  char* memory = workspace.take<char>(static_cast<Index>(bytes));
  if (queue.launches) sort(memory);
}

}  // namespace gridstride::native
