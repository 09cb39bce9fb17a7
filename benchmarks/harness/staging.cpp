#include "harness/staging.hpp"

#include <utility>

namespace gridstride::program {
namespace {

Array unallocated_result(const Problem& problem) {
  return {problem.operation->result_dtype(problem), problem.operation->result_shape(problem), {}};
}

double index_bytes(const Problem& problem) {
  return Array{Dtype::i64, problem.operation->result_shape(problem), {}}.bytes();
}

double neighbour_bytes(const Problem& problem) {
  return problem.operation->gives_neighbours ? index_bytes(problem) : 0;
}

double wall_ms(const Machine& machine, const Call& call) {
  return machine.processor(Side::cpu).time_ms(call, 1, false);
}

}  // namespace

void require_room(const Machine& machine, Side side, const Problem& problem, bool has_second_output) {
  const Array result = unallocated_result(problem);
  const std::string what =
      problem.operation->name + ": the result (" + describe(result.shape) + ", " + name_of(result.dtype) + ")";
  const Processor& cpu = machine.processor(Side::cpu);
  const double second = has_second_output ? index_bytes(problem) : 0;
  require_memory(cpu, result.bytes() + neighbour_bytes(problem) + second, what);
  if (problem.is_generated()) require_memory(cpu, fewest_bytes(problem), what + " and the inputs");
  if (side == Side::gpu)
    require_memory(machine.processor(side), fewest_bytes(problem) + second, what + " and the inputs");
}

double fewest_bytes(const Problem& problem) {
  double bytes = unallocated_result(problem).bytes() + neighbour_bytes(problem);
  for (const Array& input : problem.inputs) bytes += input.bytes();
  return bytes;
}

Array scatter(const Machine& machine, Side side, const Array& dense, const Shape& shape, Index offset) {
  const bool by_rows = shape.layout == Layout::row;
  const Index lines = by_rows ? shape.rows : shape.columns;
  const Index length = by_rows ? shape.columns : shape.rows;
  const Index pitch = by_rows ? shape.row_stride() : shape.column_stride();
  Processor& cpu = machine.processor(Side::cpu);
  Array whole = cpu.allocate(dense.dtype, Shape::vector(offset + lines * pitch));
  cpu.poison(whole);
  with_type(dense.dtype, [&]<class T>(T) {
#pragma omp parallel for collapse(2)
    for (Index line = 0; line < lines; ++line) {
      for (Index at = 0; at < length; ++at)
        whole.data<T>()[offset + line * pitch + at * shape.spacing] = dense.data<T>()[line * length + at];
    }
  });
  if (side == Side::gpu) {
    const Array on_cpu = std::exchange(whole, machine.processor(side).allocate(whole.dtype, whole.shape));
    machine.processor(side).copy(on_cpu, whole);
  }
  return {dense.dtype, shape, {whole.memory, whole.data<char>() + offset * Index(size_of(dense.dtype))}};
}

Staged::Staged(const Machine& machine, Side side, const Problem& problem, Array destination, Array second_destination)
    : machine_(machine),
      side_(side),
      operands_{problem.inputs, unallocated_result(problem)},
      destination_(std::move(destination)),
      second_destination_(std::move(second_destination)) {
  Processor& processor = machine.processor(side);
  const auto allocate = [&](Array& array) {
    allocation_ms_ += wall_ms(machine, [&] { array = processor.allocate(array.dtype, array.shape); });
  };
  if (side == Side::cpu && destination_.memory) {
    operands_.output = destination_;
  } else {
    allocate(operands_.output);
  }
  if (problem.operation->gives_neighbours && !second_destination_.memory) {
    second_destination_ = machine.processor(Side::cpu).allocate(Dtype::i64, operands_.output.shape);
  }
  operands_.second_output = second_destination_;
  if (side == Side::cpu) return;
  if (second_destination_.memory) allocate(operands_.second_output);
  for (std::size_t i = 0; i < problem.inputs.size(); ++i) {
    allocate(operands_.inputs[i]);
    upload_ms_ += wall_ms(machine, [&] { processor.copy(problem.inputs[i], operands_.inputs[i]); });
  }
}

Array Staged::fetch_output() {
  const Array& output = operands_.output;
  if (side_ == Side::cpu) return output;
  if (!destination_.memory) destination_ = machine_.processor(Side::cpu).allocate(output.dtype, output.shape);
  download_ms_ = wall_ms(machine_, [&] {
    machine_.processor(side_).copy(output, destination_);
    if (second_destination_.memory) machine_.processor(side_).copy(operands_.second_output, second_destination_);
  });
  return destination_;
}

}  // namespace gridstride::program
