#include "harness/cpu_probes.hpp"

#include <gridstride/base/memory.hpp>

#include <omp.h>

#include <algorithm>
#include <cstring>

#ifdef __SSE2__
#include <immintrin.h>
#endif

namespace gridstride::program {
namespace {

constexpr std::size_t vector_bytes = detail::cpu_vector_bytes;

using Floats [[gnu::vector_size(vector_bytes)]] = float;
using Doubles [[gnu::vector_size(vector_bytes)]] = double;

// Writes past the caches, which spares reading the destination first.
void store_non_temporal(float* to, Floats value) {
#if defined(__AVX512F__)
  _mm512_stream_ps(to, value);
#elif defined(__AVX__)
  _mm256_stream_ps(to, value);
#elif defined(__SSE2__)
  _mm_stream_ps(to, value);
#else
  std::memcpy(to, &value, sizeof value);
#endif
}

// Walks several parts of the stretch at once, which keeps more of the core's prefetchers busy.
template <std::size_t Streams>
void copy_non_temporal(char* to, const char* from, std::size_t bytes) {
  constexpr std::size_t step = 2 * cache_line;
  const std::size_t part = bytes / (Streams * step) * step;
  for (std::size_t offset = 0; offset < part; offset += step) {
    for (std::size_t stream = 0; stream < Streams; ++stream) {
      for (std::size_t lane = 0; lane < step; lane += vector_bytes) {
        const std::size_t at = stream * part + offset + lane;
        Floats value;
        std::memcpy(&value, from + at, vector_bytes);
        store_non_temporal(reinterpret_cast<float*>(to + at), value);
      }
    }
  }
  std::memcpy(to + Streams * part, from + Streams * part, bytes - Streams * part);
#ifdef __SSE2__
  _mm_sfence();
#endif
}

void copy_with_memcpy(char* to, const char* from, std::size_t bytes) { std::memcpy(to, from, bytes); }

// Enough independent sums to hide the latency of every arithmetic port, and few enough for the registers.
constexpr int chains = vector_bytes == 32 ? 12 : 16;
constexpr int steps = 1 << 16;
constexpr int pieces_per_thread = 32;

template <class Vector>
void multiply_and_add() {
  volatile float opaque = 0.5F;  // keeps the compiler from working the loop out, or dropping it
  const Vector factor = Vector{} + opaque;
  Vector sums[chains];
  for (Vector& sum : sums) sum = Vector{} + opaque;
  for (int step = 0; step < steps; ++step) {
#pragma GCC unroll 16
    for (Vector& sum : sums) sum = sum * factor + factor;
  }
  Vector total{};
  for (const Vector& sum : sums) total += sum;
  for (std::size_t lane = 0; lane < sizeof total / sizeof total[0]; ++lane) opaque = float(total[lane]);
}

}  // namespace

void share_bytes(std::size_t bytes, const std::function<void(std::size_t begin, std::size_t size)>& work) {
#pragma omp parallel if (bytes > (1 << 16))
  {
    const std::size_t share = (bytes / cache_line / std::size_t(omp_get_num_threads()) + 1) * cache_line;
    const std::size_t begin = std::min(bytes, share * std::size_t(omp_get_thread_num()));
    work(begin, std::min(share, bytes - begin));
  }
}

std::vector<Probe> cpu_copy_probes(const Array& from, const Array& to) {
  const auto probe = [&](const char* method, void (*copy)(char*, const char*, std::size_t)) {
    const auto copy_stretch = [=](std::size_t begin, std::size_t size) {
      copy(to.data<char>() + begin, from.data<char>() + begin, size);
    };
    const auto bytes = std::size_t(from.bytes());
    return Probe{method, 2 * from.bytes(), [=] { share_bytes(bytes, copy_stretch); }};
  };
  return {probe("parallel memcpy", copy_with_memcpy), probe("non-temporal copy", copy_non_temporal<1>),
          probe("non-temporal copy, 2 streams", copy_non_temporal<2>),
          probe("non-temporal copy, 4 streams", copy_non_temporal<4>)};
}

Probe cpu_arithmetic_probe(Dtype dtype) {
  const auto loop = dtype == Dtype::f32 ? multiply_and_add<Floats> : multiply_and_add<Doubles>;
  const std::size_t lanes = vector_bytes / size_of(dtype);
  const int pieces = pieces_per_thread * omp_get_max_threads();
  return {"multiply-adds in registers", 2.0 * double(lanes) * chains * steps * pieces, [loop, pieces] {
// With equal shares, a thread on a shared or slower core would hold all the others up.
#pragma omp parallel for schedule(dynamic)
            for (int piece = 0; piece < pieces; ++piece) loop();
          }};
}

}  // namespace gridstride::program
