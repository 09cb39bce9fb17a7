#include <omp.h>

#include <algorithm>

#include "cli/cases.hpp"
#include "cli/commands.hpp"
#include "cli/environment.hpp"
#include "cli/parse.hpp"
#include "cli/report.hpp"
#include "io/matrix_file.hpp"
#include "peers/openblas.hpp"
#include "tuning/plans.hpp"
#include "tuning/survey.hpp"

namespace gridstride::program {
namespace {

bool is_fault(const Row& row) { return row.status == Status::wrong || row.status == Status::failed; }

}  // namespace

MachineFacts describe_machine(const Machine& machine) {
  MachineFacts facts;
  facts.cpu = machine.processor(Side::cpu).name();
  facts.threads = omp_get_max_threads();
  facts.threads_are_bound = omp_get_proc_bind() != omp_proc_bind_false;
  if (cuda_build) facts.gpu = machine.processor(Side::gpu).name();
  facts.kokkos = machine.library().kokkos_version();
  add_openblas_facts(facts);
  return facts;
}

bool compare(const CompareArguments& arguments, OpenLibrary open_library, char** argv) {
  restart_if_unfit_for_timing(argv);
  std::vector<RequestedPlan> plans;
  plans.reserve(arguments.plans.size());
  for (const std::string& text : arguments.plans) plans.push_back({text, parse_plan(text)});
  if (!arguments.json.empty()) io::check_writable(arguments.json);
  const std::vector<Case> cases = select_cases(arguments);

  const Machine machine(open_library);
  start_openblas_threads();
  std::vector<Backend> backends;
  for (const Case& item : cases) backends.insert(backends.end(), item.backends.begin(), item.backends.end());
  load_plans(arguments.plans_file, machine.library(), backends);
  Comparison comparison(machine, plans);
  for (const Case& item : cases) comparison.require_room(item);

  const MachineFacts facts = describe_machine(machine);
  const bool show_table = arguments.json != "-";
  if (show_table) io::write_file("-", table_heading(facts));
  std::vector<CaseResult> results;
  bool all_right = true;
  for (const Case& item : cases) {
    results.push_back(comparison.run(item));
    all_right &= std::ranges::none_of(results.back().rows, is_fault);
    if (show_table) io::write_file("-", table_section(results.back()));
  }
  if (show_table && cases.front().surveyed) io::write_file("-", survey_verdict(results));
  if (!arguments.json.empty()) io::write_file(arguments.json, to_json(facts, results));
  return all_right;
}

}  // namespace gridstride::program
