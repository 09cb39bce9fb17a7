// The search for slow corners: random problems of every kind, ranked by how far they fall short.
#pragma once

#include <string>
#include <vector>

#include "cli/commands.hpp"
#include "harness/comparison.hpp"

namespace gridstride::program {

std::vector<Case> survey_cases(CompareArguments arguments);

// For each backend its worst cases, and how many of all meet each aim.
std::string survey_verdict(const std::vector<CaseResult>& results);

}  // namespace gridstride::program
