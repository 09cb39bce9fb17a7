// What the JSON of every command shares.
#pragma once

#include <gridstride/plan/plan.hpp>
#include <nlohmann/json.hpp>

namespace gridstride::program {

using Json = nlohmann::ordered_json;

// An object that holds the format's version and the program's.
Json json_document();

std::string json_text(const Json& json);

Json plan_json(const Plan& plan);

}  // namespace gridstride::program
