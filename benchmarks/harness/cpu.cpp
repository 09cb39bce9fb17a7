#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <limits>

#include "harness/cpu_probes.hpp"
#include "harness/processor.hpp"
#include "io/system.hpp"

namespace gridstride::program {
namespace {

void fill_bytes(const Array& array, int byte) {
  share_bytes(std::size_t(array.bytes()),
              [&](std::size_t begin, std::size_t size) { std::memset(array.data<char>() + begin, byte, size); });
}

// As NumPy does. It makes the first touch several times cheaper, and is only a hint.
void prefer_huge_pages([[maybe_unused]] void* memory, [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_HUGEPAGE
  if (bytes < (std::size_t{4} << 20)) return;
  const auto page = std::size_t(sysconf(_SC_PAGESIZE));
  const std::size_t skip = page - reinterpret_cast<std::uintptr_t>(memory) % page;
  madvise(static_cast<char*>(memory) + skip, bytes - skip, MADV_HUGEPAGE);
#endif
}

class Cpu final : public Processor {
 public:
  std::string name() const override {
    const std::string model = io::system_fact("/proc/cpuinfo", "model name");
    return model.empty() || model == "unknown" ? "CPU" : model;
  }

  double available_bytes() const override { return io::available_memory(); }

  Array allocate(Dtype dtype, const Shape& shape) override {
    Array array{dtype, shape, {}};
    const std::size_t bytes = (std::size_t(array.bytes()) / cache_line + 1) * cache_line;
    array.memory = {std::aligned_alloc(cache_line, bytes), std::free};
    if (!array.memory) throw std::runtime_error("cannot allocate " + describe_bytes(array.bytes()));
    prefer_huge_pages(array.memory.get(), bytes);
    fill_bytes(array, 0);  // each page lands next to the thread that touches it first
    return array;
  }

  void copy(const Array& from, const Array& to) override {
    std::memcpy(to.memory.get(), from.memory.get(), std::size_t(from.bytes()));
  }

  void poison(const Array& array) override { fill_bytes(array, 0xff); }

  double time_ms(const Call& call, int calls, bool warm_up) override {
    if (warm_up) call();
    const auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < calls; ++i) call();
    return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
  }

  std::vector<Probe> copy_probes() override {
    // Well past the largest caches, unless memory is short.
    const double bytes = std::min(double(1 << 29), available_bytes() / 8);
    const Shape shape = Shape::vector(Index(bytes) / Index(sizeof(double)));
    return cpu_copy_probes(allocate(Dtype::f64, shape), allocate(Dtype::f64, shape));
  }

  Probe arithmetic_probe(Dtype dtype) override { return cpu_arithmetic_probe(dtype); }
};

}  // namespace

std::unique_ptr<Processor> open_cpu() { return std::make_unique<Cpu>(); }

void require_memory(const Processor& processor, double bytes, const std::string& what) {
  const double available = processor.available_bytes();
  if (bytes <= available) return;
  throw UsageError(what + " would take " + describe_bytes(bytes) + " of memory, but " + describe_bytes(available) +
                   " is available (" + processor.name() + ")");
}

}  // namespace gridstride::program
