#include "tuning/sweep.hpp"

#include <algorithm>
#include <utility>

#include <gridstride/base/error.hpp>

#include "cli/cases.hpp"
#include "cli/environment.hpp"
#include "cli/files.hpp"
#include "cli/outputs.hpp"
#include "harness/staging.hpp"
#include "io/progress.hpp"
#include "report/text.hpp"
#include "tuning/knobs.hpp"
#include "tuning/shapes.hpp"
#include "tuning/verifier.hpp"

namespace gridstride::program {
namespace {

// Of the problems that a sweep chooses itself. They outgrow a server GPU's cache.
constexpr double default_bytes = 3e8;
constexpr double default_strided_bytes = 4e7;
constexpr Index most_stride = 1 << 16;

// One problem, with its inputs and its reference, on which points are verified and timed.
class Bench {
 public:
  Bench(const Machine& machine, Problem problem, std::vector<Point>& points)
      : machine_(machine), problem_(std::move(problem)), points_(points) {
    if (problem_.is_generated()) generate_inputs(problem_, cpu());
    check_ = problem_.operation->reference(problem_);
  }

  CallRecord try_plan(const Backend& backend, const Plan& plan) {
    const LibraryCall bound = machine_.library().bind(problem_, staged(backend.side).operands(), backend, plan);
    try {
      machine_.processor(backend.side).time_ms(bound.call, 1, false);
    } catch (const Error& error) {
      if (may_refuse(backend, plan)) throw UsageError(error.what());
      throw;
    }
    return bound.last_call();
  }

  // The settings take turns. A stride spreads the first input's elements that far apart.
  void measure(const Backend& backend, const std::vector<Setting>& settings, Index stride = 1) {
    Operands operands = staged(backend.side).operands();
    if (stride > 1) operands.inputs[0] = spread(backend.side, stride);
    const std::size_t first = points_.size();
    std::vector<Contender> contenders;
    for (const Setting& setting : settings) {
      const LibraryCall bound = machine_.library().bind(problem_, operands, backend, setting.plan);
      points_.push_back(verify(backend, setting, bound));
      if (points_.back().status == Status::ok) contenders.push_back({bound.call});
    }
    const std::vector<Timing> timings = time_in_turns(machine_.processor(backend.side), contenders);
    auto timing = timings.begin();
    for (std::size_t i = first; i < points_.size(); ++i) {
      if (points_[i].status == Status::ok) points_[i].timing = *timing++;
    }
  }

  // The latest point again, by the CPU's clock, with the inputs copied to the GPU and the result copied back.
  void measure_with_transfers(const Backend& backend, const Plan& plan) {
    Point point = points_.back();
    if (!point.timing) return;
    Staged& gpu = staged(backend.side);
    const Call call = machine_.library().bind(problem_, gpu.operands(), backend, plan).call;
    const Call round_trip = [&] {
      for (std::size_t i = 0; i < problem_.inputs.size(); ++i) {
        machine_.processor(backend.side).copy(problem_.inputs[i], gpu.operands().inputs[i]);
      }
      call();
      gpu.fetch_output();
    };
    point.series = with_transfers(backend);
    point.timing = time_in_turns(cpu(), {{round_trip}}).front();
    points_.push_back(point);
  }

  static std::string with_transfers(const Backend& backend) { return backend.name + " with transfers"; }

 private:
  Processor& cpu() const { return machine_.processor(Side::cpu); }

  Staged& staged(Side side) { return staged_.try_emplace(side, machine_, side, problem_).first->second; }

  Point verify(const Backend& backend, const Setting& setting, const LibraryCall& bound) {
    Point point{backend.name, setting.value, fewest_bytes(problem_), problem_.operation->flops(problem_)};
    Processor& processor = machine_.processor(backend.side);
    const Verifier verifier = verifier_for(processor, staged(backend.side), check_);
    try {
      verifier.reset();
      processor.time_ms(bound.call, 1, false);
      point.plan = bound.last_plan();
      if (verifier.check()) return point;
      point.status = Status::wrong;
      point.note = "the result is outside the tolerance";
    } catch (const Error& error) {
      point.status = may_refuse(backend, setting.plan) ? Status::refused : Status::failed;
      point.note = error.what();
    }
    return point;
  }

  Array spread(Side side, Index stride) const {
    Shape shape = problem_.shape(0);
    shape.spacing = stride;
    return scatter(machine_, side, problem_.inputs[0], shape);
  }

