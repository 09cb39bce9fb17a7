#include "cli/files.hpp"

#include <algorithm>
#include <cstdio>

#include "cli/parse.hpp"
#include "io/matrix_file.hpp"

namespace gridstride::program {
namespace {

io::Dtype file_dtype(Dtype dtype) { return dtype == Dtype::f32 ? io::Dtype::f32 : io::Dtype::f64; }

void report(std::string_view note) { std::fprintf(stderr, "gridstride: %.*s\n", int(note.size()), note.data()); }

}  // namespace

Problem load_problem(const ProblemArguments& arguments) {
  const Operation& operation = find_operation(arguments.operation);
  Problem problem{&operation, complete_options(operation, arguments.options), Dtype::f32, {}, arguments.files};
  if (const std::size_t count = operation.inputs.size(); arguments.files.size() != count) {
    throw UsageError(operation.name + " takes " + std::to_string(count) + (count == 1 ? " file (" : " files (") +
                     comma_separated(operation.inputs) + "), not " + std::to_string(arguments.files.size()));
  }
  if (std::ranges::count(arguments.files, "-") > 1) throw UsageError("only one file can be standard input");

  io::ReadOptions options{.columns = arguments.columns, .note = report};
  if (!arguments.dtype.empty()) options.dtype = file_dtype(parse_dtype(arguments.dtype));
  std::vector<io::Array> arrays;
  for (const std::string& file : arguments.files) {
    arrays.push_back(io::read_array(file, options));
    if (arrays.back().dtype() == io::Dtype::f64) problem.dtype = Dtype::f64;  // mixed types take the wider
  }
  for (io::Array& array : arrays) {
    problem.inputs.push_back(
        share_values(std::make_shared<io::Array>(io::converted(std::move(array), file_dtype(problem.dtype)))));
  }
  operation.result_shape(problem);
  return problem;
}

std::shared_ptr<io::Array> allocate_file_array(Dtype dtype, const Shape& shape) {
  const Shape stored = shape.rank == 1 ? shape.transposed() : shape;
  auto array = std::make_shared<io::Array>(io::Array{
      stored.rows, stored.columns, shape.rank, shape.layout == Layout::column, io::empty_values(file_dtype(dtype))});
  std::visit([&](auto& values) { values.resize(std::size_t(shape.size())); }, array->values);
  return array;
}

Array share_values(const std::shared_ptr<io::Array>& array) {
  const Layout layout = array->column_major ? Layout::column : Layout::row;
  const Shape shape = array->rank == 0   ? Shape::scalar()
                      : array->rank == 1 ? Shape::vector(array->rows)
                                         : Shape::matrix(array->rows, array->columns, layout);
  void* values = std::visit([](auto& buffer) -> void* { return buffer.data(); }, array->values);
  return {array->dtype() == io::Dtype::f32 ? Dtype::f32 : Dtype::f64, shape, {array, values}};
}

}  // namespace gridstride::program
