// The values that a sweep gives its knob.
#pragma once

#include "tuning/commands.hpp"

namespace gridstride::program {

struct Setting {
  std::string value;
  Plan plan;
};

// Lists the valid names if there is no such knob.
void require_knob(const std::string& knob);

// Whole numbers from 1, in rising order.
std::vector<Index> parse_values(const SweepArguments& arguments, Index most);

// For the knobs of a plan, which start with the library's own choice. `call` is what that choice came to.
std::vector<Setting> plan_settings(const SweepArguments& arguments, const CallRecord& call);

Plan base_plan(const SweepArguments& arguments);

}  // namespace gridstride::program
