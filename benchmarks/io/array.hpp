// A scalar, vector or matrix in host memory, whose element type is known at run time.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <new>
#include <variant>
#include <vector>

namespace gridstride::io {

void* allocate_aligned(std::size_t bytes);
void free_aligned(void* memory) noexcept;

/// Aligns to a cache line and leaves new elements unset, so that loading touches each page once.
template <std::semiregular T>
struct BufferAllocator {
  using value_type = T;

  BufferAllocator() = default;
  template <std::semiregular U>
  explicit BufferAllocator(const BufferAllocator<U>& /*other*/) noexcept {}

  T* allocate(std::size_t count) { return static_cast<T*>(allocate_aligned(count * sizeof(T))); }
  void deallocate(T* memory, std::size_t /*count*/) noexcept { free_aligned(memory); }
  void construct(T* place) noexcept { ::new (static_cast<void*>(place)) T; }
  bool operator==(const BufferAllocator&) const = default;
};

template <std::semiregular T>
using Buffer = std::vector<T, BufferAllocator<T>>;

enum class Dtype { f32, f64, i64 };

template <class T>
concept Element = std::same_as<T, float> || std::same_as<T, double> || std::same_as<T, std::int64_t>;

/// The alternatives are in the order of Dtype.
using Values = std::variant<Buffer<float>, Buffer<double>, Buffer<std::int64_t>>;

Values empty_values(Dtype dtype);

struct Array {
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  int rank = 2;  ///< 0, 1 or 2. A vector is rows x 1.
  bool column_major = false;
  Values values{};

  [[nodiscard]] Dtype dtype() const { return static_cast<Dtype>(values.index()); }

  /// Where an element lies in `values`.
  [[nodiscard]] std::int64_t offset(std::int64_t row, std::int64_t column) const {
    return column_major ? column * rows + row : row * columns + column;
  }
};

/// Throws InputError for a finite value beyond f32's range, or one that is not whole where i64 is asked for.
Array converted(Array array, Dtype dtype);

}  // namespace gridstride::io

// Otherwise the linker may give every caller an unoptimised source's copy, which loops over the elements for nothing.
// NOLINTBEGIN(bugprone-std-namespace-modification): allowed, as the allocator is ours
extern template class std::vector<float, gridstride::io::BufferAllocator<float>>;
extern template class std::vector<double, gridstride::io::BufferAllocator<double>>;
extern template class std::vector<std::int64_t, gridstride::io::BufferAllocator<std::int64_t>>;
extern template class std::vector<char, gridstride::io::BufferAllocator<char>>;
// NOLINTEND(bugprone-std-namespace-modification)
