// What the planning commands share in reading their arguments and in answering.
#pragma once

#include <optional>

#include <gridstride/plan/kernel_file.hpp>

#include "cli/json.hpp"
#include "cli/planning/commands.hpp"

namespace gridstride::program {

struct Answer {
  std::string text;
  Json json = json_document();
};

// An Error's message without the name of the library call, which means nothing to the program's user.
std::string reason_of(const Error& error);

// The limits of the named architecture, or with no name those of the first GPU.
LaunchLimits limits_for(const std::string& architecture);

std::optional<int> parse_optional(const std::string& text, const std::string& option);

std::string architecture_name(int architecture);
Json dimensions_json(const Dim3& dimensions);

// An indented label and its value.
std::string fact_line(const std::string& label, const std::string& value);

// The middle one of the best block sizes, away from the limit on blocks and from coarse waves.
int suggested_block_size(const std::vector<int>& best);

void add_occupancy(const Occupancy& occupancy, Json& json);

// One kernel at one block size.
struct KernelReport {
  std::string symbol;
  KernelResources resources;
  int threads = 0;
  Index dynamic_shared = 0;
};

bool kernel_matches(const std::string& symbol, const std::string& filter);

// Appends the kernel's resources and occupancy to both forms. If the occupancy cannot be had, they say why.
std::optional<Occupancy> report_kernel(const KernelReport& kernel, const std::function<LaunchLimits()>& limits,
                                       std::string& text, Json& json);

// Appends the PTX and SASS that were asked for. With no symbols, that of each kernel that matches the arguments.
void add_listings(const InspectArguments& arguments, const std::string& path, const std::vector<std::string>& symbols,
                  Answer& answer);

}  // namespace gridstride::program
