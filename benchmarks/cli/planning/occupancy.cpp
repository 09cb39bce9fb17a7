#include <fmt/format.h>
#include <fmt/ranges.h>

#include "cli/planning/shared.hpp"

namespace gridstride::program {

Answer describe_occupancy(const LaunchArguments& arguments) {
  const std::optional<int> given_threads = parse_optional(arguments.threads, "--threads");
  const KernelResources kernel{.registers = parse_optional(arguments.registers, "--registers").value_or(0)};
  const int shared = parse_optional(arguments.shared, "--shared").value_or(0);
  const LaunchLimits limits = limits_for(arguments.architecture);
  const int threads = given_threads ? *given_threads : suggested_block_size(best_block_sizes(limits, kernel, shared));
  const Occupancy result = occupancy(limits, kernel, threads, shared);
  const std::vector<int> best = best_block_sizes(limits, kernel, shared);
  const double best_occupancy = occupancy(limits, kernel, best.front(), shared).occupancy;
  const bool needs_opt_in = shared > limits.shared_per_block;

  Answer answer;
  Json& json = answer.json;
  json["arch"] = architecture_name(limits.architecture);
  json["threads"] = threads;
  json["registers"] = kernel.registers;
  json["shared"] = shared;
  add_occupancy(result, json);
  for (const ResourceLimit& limit : result.limits) json["block_limits"][limit.resource] = limit.blocks;
  json["best_block_sizes"] = best;
  json["best_occupancy"] = best_occupancy;
  json["needs_shared_opt_in"] = needs_opt_in;

  std::string& text = answer.text;
  text = fmt::format("{}: {} threads a block, {} registers a thread, {} bytes of shared memory a block\n",
                     architecture_name(limits.architecture), threads, kernel.registers, shared);
  text += fact_line("active blocks", fmt::format("{} a multiprocessor", result.active_blocks));
  text += fact_line("active warps",
                    fmt::format("{} of {}", result.active_warps, limits.threads_per_multiprocessor / limits.warp));
  text += fact_line("occupancy", fmt::format("{:.1f}%", 100 * result.occupancy));
  text += fact_line("limited by", comma_separated(result.limited_by));
  std::vector<std::string> rooms;
  rooms.reserve(result.limits.size());
  for (const ResourceLimit& limit : result.limits) rooms.push_back(fmt::format("{} {}", limit.resource, limit.blocks));
  text += fact_line("blocks each allows", comma_separated(rooms));
  text += fact_line("best block sizes", fmt::format("{} ({:.1f}%)", fmt::join(best, ", "), 100 * best_occupancy));
  if (needs_opt_in) {
    text += fmt::format("Past {} bytes, shared memory must be dynamic, and asked for with cudaFuncSetAttribute.\n",
                        limits.shared_per_block);
  }
  return answer;
}

}  // namespace gridstride::program
