#include "harness/operation.hpp"

#include <algorithm>

namespace gridstride::program {

void Problem::refuse(const std::string& rule) const {
  std::string message = operation->name + ": " + rule + ", but ";
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    message += (i > 0 ? " and " : "") + operation->inputs[i];
    if (!is_generated()) message += " (" + files[i] + ")";
    message += " is " + describe(shape(i));
  }
  throw UsageError(message);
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
    if (std::ranges::find(option.choices, value) == option.choices.end()) {
      throw UsageError("--" + option.name + " cannot be '" + value + "' for " + operation.name + "; the choices are " +
                       comma_separated(option.choices));
    }
    options[option.name] = value;
  }
  for (const auto& [name, value] : given) {
    if (!options.contains(name)) throw UsageError(operation.name + " does not take --" + name);
  }
  return options;
}

}  // namespace gridstride::program
