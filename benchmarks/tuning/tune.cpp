#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <iostream>
#include <limits>

#include <gridstride/base/error.hpp>

#include "cli/cases.hpp"
#include "cli/environment.hpp"
#include "cli/parse.hpp"
#include "cli/report.hpp"
#include "harness/staging.hpp"
#include "io/matrix_file.hpp"
#include "tuning/commands.hpp"
#include "tuning/plans.hpp"
#include "tuning/results.hpp"
#include "tuning/shapes.hpp"
#include "tuning/verifier.hpp"

namespace gridstride::program {
namespace {

constexpr Variety random_variety{.most_bytes = 1e8, .most_flops = 1e10};

std::vector<Backend> choose_backends(const TuneArguments& arguments) {
  std::vector<Backend> backends;
  for (const std::string& name : arguments.backends) {
    backends.push_back(find_backend(name));
    if (backends.back().variant == Variant::vendor) throw UsageError(name + " has no plans to tune");
  }
  if (backends.empty()) backends.push_back(find_backend(cuda_build ? "cuda-default" : "openmp"));
  return backends;
}

std::vector<Case> choose_cases(const TuneArguments& arguments) {
  if (arguments.random.empty()) {
    if (!arguments.seed.empty()) throw UsageError("--seed goes only with --random");
    return select_cases(arguments);
  }
  if (!arguments.files.empty() || !arguments.shapes.empty() || !arguments.suite.empty() || !arguments.size.empty() ||
      !arguments.filters.empty()) {
    throw UsageError("--random does not go with files, --shape, --suite, --size or --filter");
  }
  return random_cases(arguments, random_variety);
}

// A line for each search on standard error; a terminal also shows how far the search has come.
TuneOptions announce(const std::string& title, TuneOptions options) {
  if (isatty(STDERR_FILENO) == 0) {
    std::cerr << title << '\n';
    return options;
  }
  options.progress = [title](const TuneProgress& progress) {
    std::cerr << fmt::format("\r{}: plan {} of {}, best {} ms\033[K", title, progress.done, progress.known,
                             figure(progress.best_ms));
  };
  return options;
}

void end_announcement() {
  if (isatty(STDERR_FILENO) != 0) std::cerr << "\r\033[K";
}

TunedCase tune_case(const Machine& machine, const Case& item, const Check& check, const Backend& backend,
                    TuneOptions options) {
  Processor& processor = machine.processor(backend.side);
  Staged staged(machine, backend.side, item.problem);
  LibraryCall bound;
  std::optional<Plan> bound_plan;
  const auto time_calls = [&](const Plan& plan, int calls) {
    const Backend variant{backend.name, backend.side, plan.variant, backend.one_thread};
    if (bound_plan != plan) bound = machine.library().bind(item.problem, staged.operands(), variant, plan);
    bound_plan = plan;
    return processor.time_ms(bound.call, calls, false);
  };
  const Verifier verifier = verifier_for(processor, staged, check);
  options.baseline.variant = backend.variant;
  try {
    return {item.name, backend.name,
            search_call_plans(
                time_calls, [&] { return bound.last_call(); }, verifier, options)};
  } catch (const Error& error) {
    return {item.name, backend.name, {}, error.what()};
  }
}

void save(const TunedCase& result, const std::string& path) {
  if (!result.tuning || path.empty()) return;
  if (!result.tuning->has_key()) {
    std::cerr << result.name << " takes no tuned plans, so none is saved; pass one with --plan\n";
    return;
  }
  TunedPlans plans;
  plans.set(result.tuning->entry());
  plans.merge_into(path);
}

// Before any time is spent.
void require_usable(const std::string& path) {
  if (path.empty()) return;
  std::error_code ignored;
  const bool exists = std::filesystem::exists(path, ignored);
  if (path == "-" || (exists && !std::filesystem::is_regular_file(path, ignored))) {
    throw UsageError("--plans must name a file, not " + path);
  }
  io::check_writable(path);
  if (exists) read_plans(path);
}

}  // namespace

bool tune(const TuneArguments& arguments, OpenLibrary open_library, char** argv) {
  restart_if_unfit_for_timing(argv);
  const bool survey = !arguments.random.empty();
  const std::string path = arguments.plans_file.empty() && !survey ? default_plans_file : arguments.plans_file;
  require_usable(path);
  if (!arguments.json.empty()) io::check_writable(arguments.json);
  if (!path.empty() && !arguments.json.empty() &&
      std::filesystem::weakly_canonical(std::filesystem::absolute(path)) ==
          std::filesystem::weakly_canonical(std::filesystem::absolute(arguments.json))) {
    throw UsageError("--json would overwrite the plans in " + path);
  }
  const std::vector<Backend> backends = choose_backends(arguments);
  const std::vector<Case> cases = choose_cases(arguments);

  const Machine machine(open_library);
  for (const Case& item : cases) {
    for (const Backend& backend : backends) require_room(machine, backend.side, item.problem);
  }
  const MachineFacts facts = describe_machine(machine);
  const bool show_table = arguments.json != "-";
  if (show_table) io::write_file("-", machine_heading(facts));

  const TuneOptions effort = survey ? TuneOptions{.rounds = 7, .sample_ms = 0.15, .verify_all = false} : TuneOptions{};
  std::vector<TunedCase> results;
  for (Case item : cases) {
    if (item.problem.is_generated()) generate_inputs(item.problem, machine.processor(Side::cpu));
    const Check check = item.problem.operation->reference(item.problem);
    for (const Backend& backend : backends) {
      const std::string title =
          fmt::format("[{}/{}] {} on {}", results.size() + 1, cases.size() * backends.size(), item.name, backend.name);
      results.push_back(tune_case(machine, item, check, backend, announce(title, effort)));
      end_announcement();
      save(results.back(), path);
      if (show_table && !survey) io::write_file("-", tuning_section(results.back()));
    }
  }

  const auto loss = [](const TunedCase& result) {
    return result.tuning ? result.ratio() : std::numeric_limits<double>::infinity();
  };
  std::ranges::stable_sort(results, std::greater{}, loss);
  if (show_table && survey) io::write_file("-", verdict_table(results));
  if (!arguments.json.empty()) io::write_file(arguments.json, tuning_json(facts, results));
  if (!path.empty() && std::filesystem::exists(path)) std::cerr << "The plans are in " << path << '\n';
  return Verdict(results).faults == 0;
}

}  // namespace gridstride::program
