// What the JSON of every command shares.
#pragma once

#include <gridstride/plan/plan.hpp>
#include <nlohmann/json.hpp>

namespace gridstride::program {

using Json = nlohmann::ordered_json;

struct Run;
struct SweepResult;

// Raised when a key changes its meaning or goes.
inline constexpr int results_format_version = 1;

// An object that holds the format's version and the program's.
Json json_document();

// An indent of -1 gives one line.
std::string json_text(const Json& json, int indent = 2);

Json plan_json(const Plan& plan);
Json sweep_json(const SweepResult& result);
Json run_json(const Run& run);

}  // namespace gridstride::program
