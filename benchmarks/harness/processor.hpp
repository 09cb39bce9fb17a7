// The CPU and the GPU, as places that hold arrays and time calls.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "harness/array.hpp"

namespace gridstride::program {

#ifdef GRIDSTRIDE_PROGRAM_CUDA
inline constexpr bool cuda_build = true;
#else
inline constexpr bool cuda_build = false;
#endif

enum class Side { cpu, gpu };

inline const char* name_of(Side side) { return side == Side::cpu ? "cpu" : "gpu"; }

using Call = std::function<void()>;

// A call that moves bytes, or does arithmetic, as fast as the hardware can.
struct Probe {
  std::string method;
  double amount = 0;  // bytes read plus written, or floating-point operations
  Call call;
};

class Processor {
 public:
  virtual ~Processor() = default;

  virtual std::string name() const = 0;
  virtual double available_bytes() const = 0;

  // The memory is mapped and ready to use; its contents are arbitrary.
  virtual Array allocate(Dtype dtype, const Shape& shape) = 0;

  // Between the CPU's memory and this processor's.
  virtual void copy(const Array& from, const Array& to) = 0;

  // Fills the array with NaN, or with -1, so that an entry which a call leaves out is noticed.
  virtual void poison(const Array& array) = 0;

  // The time of `calls` calls back to back, after one untimed call if `warm_up`. Returns when they are done.
  virtual double time_ms(const Call& call, int calls, bool warm_up) = 0;

  virtual std::vector<Probe> copy_probes() = 0;
  virtual Probe arithmetic_probe(Dtype dtype) = 0;
};

std::unique_ptr<Processor> open_cpu();

// Defined in CUDA builds only. Throws, saying why, where there is no usable GPU.
std::unique_ptr<Processor> open_gpu();

// Throws a UsageError that names `what` and its size unless that many bytes are free.
void require_memory(const Processor& processor, double bytes, const std::string& what);

}  // namespace gridstride::program
