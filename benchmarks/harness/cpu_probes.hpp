// The loops that measure the CPU's limits.
#pragma once

#include <cstddef>
#include <functional>
#include <vector>

#include "harness/processor.hpp"

namespace gridstride::program {

inline constexpr std::size_t cache_line = 64;

// Gives each thread one stretch of the bytes, starting on a cache line.
void share_bytes(std::size_t bytes, const std::function<void(std::size_t begin, std::size_t size)>& work);

// Several ways to copy, since the fastest differs from one CPU to the next.
std::vector<Probe> cpu_copy_probes(const Array& from, const Array& to);

Probe cpu_arithmetic_probe(Dtype dtype);

}  // namespace gridstride::program
