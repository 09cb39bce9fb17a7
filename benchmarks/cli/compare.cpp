#include <fmt/core.h>
#include <omp.h>

#include "cli/cases.hpp"
#include "cli/commands.hpp"
#include "cli/environment.hpp"
#include "cli/files.hpp"
#include "cli/outputs.hpp"
#include "cli/parse.hpp"
#include "cli/report.hpp"
#include "cli/scaling.hpp"
#include "io/progress.hpp"
#include "peers/openblas.hpp"
#include "report/text.hpp"
#include "tuning/plans.hpp"
#include "tuning/survey.hpp"

namespace gridstride::program {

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
  const Outputs outputs(arguments.json, arguments.html, input_files(arguments));
  const std::vector<Case> cases = select_cases(arguments);
  const std::vector<Sweep> sweeps = choose_size_sweeps(arguments, cases);

  const Machine machine(open_library);
  start_openblas_threads();
  std::vector<Backend> backends;
  for (const Case& item : cases) backends.insert(backends.end(), item.backends.begin(), item.backends.end());
  for (const Sweep& sweep : sweeps) backends.insert(backends.end(), sweep.backends().begin(), sweep.backends().end());
  load_plans(arguments.plans_file, machine.library(), backends);
  Comparison comparison(machine, plans);
  for (const Case& item : cases) comparison.require_room(item);
  for (const Sweep& sweep : sweeps) sweep.require_room(machine);

  Run run = start_run(describe_machine(machine), argv);
  outputs.print(table_heading(run.facts));
  for (const Case& item : cases) {
    {
      const io::Progress progress(fmt::format("case {} of {}, {}", run.cases.size() + 1, cases.size(), item.name));
      run.cases.push_back(comparison.run(item));
    }
    outputs.print(table_section(run.cases.back()));
  }
  if (cases.front().surveyed) outputs.print(survey_verdict(run.cases));
  for (const Sweep& sweep : sweeps) {
    run.sweeps.push_back(sweep.run(machine));
    outputs.print(scaling_text(run.sweeps.back()));
  }
  outputs.save({run});
  return !has_fault(run);
}

}  // namespace gridstride::program
