// `inspect` on one of the library's operations. It makes the call, so that it shows what ran and not a forecast.
#include <fmt/format.h>
#include <omp.h>

#include <gridstride/plan/gpus.hpp>

#include "cli/cases.hpp"
#include "cli/parse.hpp"
#include "cli/planning/explain.hpp"
#include "cli/planning/shared.hpp"
#include "harness/capture.hpp"
#include "harness/staging.hpp"

namespace gridstride::program {
namespace {

std::vector<Case> cases_of(const InspectArguments& arguments) {
  CompareArguments selection;
  static_cast<ProblemArguments&>(selection) = static_cast<const ProblemArguments&>(arguments);
  selection.layout = arguments.layout;
  if (!arguments.shape.empty()) selection.shapes = {arguments.shape};
  if (!arguments.backend.empty()) selection.backends = {arguments.backend};
  std::vector<Case> cases = select_cases(selection);
  if (arguments.backend.empty()) {
    for (Case& item : cases) std::erase_if(item.backends, [](const Backend& backend) { return backend.one_thread; });
  }
  return cases;
}

Index volume(const Dim3& dimensions) { return dimensions.x * dimensions.y * dimensions.z; }

class Inspection {
 public:
  Inspection(const InspectArguments& arguments, const Plan& plan, const Machine& machine)
      : arguments_(arguments), plan_(plan), machine_(machine) {}

  void add_case(Case item) {
    Problem& problem = item.problem;
    for (const Backend& backend : item.backends) require_room(machine_, backend.side, problem);
    if (problem.is_generated()) generate_inputs(problem, machine_.processor(Side::cpu));
    const double bytes = fewest_bytes(problem);
    const double flops = problem.operation->flops(problem);
    answer_.text +=
        fmt::format("{}{}: moves at least {}, with {:.3g} operations a byte\n", answer_.text.empty() ? "" : "\n",
                    item.name, describe_bytes(bytes), flops / std::max(bytes, 1.0));
    Json json{{"case", item.name}, {"bytes", bytes}, {"flops", flops}};
    for (const Backend& backend : item.backends) json["backends"].push_back(add_backend(problem, backend));
    answer_.json["cases"].push_back(json);
  }

  Answer finish() {
    if (!ran_) throw UsageError(refusal_);
    if (arguments_.ptx || arguments_.sass) {
      if (symbols_.empty())
        throw UsageError("--ptx and --sass found no GPU kernel of the library's among those chosen");
      add_listings(arguments_, "/proc/self/exe", symbols_, answer_);
    }
    return answer_;
  }

 private:
  Json add_backend(const Problem& problem, const Backend& backend) {
    std::string& text = answer_.text;
    Processor& processor = machine_.processor(backend.side);
    text += fmt::format("\n{} on {}\n", backend.name, processor.name());
    Json json{{"backend", backend.name}, {"device", processor.name()}, {"plan", nullptr}};

    const Plan requested = backend.variant == Variant::vendor ? Plan{} : plan_;
    const Staged staged(machine_, backend.side, problem);
    const LibraryCall bound = machine_.library().bind(problem, staged.operands(), backend, requested);
    try {
      processor.time_ms(bound.call, 1, false);  // makes the call and waits for it
    } catch (const Error& error) {
      if (!may_refuse(backend, requested)) throw std::runtime_error(error.what());
      json["note"] = refusal_ = error.what();
      text += fact_line("refused", refusal_);
      return json;
    }
    ran_ = true;

    const Plan plan = bound.last_plan();
    const std::vector<std::string> why = explain_plan(problem, backend.side, plan, requested);
    json["plan"] = plan_json(plan);
    json["why"] = why;
    json["kernels"] = Json::array();
    text += fact_line("plan", to_string(plan));
    for (const std::string& sentence : why) text += fact_line(&sentence == why.data() ? "why" : "", sentence);
    if (backend.side == Side::cpu) {
      const int teams = backend.one_thread ? 1 : std::max(omp_get_max_threads() / std::max(plan.threads, 1), 1);
      if (plan.blocks > 0) add_waves(plan.blocks, teams, json);
    } else if constexpr (cuda_build) {
      add_kernels(capture_launches(bound.call), backend, json["kernels"]);
    }
    return json;
  }

  void add_waves(Index blocks, Index at_once, Json& json) {
    json["waves"] = double(blocks) / double(at_once);
    answer_.text += fact_line("waves", explain_waves(blocks, at_once));
  }

  // A kernel that is launched again with the same block shows once, with its largest grid.
  void add_kernels(std::vector<LaunchedKernel> launches, const Backend& backend, Json& list) {
    const GpuFacts gpu = describe_gpu(0);
    while (!launches.empty()) {
      LaunchedKernel kernel = launches.front();
      const auto same = [&](const LaunchedKernel& other) {
        return other.symbol == kernel.symbol && other.block == kernel.block &&
               other.dynamic_shared == kernel.dynamic_shared;
      };
      for (const LaunchedKernel& other : launches) {
        if (same(other) && volume(other.grid) > volume(kernel.grid)) kernel.grid = other.grid;
      }
      const std::size_t count = std::erase_if(launches, same);
      if (!kernel_matches(kernel.symbol, arguments_.kernel)) continue;
      if (backend.variant != Variant::vendor) symbols_.push_back(kernel.symbol);
      list.push_back(add_kernel(kernel, count, gpu));
    }
  }

  Json add_kernel(const LaunchedKernel& kernel, std::size_t launches, const GpuFacts& gpu) {
    std::string& text = answer_.text;
    Json json{{"launches", launches}, {"grid", dimensions_json(kernel.grid)}, {"block", dimensions_json(kernel.block)}};
    text += "\n" + fact_line("kernel", kernel_name(kernel.symbol));
    text += fact_line("launch", fmt::format("grid {}, block {}{}", to_string(kernel.grid), to_string(kernel.block),
                                            launches > 1 ? fmt::format(" (the largest of {})", launches) : ""));
    const auto result = report_kernel(
        {kernel.symbol, kernel.resources, int(volume(kernel.block)), kernel.dynamic_shared}, [&] { return gpu.limits; },
        text, json);
    // The driver also knows a kernel's barriers and cache preference.
    const int active = kernel.driver_active_blocks;
    json["driver_active_blocks"] = active;
    if (!result || result->active_blocks != active)
      text += fact_line("by the driver", fmt::format("{} blocks", active));
    if (active > 0) add_waves(volume(kernel.grid), Index{active} * gpu.multiprocessors, json);
    return json;
  }

  const InspectArguments& arguments_;
  Plan plan_;
  const Machine& machine_;
  Answer answer_;
  std::vector<std::string> symbols_;
  std::string refusal_;
  bool ran_ = false;
};

}  // namespace

Answer inspect_call(const InspectArguments& arguments, OpenLibrary open_library) {
  if (!(arguments.architecture + arguments.threads + arguments.shared).empty()) {
    throw UsageError("--arch, --threads and --shared go with a file of CUDA code; for an operation, use --plan");
  }
  if (!cuda_build && (arguments.ptx || arguments.sass || !arguments.kernel.empty())) {
    throw UsageError("this CPU-only build has no GPU kernels for --ptx, --sass or --kernel; they also take a file");
  }
  const Plan plan = arguments.plan.empty() ? Plan{} : parse_plan(arguments.plan);
  const std::vector<Case> cases = cases_of(arguments);
  const Machine machine(open_library);
  Inspection inspection(arguments, plan, machine);
  for (const Case& item : cases) inspection.add_case(item);
  return inspection.finish();
}

}  // namespace gridstride::program
