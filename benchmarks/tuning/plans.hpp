// Plans as the program reads and shows them.
#pragma once

#include <gridstride/plan/tuned_plans.hpp>

#include "harness/library.hpp"

namespace gridstride::program {

// Throws a UsageError if the file is damaged.
TunedPlans read_plans(const std::string& path);

// Gives a file's plans to those backends whose device they were tuned on, and refuses it if there are none.
void load_plans(const std::string& path, Library& library, const std::vector<Backend>& backends);

// The knobs that are set, as --plan takes them.
std::string plan_argument(const Plan& plan);

}  // namespace gridstride::program
