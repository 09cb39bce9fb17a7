#include "cli/planning/shared.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <limits>

#include <gridstride/plan/gpus.hpp>

#include "cli/parse.hpp"

namespace gridstride::program {
namespace {

void add_listings_of(KernelCode code, const InspectArguments& arguments, const std::string& path,
                     const std::vector<std::string>& symbols, Answer& answer) {
  const bool ptx = code == KernelCode::ptx;
  const int only = arguments.architecture.empty() ? 0 : parse_architecture(arguments.architecture);
  Json& listings = answer.json[ptx ? "ptx" : "sass"] = Json::array();
  for (const KernelListing& listing : read_listings(path, code, symbols)) {
    // Older PTX is compiled for a newer GPU as the program loads.
    const bool suits = only == 0 || (ptx ? listing.architecture <= only : listing.architecture == only);
    if (!suits || !kernel_matches(listing.symbol, arguments.kernel)) continue;
    const std::string architecture = architecture_name(listing.architecture);
    answer.text += fmt::format("\n// {} of {} for {}\n{}", ptx ? "PTX" : "SASS", kernel_name(listing.symbol),
                               architecture, listing.text);
    listings.push_back({{"symbol", listing.symbol}, {"arch", architecture}, {"code", listing.text}});
  }
  if (!listings.empty()) return;
  throw UsageError(path + " holds no " +
                   (ptx ? "PTX for these kernels; a cubin never does, and nvcc adds it for code=compute_NN"
                        : "machine code for these kernels"));
}

}  // namespace

std::string reason_of(const Error& error) {
  const std::string message = error.what();
  return message.substr(message.find(": ") + 2);
}

LaunchLimits limits_for(const std::string& architecture) {
  if (!architecture.empty()) return architecture_limits(parse_architecture(architecture));
  try {
    return describe_gpu(0).limits;
  } catch (const Error& error) {
    throw UsageError("--arch is needed, such as --arch sm_90, because " + reason_of(error));
  }
}

std::optional<int> parse_optional(const std::string& text, const std::string& option) {
  if (text.empty()) return {};
  return int(parse_count(text, option, std::numeric_limits<int>::max()));
}

std::string architecture_name(int architecture) { return "sm_" + std::to_string(architecture); }

Json dimensions_json(const Dim3& dimensions) { return {dimensions.x, dimensions.y, dimensions.z}; }

std::string fact_line(const std::string& label, const std::string& value) {
  return fmt::format("  {:<22} {}\n", label, value);
}

int suggested_block_size(const std::vector<int>& best) { return best[best.size() / 2]; }

void add_occupancy(const Occupancy& occupancy, Json& json) {
  json["active_blocks"] = occupancy.active_blocks;
  json["active_warps"] = occupancy.active_warps;
  json["occupancy"] = occupancy.occupancy;
  json["limited_by"] = occupancy.limited_by;
}

bool kernel_matches(const std::string& symbol, const std::string& filter) {
  return symbol == filter || kernel_name(symbol).find(filter) != std::string::npos;
}

std::optional<Occupancy> report_kernel(const KernelReport& kernel, const std::function<LaunchLimits()>& limits,
                                       std::string& text, Json& json) {
  const KernelResources& resources = kernel.resources;
  json["name"] = kernel_name(kernel.symbol);
  json["symbol"] = kernel.symbol;
  json["registers"] = resources.registers;
  json["static_shared"] = resources.static_shared;
  json["dynamic_shared"] = kernel.dynamic_shared;
  json["local_bytes"] = resources.local_bytes;
  json["max_threads"] = resources.max_threads > 0 ? Json(resources.max_threads) : Json();
  text += fact_line("registers", fmt::format("{} a thread", resources.registers));
  text += fact_line("shared memory", fmt::format("{} static + {} dynamic bytes a block", resources.static_shared,
                                                 kernel.dynamic_shared));
  text += fact_line("local memory", resources.local_bytes == 0
                                        ? "none"
                                        : fmt::format("{} bytes a thread: spills, a call's stack or an indexed array",
                                                      resources.local_bytes));
  try {
    const std::vector<int> best = best_block_sizes(limits(), resources, kernel.dynamic_shared);
    const int threads = kernel.threads > 0 ? kernel.threads : suggested_block_size(best);
    Occupancy result = occupancy(limits(), resources, threads, kernel.dynamic_shared);
    json["threads"] = threads;
    add_occupancy(result, json);
    json["best_block_sizes"] = best;
    text += fact_line("occupancy",
                      fmt::format("{:.1f}%: {} x {} threads on a multiprocessor, limited by {}", 100 * result.occupancy,
                                  result.active_blocks, threads, comma_separated(result.limited_by)));
    text += fact_line("best block sizes", fmt::format("{}", fmt::join(best, ", ")));
    return result;
  } catch (const Error& error) {
    for (const char* key :
         {"threads", "active_blocks", "active_warps", "occupancy", "limited_by", "best_block_sizes"}) {
      json[key] = nullptr;
    }
    json["note"] = reason_of(error);
    text += fact_line("occupancy", "none: " + reason_of(error));
    return {};
  }
}

void add_listings(const InspectArguments& arguments, const std::string& path, const std::vector<std::string>& symbols,
                  Answer& answer) {
  if (arguments.ptx) add_listings_of(KernelCode::ptx, arguments, path, symbols, answer);
  if (arguments.sass) add_listings_of(KernelCode::sass, arguments, path, symbols, answer);
}

}  // namespace gridstride::program
