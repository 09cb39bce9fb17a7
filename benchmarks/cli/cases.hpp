#pragma once

#include <vector>

#include "cli/commands.hpp"
#include "harness/comparison.hpp"

namespace gridstride::program {

// The cases that `compare` was asked for: the user's files, generated shapes, or a suite. Never none.
std::vector<Case> select_cases(const CompareArguments& arguments);

}  // namespace gridstride::program
