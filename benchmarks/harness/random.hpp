#pragma once

#include <cstdint>
#include <vector>

#include "harness/array.hpp"

namespace gridstride::program {

// SplitMix64's output number `counter`. Having no state, it gives the same data at any thread count.
inline std::uint64_t random_bits(std::uint64_t seed, std::uint64_t counter) {
  std::uint64_t bits = ((seed << 48) + counter + 1) * 0x9e3779b97f4a7c15U;
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9U;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebU;
  return bits ^ (bits >> 31);
}

// Fills an array on the CPU with standard normal values.
void fill_normal(const Array& array, std::uint64_t seed);

// All rows if `samples` covers them; else the first, the last and a random one from each stretch between.
std::vector<Index> choose_rows(Index rows, Index samples);

// Replaces each value by its magnitude.
void drop_signs(const Array& array);

}  // namespace gridstride::program
