// The results of `compare` as text.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "harness/results.hpp"

namespace gridstride::program {

// At least `digits` significant digits, and no exponent unless it is tiny.
std::string figure(std::optional<double> value, int digits = 3, const char* unit = "");

using Figures = std::array<std::string, 11>;

inline const Figures figure_titles{"median ms",   "spread",  "GB/s",     "GFLOP/s",     "of limit", "error",
                                   "vs 1 thread", "vs peer", "alloc ms", "transfer ms", "check"};

// Of a row that was timed.
Figures figures_of(const Row& row, const CaseResult& result);

std::string launch_shape(const Plan& plan);
inline std::string launch_or_method(const Row& row) { return row.plan ? launch_shape(*row.plan) : row.note; }

std::string machine_heading(const MachineFacts& facts);
std::string software_heading(const MachineFacts& facts);
std::string table_titles();

// All three of the above.
std::string table_heading(const MachineFacts& facts);

// Empty for the limit that does not bind.
std::string table_row(const Row& row, const CaseResult& result);
std::string table_section(const CaseResult& result);

}  // namespace gridstride::program
