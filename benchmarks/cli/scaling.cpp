#include "cli/scaling.hpp"

#include <algorithm>
#include <set>

#include "cli/parse.hpp"
#include "tuning/shapes.hpp"

namespace gridstride::program {
namespace {

// Enough to outgrow the caches, and little enough for a sweep to take seconds.
constexpr double most_bytes = 1e8;

// The shorter side of the case's first matrix stays as it is, and the longer one grows.
std::string pattern_like(const Problem& problem, const CompareArguments& arguments) {
  std::string usual = default_pattern(arguments);
  const Shape& shape = problem.shape(0);
  const std::string rows = std::to_string(std::max<Index>(shape.rows, 1));
  const std::string columns = shape.rank == 2 ? std::to_string(std::max<Index>(shape.columns, 1)) : "1";
  const bool is_wide = shape.rank == 2 && shape.columns > std::max<Index>(shape.rows, 4096);
  if (usual == "NxNx64") return "NxNx" + columns;
  const bool keeps_width = usual == "Nx64" || (!problem.operation->integer_input.empty() && !shape.is_line());
  if (!keeps_width) return usual;
  return is_wide ? rows + "xN" : "Nx" + columns;
}

SweepArguments arguments_like(const Problem& problem, const CompareArguments& given) {
  SweepArguments arguments;
  arguments.knob = "size";
  arguments.operation = problem.operation->name;
  arguments.dtype = name_of(problem.dtype);
  for (const Option& option : problem.operation->options) {
    const std::string& value = problem.options.at(option.name);
    if (value != option.choices.front()) arguments.options[option.name] = option.name == "weights" ? "random" : value;
  }
  arguments.shapes = {pattern_like(problem, arguments)};
  if (arguments.shapes.front() != "N" && problem.shape(0).layout == Layout::column) arguments.layout = "column";

  arguments.backends = given.backends;
  if (!problem.operation->has_vendor_variant(problem)) std::erase(arguments.backends, "cuda-cublas");
  if (arguments.backends.empty()) {
    arguments.backends = {cuda_build ? "openmp" : "one-thread", cuda_build ? "cuda-native" : "openmp"};
  }
  return arguments;
}

}  // namespace

std::vector<Sweep> choose_size_sweeps(const CompareArguments& arguments, const std::vector<Case>& cases) {
  const std::vector<std::string>& sizes = arguments.sizes;
  if (sizes.empty() ? arguments.html.empty() : sizes == std::vector<std::string>{"none"}) return {};
  const bool automatic = sizes.empty() || sizes == std::vector<std::string>{"auto"};
  if (!automatic) {
    for (const std::string& size : sizes)
      parse_count(size, "each of --sizes, unless it is auto or none,", most_elements);
  }

  std::vector<Sweep> sweeps;
  std::set<const Operation*> swept;
  for (const Case& item : cases) {
    if (!swept.insert(item.problem.operation).second) continue;
    SweepArguments like = arguments_like(item.problem, arguments);
    if (automatic) {
      for (const Index size : rising_sizes(like, like.shapes.front(), most_bytes)) {
        like.values.push_back(std::to_string(size));
      }
      if (like.values.size() < 2) continue;
    } else {
      like.values = sizes;
    }
    sweeps.emplace_back(like);
  }
  return sweeps;
}

}  // namespace gridstride::program