  const Machine& machine_;
  Problem problem_;
  Check check_;
  std::map<Side, Staged> staged_;
  std::vector<Point>& points_;
};

std::vector<Backend> choose_backends(const SweepArguments& arguments, const Problem& problem) {
  std::vector<std::string> names = arguments.backends;
  if (names.empty() && arguments.knob == "variant") {
    for (const Backend& backend : all_backends()) {
      const bool suits = backend.variant != Variant::vendor || problem.operation->has_vendor_variant(problem);
      if (suits && backend.variant != Variant::automatic && (!cuda_build || backend.side == Side::gpu))
        names.push_back(backend.name);
    }
  } else if (names.empty()) {
    if (!cuda_build || arguments.knob == "size") names.emplace_back("openmp");
    if (cuda_build && arguments.knob == "tile") names.emplace_back("cuda");
    if (cuda_build) names.emplace_back("cuda-native");
  }
  std::vector<Backend> backends(names.size());
  std::ranges::transform(names, backends.begin(), find_backend);
  return backends;
}

// The one case of the sweep, or for the size knob one for each size, under the size's name.
std::vector<Case> choose_cases(const SweepArguments& arguments, std::string& name) {
  if (arguments.shapes.size() > 1) throw UsageError("a sweep takes one --shape");
  find_operation(arguments.operation);
  const CompareArguments& common = arguments;
  if (arguments.knob != "size") {
    const double bytes = arguments.knob == "stride" ? default_strided_bytes : default_bytes;
    CompareArguments chosen = common;
    chosen.backends.clear();
    if (chosen.files.empty() && chosen.shapes.empty()) {
      const std::string pattern = default_pattern(chosen);
      chosen.shapes = {shape_at(pattern, rising_sizes(chosen, pattern, bytes).back())};
    }
    std::vector<Case> cases = select_cases(chosen);
    name = cases.front().name;
    return cases;
  }
  if (!arguments.files.empty()) throw UsageError("--knob size generates its data, so it takes no files");
  const std::string pattern = arguments.shapes.empty() ? default_pattern(arguments) : arguments.shapes.front();
  if (pattern.find('N') == std::string::npos) throw UsageError("for --knob size, --shape needs an N, as in Nx64");
  std::vector<Case> cases;
  for (const Index size : arguments.values.empty() ? rising_sizes(arguments, pattern, default_bytes)
                                                   : parse_values(arguments, Index{1} << 48)) {
    cases.push_back(case_of_shape(common, shape_at(pattern, size)));
    name = std::exchange(cases.back().name, std::to_string(size));
    const std::string shape = "/" + shape_at(pattern, size);
    name.replace(name.find(shape), shape.size(), "/" + pattern);
  }
  return cases;
}

std::vector<Index> choose_strides(const SweepArguments& arguments, const Problem& problem) {
  if (arguments.knob != "stride") return {1};
  if (!problem.operation->integer_input.empty() && problem.shape(0).rank < 2) {
    throw UsageError("--knob stride needs a matrix of values for " + problem.operation->name);
  }
  return arguments.values.empty() ? std::vector<Index>{1, 2, 4, 8, 16, 32} : parse_values(arguments, most_stride);
}

void measure(const SweepArguments& arguments, const Case& item, const Backend& backend, Bench& bench) {
  const Plan plan = base_plan(arguments);
  if (arguments.knob == "size") {
    bench.measure(backend, {{item.name, plan}});
    if (backend.side == Side::gpu) bench.measure_with_transfers(backend, plan);
  } else if (arguments.knob == "stride") {
    for (const Index stride : choose_strides(arguments, item.problem)) {
      bench.measure(backend, {{std::to_string(stride), plan}}, stride);
    }
  } else if (arguments.knob == "variant") {
    bench.measure(backend, {{backend.name, plan}});
  } else {
    bench.measure(backend, plan_settings(arguments, bench.try_plan(backend, plan)));
  }
}

std::vector<Crossover> find_crossovers(const std::vector<Point>& points, const std::vector<Backend>& backends) {
  std::vector<Crossover> crossovers;
  for (const Backend& gpu : backends) {
    for (const Backend& cpu : backends) {
      if (gpu.side != Side::gpu || cpu.side != Side::cpu) continue;
      crossovers.push_back(find_crossover(points, gpu.name, cpu.name));
      crossovers.push_back(find_crossover(points, Bench::with_transfers(gpu), cpu.name));
    }
  }
  const auto has = [&](const char* name) { return std::ranges::count(backends, name, &Backend::name) > 0; };
  if (has("openmp") && has("one-thread")) crossovers.push_back(find_crossover(points, "openmp", "one-thread"));
  return crossovers;
}

}  // namespace

Sweep::Sweep(SweepArguments arguments) : arguments_(std::move(arguments)) {
  require_knob(arguments_.knob);
  if (arguments_.knob == "variant" && !arguments_.values.empty()) throw UsageError("choose variants with --backend");
  cases_ = choose_cases(arguments_, name_);
  backends_ = choose_backends(arguments_, cases_.back().problem);
  largest_stride_ = choose_strides(arguments_, cases_.back().problem).back();
}

void Sweep::require_room(const Machine& machine) const {
  const Problem& largest = cases_.back().problem;
  for (const Backend& backend : backends_) {
    program::require_room(machine, backend.side, largest);
    if (largest_stride_ == 1) continue;
    const double bytes = fewest_bytes(largest) + largest.inputs[0].bytes() * double(largest_stride_);
    for (const Side side : {Side::cpu, backend.side}) {
      require_memory(machine.processor(side), bytes, "a stride of " + std::to_string(largest_stride_));
    }
  }
}

SweepResult Sweep::run(const Machine& machine) const {
  const io::Progress progress("sweeping " + name_);
  SweepResult result{name_, arguments_.knob};
  for (std::size_t i = 0; i < cases_.size(); ++i) {
    if (i > 0) io::Progress::advance(double(i), double(cases_.size()));
    Bench bench(machine, cases_[i].problem, result.points);
    for (const Backend& backend : backends_) measure(arguments_, cases_[i], backend, bench);
  }
  if (arguments_.knob == "size") result.crossovers = find_crossovers(result.points, backends_);
  if (arguments_.knob == "variant") {
    for (Point& point : result.points) point.series = "each backend";
  }
  return result;
}

bool sweep(const SweepArguments& arguments, OpenLibrary open_library, char** argv) {
  restart_if_unfit_for_timing(argv);
  const Outputs outputs(arguments.json, arguments.html, input_files(arguments));
  const Sweep chosen(arguments);
  const Machine machine(open_library);
  chosen.require_room(machine);
  Run run = start_run(describe_machine(machine), argv);
  run.sweeps.push_back(chosen.run(machine));
  outputs.print(report_text({run}));
  outputs.save({run});
  return !has_fault(run);
}

}  // namespace gridstride::program
