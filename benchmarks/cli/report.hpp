// The results of `compare` as text.
#pragma once

#include <string>
#include <vector>

#include "harness/results.hpp"

namespace gridstride::program {

std::string table_heading(const MachineFacts& facts);
std::string table_section(const CaseResult& result);

std::string to_json(const MachineFacts& facts, const std::vector<CaseResult>& results);

}  // namespace gridstride::program
