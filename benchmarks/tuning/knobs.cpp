#include "tuning/knobs.hpp"

#include <algorithm>

#include "cli/parse.hpp"

namespace gridstride::program {
namespace {

using Values = std::vector<std::string>;

Values powers(Index first, Index factor, Index most) {
  Values values;
  for (Index value = first; value <= most; value *= factor) values.push_back(std::to_string(value));
  return values;
}

// Those of the same engine.
Values strategies_beside(Strategy strategy) {
  const std::vector<Values> engines{
      {"along", "across", "narrow"},
      {"tiled", "fused", "direct", "split", "rows", "tensor", "expanded", "filtered", "stored"},
      {"balanced", "thread_per_segment", "team_per_segment", "binned"}};
  for (const Values& engine : engines) {
    if (std::ranges::count(engine, to_string(strategy)) > 0) return engine;
  }
  return {to_string(strategy)};
}

// One block, a few, then multiples of the machine's size.
Values block_counts(const CallRecord& call) {
  const Index machine = call.device.multiprocessors;
  Values values = powers(1, 4, machine - 1);
  const Index factor = call.device.is_gpu ? 2 : 4;
  for (const std::string& value : powers(machine, factor, std::clamp(call.plan.blocks, machine, 256 * machine))) {
    values.push_back(value);
  }
  return values;
}

Values default_values(const std::string& knob, const CallRecord& call) {
  const Device& device = call.device;
  if (knob == "blocks") return block_counts(call);
  if (knob == "threads") return powers(device.warp, 2, device.max_threads);
  if (knob == "items") return device.is_gpu ? powers(1, 2, 64) : powers(1, 4, 16384);
  if (knob == "lanes") return powers(1, 2, call.plan.threads);
  if (knob == "splits") return powers(1, call.plan.splits > 64 ? 4 : 2, std::max<Index>(4 * call.plan.splits, 64));
  if (knob == "strategy") return strategies_beside(call.plan.strategy);
  // Most of a GPU's kernels are compiled for one tile.
  return device.is_gpu ? Values{"direct", "fused", "split", "tiled", "tensor", "expanded"} : powers(32, 2, 1024);
}

// As --plan takes them.
std::string fields_for(const std::string& knob, const std::string& value, const Device& device) {
  if (knob != "tile") return knob + "=" + value;
  if (device.is_gpu) return "strategy=" + value;
  const std::size_t cross = value.find('x');
  return "strategy=tiled,tile_rows=" + value.substr(0, cross) + ",tile_columns=" + value.substr(cross + 1);
}

}  // namespace

void require_knob(const std::string& knob) {
  const Values knobs = knob_names();
  if (std::ranges::count(knobs, knob) > 0) return;
  throw UsageError("--knob cannot be '" + knob + "'; the choices are " + comma_separated(knobs));
}

std::vector<Index> parse_values(const SweepArguments& arguments, Index most) {
  std::vector<Index> values;
  for (const std::string& text : arguments.values) {
    values.push_back(parse_count(text, "each of --values", most));
    if (values.back() == 0) throw UsageError("a " + arguments.knob + " must be at least 1");
  }
  std::ranges::sort(values);
  values.erase(std::unique(values.begin(), values.end()), values.end());
  return values;
}

Plan base_plan(const SweepArguments& arguments) { return arguments.plan.empty() ? Plan{} : parse_plan(arguments.plan); }

std::vector<Setting> plan_settings(const SweepArguments& arguments, const CallRecord& call) {
  const std::string& knob = arguments.knob;
  if (knob == "tile" && strategies_beside(call.plan.strategy).front() != "tiled") {
    throw UsageError(arguments.operation + " has no tile to choose; try --knob items");
  }
  const std::string base = base_plan(arguments) == Plan{} ? "" : arguments.plan + ",";
  std::vector<Setting> settings{{"default", base_plan(arguments)}};
  for (const std::string& value : arguments.values.empty() ? default_values(knob, call) : arguments.values) {
    settings.push_back({value, parse_plan(base + fields_for(knob, value, call.device))});
  }
  return settings;
}

}  // namespace gridstride::program
