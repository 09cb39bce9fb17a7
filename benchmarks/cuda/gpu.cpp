#include <algorithm>

#include "cuda/runtime.hpp"
#include "peers/peers.hpp"

namespace gridstride::program {
namespace {

using Event = std::unique_ptr<CUevent_st, cudaError_t (*)(cudaEvent_t)>;

Event make_event() {
  cudaEvent_t event = nullptr;
  check_cuda(cudaEventCreate(&event), "creating a CUDA event");
  return {event, cudaEventDestroy};
}

void wait_for_gpu() { check_cuda(cudaStreamSynchronize(timed_stream()), "work on the GPU"); }

class Gpu final : public Processor {
 public:
  Gpu() { check_cuda(cudaGetDeviceProperties(&properties_, 0), "describing the GPU"); }

  std::string name() const override { return properties_.name; }

  double available_bytes() const override {
    std::size_t free = 0;
    std::size_t total = 0;
    check_cuda(cudaMemGetInfo(&free, &total), "asking for the GPU's free memory");
    return double(free);
  }

  Array allocate(Dtype dtype, const Shape& shape) override { return allocate_on_gpu(dtype, shape); }

  void copy(const Array& from, const Array& to) override {
    queue_copy(from, to);
    wait_for_gpu();
  }

  void poison(const Array& array) override {
    check_cuda(cudaMemsetAsync(array.memory.get(), 0xff, std::size_t(array.bytes()), timed_stream()), "cudaMemset");
  }

  double time_ms(const Call& call, int calls, bool warm_up) override {
    if (warm_up) call();
    check_cuda(cudaEventRecord(start_.get(), timed_stream()), "recording a CUDA event");
    for (int i = 0; i < calls; ++i) call();
    check_cuda(cudaEventRecord(stop_.get(), timed_stream()), "recording a CUDA event");
    wait_for_gpu();
    check_cuda(cudaGetLastError(), "a launch on the GPU");
    float elapsed = 0;
    check_cuda(cudaEventElapsedTime(&elapsed, start_.get(), stop_.get()), "reading the GPU's clock");
    return elapsed;
  }

  std::vector<Probe> copy_probes() override {
    const Index packs = Index(std::min(0x1p31, available_bytes() / 8)) / 16;
    const Array from = allocate(Dtype::f64, Shape::vector(2 * packs));
    const Array to = allocate(Dtype::f64, Shape::vector(2 * packs));
    poison(from);
    return {{"cudaMemcpyAsync", 2 * from.bytes(), [=] { queue_copy(from, to); }}, gpu_copy_kernel_probe(from, to)};
  }

  Probe arithmetic_probe(Dtype dtype) override { return gpu_arithmetic_probe(dtype, properties_.multiProcessorCount); }

 private:
  cudaDeviceProp properties_{};
  Event start_ = make_event();
  Event stop_ = make_event();
};

Call bind_copy(const Problem&, const Operands& operands) {
  return [operands] { queue_copy(operands.inputs[0], operands.output); };
}

}  // namespace

cudaStream_t timed_stream() {
  static cudaStream_t stream = [] {
    cudaStream_t created = nullptr;
    check_cuda(cudaStreamCreateWithFlags(&created, cudaStreamNonBlocking), "creating a CUDA stream");
    return created;
  }();
  return stream;
}

Array allocate_on_gpu(Dtype dtype, const Shape& shape) {
  Array array{dtype, shape, {}};
  void* memory = nullptr;
  check_cuda(cudaMalloc(&memory, std::max<std::size_t>(std::size_t(array.bytes()), 1)),
             ("allocating " + describe_bytes(array.bytes()) + " on the GPU").c_str());
  array.memory = {memory, cudaFree};
  return array;
}

void queue_copy(const Array& from, const Array& to) {
  check_cuda(
      cudaMemcpyAsync(to.memory.get(), from.memory.get(), std::size_t(from.bytes()), cudaMemcpyDefault, timed_stream()),
      "cudaMemcpy");
}

Peer device_copy() { return {"device-copy", Side::gpu, bind_copy}; }

std::unique_ptr<Processor> open_gpu() {
  // Kokkos would abort, and cannot start without its GPU.
  int count = 0;
  if (const cudaError_t status = cudaGetDeviceCount(&count); status != cudaSuccess || count == 0) {
    throw std::runtime_error(std::string("this is a CUDA build, but there is no usable GPU (") +
                             cudaGetErrorString(status == cudaSuccess ? cudaErrorNoDevice : status) +
                             "); on this machine use a build with a CPU-only Kokkos");
  }
  return std::make_unique<Gpu>();
}

}  // namespace gridstride::program
