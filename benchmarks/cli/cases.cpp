#include "cli/cases.hpp"

#include <algorithm>

#include "cli/files.hpp"
#include "cli/parse.hpp"
#include "cli/suites.hpp"
#include "tuning/survey.hpp"

namespace gridstride::program {
namespace {

// Past this, one thread takes so long that it runs only when named.
constexpr double most_flops_for_one_thread = 2e10;

bool contains(const std::vector<std::string>& names, const std::string& name) {
  return std::ranges::find(names, name) != names.end();
}

void refuse_option(bool given, const std::string& option, const std::string& reason) {
  if (given) throw UsageError(option + " " + reason);
}

// Such as reduce/f32/1000x37/axis=0: options show where they are not the default.
std::string case_name(const Problem& problem, const std::string& data) {
  std::string name = problem.operation->name + "/" + name_of(problem.dtype) + "/" + data;
  for (const Option& option : problem.operation->options) {
    const std::string& value = problem.options.at(option.name);
    if (value == option.choices.front()) continue;
    name += "/" + option.name + (option.kind == Option::Kind::flag ? "" : "=" + value);
  }
  return name;
}

Case file_case(const CompareArguments& arguments) {
  const Problem problem = load_problem(arguments);
  std::string files;
  for (const std::string& file : problem.files) files += (files.empty() ? "" : ",") + file;
  return {case_name(problem, files), problem, select_backends(problem, {}, arguments)};
}

Case generated_case(const Recipe& recipe, const CompareArguments& arguments) {
  const Operation& operation = find_operation(recipe.operation);
  Options options = arguments.options;
  options.insert(recipe.options.begin(), recipe.options.end());
  const Dtype dtype = arguments.dtype.empty() ? recipe.dtype : parse_dtype(arguments.dtype);
  const std::vector<Layout> layouts = parse_layouts(arguments.layout.empty() ? "row" : arguments.layout);

  Problem problem{&operation, complete_options(operation, options), dtype, {}, {}};
  for (Shape shape : operation.input_shapes(parse_extents(recipe.shape), layouts.front())) {
    if (shape.rank == 2 && !problem.inputs.empty()) shape.layout = layouts.back();
    problem.inputs.push_back({dtype, shape, {}});
  }
  refuse_option(layouts.size() > problem.inputs.size(), "--layout",
                "names more matrices than " + operation.name + " has");
  operation.prepare(problem);
  const auto by_column = [](const Array& input) { return input.shape.layout == Layout::column; };
  const std::string layout = std::ranges::any_of(problem.inputs, by_column) ? "/" + arguments.layout : "";
  const std::string name = recipe.name.empty() ? case_name(problem, recipe.shape + layout) : recipe.name;
  return {name, problem, select_backends(problem, recipe.backends, arguments)};
}

std::vector<Recipe> suite_recipes(const CompareArguments& arguments) {
  if (arguments.suite == "reference") {
    refuse_option(
        !arguments.size.empty() || !arguments.dtype.empty() || !arguments.layout.empty() || !arguments.options.empty(),
        "--suite reference", "is fixed: only an operation, --filter, --backend and --plan apply to it");
    return reference_suite();
  }
  refuse_option(!arguments.suite.empty() && arguments.suite != "standard", "--suite",
                "cannot be '" + arguments.suite + "'; the choices are standard, reference, survey");
  return standard_suite(arguments.size.empty() ? standard_size : parse_count(arguments.size, "--size", most_elements));
}

std::vector<Case> candidate_cases(const CompareArguments& arguments) {
  const bool has_files = !arguments.files.empty();
  const bool has_shapes = !arguments.shapes.empty();
  refuse_option(has_files && (has_shapes || !arguments.layout.empty()), "--shape and --layout", "do not go with files");
  refuse_option((has_files || has_shapes) && !(arguments.suite.empty() && arguments.size.empty()), "--suite and --size",
                "do not go with files or --shape");
  refuse_option(!has_files && !arguments.columns.empty(), "--columns", "needs files");
  if (arguments.suite == "survey") return survey_cases(arguments);
  refuse_option(!arguments.random.empty() || !arguments.seed.empty(), "--random and --seed",
                "go only with --suite survey");
  if (has_files) return {file_case(arguments)};

  if (arguments.operation.empty()) {
    refuse_option(has_shapes, "--shape", "needs an operation, as in: compare gemm --shape 2048");
    if (!arguments.options.empty()) throw UsageError(dashed(arguments.options.begin()->first) + " needs an operation");
  } else {
    find_operation(arguments.operation);
  }
  std::vector<Recipe> recipes = has_shapes ? std::vector<Recipe>{} : suite_recipes(arguments);
  for (const std::string& shape : arguments.shapes) recipes.push_back({arguments.operation, Dtype::f32, shape});

  std::vector<Case> cases;
  for (const Recipe& recipe : recipes) {
    if (!arguments.operation.empty() && recipe.operation != arguments.operation) continue;
    Case item = generated_case(recipe, arguments);
    // --dtype can make two cases the same.
    if (std::ranges::count(cases, item.name, &Case::name) == 0) cases.push_back(std::move(item));
  }
  refuse_option(cases.empty(), "this suite", "has no case of " + arguments.operation + "; use --shape or files");
  return cases;
}

}  // namespace

std::vector<Backend> select_backends(const Problem& problem, const std::vector<std::string>& suitable,
                                     const CompareArguments& arguments) {
  std::vector<Backend> backends;
  for (const Backend& backend : all_backends()) {
    if (backend.variant == Variant::vendor && !problem.operation->has_vendor_variant(problem)) continue;
    if (!suitable.empty() && !contains(suitable, backend.name)) continue;
    const bool by_default =
        backend.one_thread ? arguments.plans.empty() && problem.operation->flops(problem) <= most_flops_for_one_thread
                           : backend.variant != Variant::automatic;
    if (arguments.backends.empty() ? by_default : contains(arguments.backends, backend.name))
      backends.push_back(backend);
  }
  return backends;
}

std::vector<Case> select_cases(const CompareArguments& arguments) {
  for (const std::string& name : arguments.backends) find_backend(name);
  std::vector<Case> cases = candidate_cases(arguments);
  std::vector<std::string> names(cases.size());
  std::ranges::transform(cases, names.begin(), &Case::name);

  std::erase_if(cases, [&](const Case& item) {
    const auto matches = [&](const std::string& filter) { return item.name.find(filter) != std::string::npos; };
    return !arguments.filters.empty() && std::ranges::none_of(arguments.filters, matches);
  });
  refuse_option(cases.empty(), "--filter", "matches no case; the cases are " + comma_separated(names));
  std::erase_if(cases, [](const Case& item) { return item.backends.empty(); });
  if (cases.empty()) throw UsageError("none of the cases chosen runs on the backends chosen, or in this build");
  return cases;
}

}  // namespace gridstride::program
