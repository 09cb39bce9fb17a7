#include <cub/device/device_reduce.cuh>

#include "cuda/runtime.hpp"
#include "peers/peers.hpp"

namespace gridstride::program {
namespace {

// With no scratch, CUB only sets `bytes`.
template <class T>
cudaError_t reduce(const std::string& op, void* scratch, std::size_t& bytes, const Operands& x) {
  const T* in = x.inputs[0].data<T>();
  T* out = x.output.data<T>();
  const Index size = x.inputs[0].shape.size();
  if (op == "min") return cub::DeviceReduce::Min(scratch, bytes, in, out, size, timed_stream());
  if (op == "max") return cub::DeviceReduce::Max(scratch, bytes, in, out, size, timed_stream());
  return cub::DeviceReduce::Sum(scratch, bytes, in, out, size, timed_stream());
}

Call bind_reduce(const Problem& problem, const Operands& operands) {
  const std::string op = problem.options.at("op");
  if (operands.output.shape.rank != 0 || op == "mean") return {};
  const auto routine = problem.dtype == Dtype::f32 ? reduce<float> : reduce<double>;
  std::size_t bytes = 0;
  check_cuda(routine(op, nullptr, bytes, operands), "sizing CUB's reduction");
  const Array scratch = allocate_on_gpu(Dtype::f64, Shape::vector(Index(bytes / sizeof(double) + 1)));
  return [=]() mutable { check_cuda(routine(op, scratch.memory.get(), bytes, operands), "CUB's reduction"); };
}

}  // namespace

Peer cub_reduce() { return {"cub", Side::gpu, bind_reduce}; }

}  // namespace gridstride::program
