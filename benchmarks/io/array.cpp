#include "io/array.hpp"

#include <sys/mman.h>

#include <cstdlib>

#include "io/convert.hpp"
#include "io/errors.hpp"

// NOLINTBEGIN(bugprone-std-namespace-modification): allowed, as the allocator is ours
template class std::vector<float, gridstride::io::BufferAllocator<float>>;
template class std::vector<double, gridstride::io::BufferAllocator<double>>;
template class std::vector<std::int64_t, gridstride::io::BufferAllocator<std::int64_t>>;
template class std::vector<char, gridstride::io::BufferAllocator<char>>;
// NOLINTEND(bugprone-std-namespace-modification)

namespace gridstride::io {

void* allocate_aligned(std::size_t bytes) {
  constexpr std::size_t cache_line = 64;
  constexpr std::size_t huge_page = std::size_t{2} << 20;
  const bool large = bytes >= 2 * huge_page;
  void* memory = nullptr;
  if (posix_memalign(&memory, large ? huge_page : cache_line, bytes) != 0) throw std::bad_alloc();
#ifdef MADV_HUGEPAGE
  // With small pages, faulting a buffer in costs more than reading a cached file into it.
  if (large) madvise(memory, bytes, MADV_HUGEPAGE);
#endif
  return memory;
}

void free_aligned(void* memory) noexcept { std::free(memory); }

Values empty_values(Dtype dtype) {
  if (dtype == Dtype::f32) return Buffer<float>{};
  if (dtype == Dtype::f64) return Buffer<double>{};
  return Buffer<std::int64_t>{};
}

std::string place_of(const Array& array, std::size_t offset) {
  const auto [outer, inner] =
      std::div(static_cast<std::int64_t>(offset), array.column_major ? array.rows : array.columns);
  const auto [row, column] = array.column_major ? std::pair(inner, outer) : std::pair(outer, inner);
  return fmt::format("row {}, column {}", row + 1, column + 1);
}

Array converted(Array array, Dtype dtype) {
  if (array.dtype() == dtype) return array;
  Values result = empty_values(dtype);
  std::visit(
      [&]<Element To>(const auto& from, Buffer<To>& to) {
        to.resize(from.size());
        for (std::size_t i = 0; i < from.size(); ++i) {
          if (!convert(from[i], to[i])) {
            throw InputError(fmt::format("{}: {} {}", place_of(array, i), from[i], misfit<To>()));
          }
        }
      },
      array.values, result);
  array.values = std::move(result);
  return array;
}

}  // namespace gridstride::io
