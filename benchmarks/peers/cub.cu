#include <cub/device/device_reduce.cuh>
#include <cub/device/device_segmented_reduce.cuh>
#include <cub/device/device_transform.cuh>

#include "cuda/runtime.hpp"
#include "peers/blas_arguments.hpp"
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

template <class T, class Offset>
cudaError_t sum_segments(const std::string& /*op*/, void* scratch, std::size_t& bytes, const Operands& x) {
  const Offset* offsets = x.inputs[1].data<Offset>();
  return cub::DeviceSegmentedReduce::Sum(scratch, bytes, x.inputs[0].data<const T>(), x.output.data<T>(),
                                         x.output.shape.size(), offsets, offsets + 1, timed_stream());
}

template <class T>
void add(int length, const Operands& x) {
  const auto inputs = cuda::std::make_tuple(x.inputs[0].data<const T>(), x.inputs[1].data<const T>());
  check_cuda(cub::DeviceTransform::Transform(inputs, x.output.data<T>(), length, cuda::std::plus<T>{}, timed_stream()),
             "CUB's transform");
}

Call bind_with_scratch(decltype(&reduce<float>) routine, const std::string& op, const Operands& operands) {
  std::size_t bytes = 0;
  check_cuda(routine(op, nullptr, bytes, operands), "sizing CUB's reduction");
  const Array scratch = allocate_on_gpu(Dtype::f64, Shape::vector(Index(bytes / sizeof(double) + 1)));
  return [=]() mutable { check_cuda(routine(op, scratch.memory.get(), bytes, operands), "CUB's reduction"); };
}

Call bind_reduce(const Problem& problem, const Operands& operands) {
  const std::string op = problem.options.at("op");
  if (operands.output.shape.rank != 0 || op == "mean") return {};
  return bind_with_scratch(problem.dtype == Dtype::f32 ? reduce<float> : reduce<double>, op, operands);
}

template <class T>
Call bind_segments_of(const Operands& operands) {
  const bool narrow = operands.inputs[1].dtype == Dtype::i32;
  return bind_with_scratch(narrow ? sum_segments<T, std::int32_t> : sum_segments<T, Index>, "sum", operands);
}

Call bind_segments(const Problem& problem, const Operands& operands) {
  if (operands.output.shape.rank != 1 || problem.options.at("op") != "sum") return {};
  return problem.dtype == Dtype::f32 ? bind_segments_of<float>(operands) : bind_segments_of<double>(operands);
}

}  // namespace

Peer cub_add() { return {"cub", Side::gpu, bind_vectors<add<float>, add<double>>}; }
Peer cub_reduce() { return {"cub", Side::gpu, bind_reduce}; }
Peer cub_segments() { return {"cub", Side::gpu, bind_segments}; }

}  // namespace gridstride::program
