#pragma once

#include "harness/library.hpp"

namespace gridstride::program {

// Sentences that say how the plan maps the problem to threads, and why that suits it. `requested` is what the user set.
std::vector<std::string> explain_plan(const Problem& problem, Side side, const Plan& plan, const Plan& requested);

// How `blocks` fill a machine that runs `at_once` of them.
std::string explain_waves(Index blocks, Index at_once);

}  // namespace gridstride::program
