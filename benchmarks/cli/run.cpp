#include <gridstride/base/error.hpp>

#include "cli/commands.hpp"
#include "cli/files.hpp"
#include "cli/parse.hpp"
#include "harness/staging.hpp"
#include "io/matrix_file.hpp"
#include "io/progress.hpp"
#include "tuning/plans.hpp"

namespace gridstride::program {
namespace {

// Empty if none was asked for.
std::string second_output_path(const RunArguments& arguments) {
  std::string path;
  for (const auto& [option, file] : arguments.second_outputs) {
    if (option != find_operation(arguments.operation).second_output) {
      throw UsageError(arguments.operation + " does not take --" + option);
    }
    io::check_writable(file);
    if (io::same_file(file, arguments.output)) throw UsageError("--" + option + " needs a file of its own");
    path = file;
  }
  return path;
}

}  // namespace

void run(const RunArguments& arguments, OpenLibrary open_library) {
  const Backend automatic{"automatic", cuda_build ? Side::gpu : Side::cpu};
  const Backend& backend = arguments.backend.empty() ? automatic : find_backend(arguments.backend);
  const Plan plan = arguments.plan.empty() ? Plan{} : parse_plan(arguments.plan);
  io::check_writable(arguments.output);
  const std::string second_path = second_output_path(arguments);
  const Problem problem = load_problem(arguments);

  const Machine machine(open_library);
  load_plans(arguments.plans_file, machine.library(), {backend});
  require_room(machine, backend.side, problem, !second_path.empty());
  const Shape shape = problem.operation->result_shape(problem);
  const auto result = allocate_file_array(problem.operation->result_dtype(problem), shape);
  const bool gives_neighbours = problem.operation->gives_neighbours;
  const auto second = second_path.empty() && !gives_neighbours ? nullptr : allocate_file_array(Dtype::i64, shape);
  Staged staged(machine, backend.side, problem, share_values(result), second ? share_values(second) : Array{});
  const LibraryCall bound = machine.library().bind(problem, staged.operands(), backend, plan);
  try {
    const io::Progress progress("computing " + arguments.operation);
    machine.processor(backend.side).time_ms(bound.call, 1, false);  // which waits for the GPU
  } catch (const Error& error) {
    if (may_refuse(backend, plan)) throw UsageError(error.what());
    throw;
  }
  bound.check();
  staged.fetch_output();
  if (gives_neighbours) return io::write_neighbours(arguments.output, *second, *result);
  if (second) io::write_array(second_path, *second);
  io::write_array(arguments.output, *result);
}

}  // namespace gridstride::program
