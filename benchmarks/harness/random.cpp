#include "harness/random.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace gridstride::program {
namespace {

// The Box-Muller transform: the halves of one random word give two values.
template <class T>
void fill_normal(T* values, Index size, std::uint64_t seed) {
  constexpr T unit = T(0x1p-32);
#pragma omp parallel for schedule(static)
  for (Index i = 0; i < size; i += 2) {
    const std::uint64_t bits = random_bits(seed, std::uint64_t(i));
    const T radius = std::sqrt(-2 * std::log((T(std::uint32_t(bits >> 32)) + T(0.5)) * unit));
    const T angle = T(std::uint32_t(bits)) * (2 * std::numbers::pi_v<T> * unit);
    const T first = radius * std::cos(angle);
    const T second = radius * std::sin(angle);
    values[i] = first;
    if (i + 1 < size) values[i + 1] = second;
  }
}

}  // namespace

void fill_normal(const Array& array, std::uint64_t seed) {
  with_type(array.dtype, [&](auto zero) { fill_normal(array.data<decltype(zero)>(), array.shape.size(), seed); });
}

std::vector<Index> choose_rows(Index rows, Index samples) {
  samples = std::min(samples, rows);
  std::vector<Index> chosen(samples);
  for (Index i = 0; i < samples; ++i) chosen[i] = i * rows / samples + Index(random_bits(7, i) % (rows / samples));
  if (samples > 0) {
    chosen.front() = 0;
    chosen.back() = rows - 1;
  }
  return chosen;
}

void drop_signs(const Array& array) {
  with_type(array.dtype, [&](auto zero) {
    auto* values = array.data<decltype(zero)>();
    const Index size = array.shape.size();
#pragma omp parallel for schedule(static)
    for (Index i = 0; i < size; ++i) values[i] = std::abs(values[i]);
  });
}

}  // namespace gridstride::program
