#include <gridstride/base/error.hpp>

#include "cli/commands.hpp"
#include "cli/files.hpp"
#include "cli/parse.hpp"
#include "harness/staging.hpp"
#include "io/matrix_file.hpp"

namespace gridstride::program {

void run(const RunArguments& arguments, OpenLibrary open_library) {
  const Backend automatic{"automatic", cuda_build ? Side::gpu : Side::cpu};
  const Backend& backend = arguments.backend.empty() ? automatic : find_backend(arguments.backend);
  const Plan plan = arguments.plan.empty() ? Plan{} : parse_plan(arguments.plan);
  io::check_writable(arguments.output);
  const Problem problem = load_problem(arguments);

  const Machine machine(open_library);
  require_room(machine, backend.side, problem);
  const auto result =
      allocate_file_array(problem.operation->result_dtype(problem), problem.operation->result_shape(problem));
  Staged staged(machine, backend.side, problem, share_values(result));
  try {
    machine.library().bind(problem, staged.operands(), backend, plan).call();
  } catch (const Error& error) {
    if (may_refuse(backend, plan)) throw UsageError(error.what());
    throw;
  }
  staged.fetch_output();
  io::write_array(arguments.output, *result);
}

}  // namespace gridstride::program
