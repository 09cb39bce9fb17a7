#pragma once

#include <vector>

#include "cli/commands.hpp"
#include "harness/comparison.hpp"

namespace gridstride::program {

// The cases that `compare` was asked for: the user's files, generated shapes, or a suite. Never none.
std::vector<Case> select_cases(const CompareArguments& arguments);

// The backends named in `arguments`, or else the usual ones, that can run the problem. No `suitable` ones means all.
std::vector<Backend> select_backends(const Problem& problem, const std::vector<std::string>& suitable,
                                     const CompareArguments& arguments);

}  // namespace gridstride::program
