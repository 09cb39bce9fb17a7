#pragma once

#include "report/run.hpp"

namespace gridstride::program {

// One run as `compare` or `sweep` printed it. Several in one table, with their changes.
std::string report_text(const Runs& runs);

// The crossovers of a size sweep that `compare` added, and any faults in it.
std::string scaling_text(const SweepResult& sweep);

}  // namespace gridstride::program
