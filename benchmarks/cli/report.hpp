// The results of `compare` as text.
#pragma once

#include <string>
#include <vector>

#include "harness/results.hpp"

namespace gridstride::program {

// At least `digits` significant digits, and no exponent unless it is tiny.
std::string figure(std::optional<double> value, int digits = 3, const char* unit = "");

std::string machine_heading(const MachineFacts& facts);
std::string table_heading(const MachineFacts& facts);
std::string table_section(const CaseResult& result);

std::string to_json(const MachineFacts& facts, const std::vector<CaseResult>& results);

}  // namespace gridstride::program
