#include "harness/operation.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "harness/random.hpp"

namespace gridstride::program {

namespace {

double parse_number(const std::string& text, const std::string& option) {
  double value = NAN;
  const char* end = text.data() + text.size();
  if (std::from_chars(text.data(), end, value).ptr == end && !std::isnan(value)) return value;
  throw UsageError(dashed(option) + " must be a number, not '" + text + "'");
}

}  // namespace

double Problem::number(const std::string& option) const { return parse_number(options.at(option), option); }

void Problem::allow_only_if(bool allowed, const std::string& option, const std::string& partner) const {
  if (allowed || !has(option)) return;
  if (options.at(option) == std::ranges::find(operation->options, option, &Option::name)->choices.front()) return;
  throw UsageError("--" + option + " goes only with " + partner);
}

void Problem::refuse(const std::string& rule) const {
  std::string message = operation->name + ": " + rule + ", but ";
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    message += i > 0 ? " and " : "";
    message += has("weights") && i + 1 == inputs.size() ? "--weights" : operation->inputs[i];
    if (!is_generated()) message += " (" + files[i] + ")";
    message += " is " + describe(shape(i));
  }
  throw UsageError(message);
}

void generate_inputs(Problem& problem, Processor& cpu) {
  std::uint64_t seed = 0;
  for (Array& input : problem.inputs) {
    if (!is_real(input.dtype)) continue;
    input = cpu.allocate(input.dtype, input.shape);
    fill_normal(input, ++seed);
  }
  if (problem.has("weights")) drop_signs(problem.inputs.back());
  problem.operation->generate(problem, cpu);
}

void prepare_weights(Problem& problem, Index count, const std::string& place) {
  if (!problem.has("weights")) return;
  if (problem.is_generated()) {
    if (problem.options.at("weights") != "random") throw UsageError("--weights must be 'random' for generated data");
    problem.inputs.push_back({problem.dtype, Shape::vector(count), {}});
  }
  const Shape& shape = problem.inputs.back().shape;
  if (!shape.is_line() || shape.size() != count) problem.refuse("there must be one weight for each " + place);
}

std::vector<Shape> equal_shapes(int count, const Extents& extents, Layout layout) {
  if (extents.size() > 2) throw UsageError("--shape must be N or ROWSxCOLUMNS for this operation");
  const Shape shape = extents.size() == 1 ? Shape::vector(extents[0]) : Shape::matrix(extents[0], extents[1], layout);
  std::vector<Shape> shapes(std::size_t(count), shape);
  return shapes;
}

void require_equal_shapes(const Problem& problem) {
  const Shape& a = problem.shape(0);
  const Shape& b = problem.shape(1);
  if (!a.same_extents(b) && !(a.is_line() && a.same_extents(b.transposed()))) {
    problem.refuse("the inputs must have the same shape");
  }
}

const Operation& find_operation(const std::string& name) {
  std::vector<std::string> names;
  for (const Operation& operation : all_operations()) {
    if (operation.name == name) return operation;
    names.push_back(operation.name);
  }
  throw UsageError("there is no operation '" + name + "'; the operations are " + comma_separated(names));
}

Options complete_options(const Operation& operation, const Options& given) {
  Options options;
  for (const Option& option : operation.options) {
    const std::string& value = given.contains(option.name) ? given.at(option.name) : option.choices.front();
    if (given.contains(option.name) && value.empty()) throw UsageError(dashed(option.name) + " cannot be empty");
    if (option.kind == Option::Kind::number && !value.empty()) parse_number(value, option.name);
    if (option.kind == Option::Kind::choice && std::ranges::find(option.choices, value) == option.choices.end()) {
      throw UsageError("--" + option.name + " cannot be '" + value + "' for " + operation.name + "; the choices are " +
                       comma_separated(option.choices));
    }
    options[option.name] = value;
  }
  for (const auto& [name, value] : given) {
    if (!options.contains(name)) throw UsageError(operation.name + " does not take " + dashed(name));
  }
  return options;
}

}  // namespace gridstride::program
