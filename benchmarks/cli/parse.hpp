// Turns the text of options into values. Anything else gets a UsageError.
#pragma once

#include <string>

#include "harness/operation.hpp"

namespace gridstride::program {

// A whole number from 0 to `most`. `what` names it in the message.
Index parse_count(const std::string& text, const std::string& what, Index most);

inline constexpr Index most_elements = Index{1} << 48;

Extents parse_extents(const std::string& text, const std::string& option = "--shape");
Dtype parse_dtype(const std::string& text);

// One layout for all matrices, or one for each of two, as in "column,row".
std::vector<Layout> parse_layouts(const std::string& text);

// "default", or fields such as "strategy=along,threads=128".
Plan parse_plan(const std::string& text);

}  // namespace gridstride::program
