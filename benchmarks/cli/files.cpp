#include "cli/files.hpp"

#include <algorithm>
#include <cstdio>

#include "cli/parse.hpp"
#include "io/input_file.hpp"
#include "io/matrix_file.hpp"

namespace gridstride::program {
namespace {

io::Dtype file_dtype(Dtype dtype) {
  return dtype == Dtype::f32 ? io::Dtype::f32 : dtype == Dtype::f64 ? io::Dtype::f64 : io::Dtype::i64;
}

void require_file_count(const Operation& operation, std::size_t given) {
  const std::size_t most = operation.inputs.size();
  const std::size_t fewest = most - operation.optional_inputs;
  if (given >= fewest && given <= most) return;
  const std::string count = (fewest < most ? std::to_string(fewest) + " or " : "") + std::to_string(most);
  throw UsageError(operation.name + " takes " + count + (most == 1 ? " file (" : " files (") +
                   comma_separated(operation.inputs) + "), not " + std::to_string(given));
}

// Columns are paired by position, which cannot be meant where the headers have the same names in another order.
void require_same_order(const Problem& problem, const std::vector<std::vector<io::Header>>& headers) {
  if (problem.operation->name == "gemm" || headers.size() < 2) return;
  for (const io::Header& first : headers[0]) {
    for (const io::Header& second : headers[1]) {
      const auto position = io::find_misplaced(first, second);
      if (!position) continue;
      throw UsageError(problem.files[0] + " and " + problem.files[1] +
                       " have the same columns in different orders: column " +
                       std::to_string(first.columns[*position] + 1) + " is " + io::excerpt(first.name_read(*position)) +
                       " in one and " + io::excerpt(second.name_read(*position)) +
                       " in the other; name them all with --columns to match them by name");
    }
  }
}

void print_note(std::string_view note) { std::fprintf(stderr, "gridstride: %.*s\n", int(note.size()), note.data()); }

}  // namespace

std::vector<std::string> input_files(const ProblemArguments& arguments) {
  std::vector<std::string> files = arguments.files;
  if (arguments.options.contains("weights")) files.push_back(arguments.options.at("weights"));
  if (!arguments.plans_file.empty()) files.push_back(arguments.plans_file);
  return files;
}

Problem load_problem(const ProblemArguments& arguments) {
  const Operation& operation = find_operation(arguments.operation);
  Problem problem{&operation, complete_options(operation, arguments.options), Dtype::f32, {}, arguments.files};
  require_file_count(operation, arguments.files.size());
  for (const Option& option : operation.options) {
    if (option.shapes_generated_data && arguments.options.contains(option.name)) {
      throw UsageError("--" + option.name + " is for generated data, and does not go with files");
    }
  }
  if (problem.has("weights")) problem.files.push_back(problem.options.at("weights"));
  if (std::ranges::count(problem.files, "-") > 1) throw UsageError("only one file can be standard input");

  std::vector<io::Array> arrays;
  std::vector<std::vector<io::Header>> headers(problem.files.size());
  for (std::size_t i = 0; i < problem.files.size(); ++i) {
    const bool is_weights = i == arguments.files.size();
    io::ReadOptions options{.note = print_note, .header = [&](const io::Header& line) { headers[i].push_back(line); }};
    if (!is_weights && operation.inputs[i] == operation.integer_input) {
      options.dtype = io::Dtype::i64;
    } else {
      if (!is_weights) options.columns = arguments.columns;
      if (!arguments.dtype.empty()) options.dtype = file_dtype(parse_dtype(arguments.dtype));
    }
    arrays.push_back(io::read_array(problem.files[i], options));
    if (arrays.back().dtype() == io::Dtype::f64) problem.dtype = Dtype::f64;  // mixed types take the wider
  }
  const bool paired_by_position = arguments.columns == std::vector<std::string>{"1-"};
  if (!paired_by_position) require_same_order(problem, headers);
  for (io::Array& array : arrays) {
    if (array.dtype() != io::Dtype::i64) array = io::converted(std::move(array), file_dtype(problem.dtype));
    problem.inputs.push_back(share_values(std::make_shared<io::Array>(std::move(array))));
  }
  operation.prepare(problem);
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
  return {std::array{Dtype::f32, Dtype::f64, Dtype::i64}[std::size_t(array->dtype())], shape, {array, values}};
}

}  // namespace gridstride::program
