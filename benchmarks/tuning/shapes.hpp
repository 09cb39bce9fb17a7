// Problems of a wanted size, for any operation.
#pragma once

#include <cstdint>
#include <optional>

#include "cli/commands.hpp"
#include "harness/comparison.hpp"

namespace gridstride::program {

// The case that `arguments` give with this one --shape.
Case case_of_shape(CompareArguments arguments, const std::string& shape);

// A pattern is a shape such as Nx64, in which N stands for the size.
std::string default_pattern(const CompareArguments& arguments);
std::string shape_at(const std::string& pattern, Index size);

// Powers of two, so spaced that the data at least treble, from about 1 kB up to `most_bytes`.
std::vector<Index> rising_sizes(const CompareArguments& arguments, const std::string& pattern, double most_bytes);

struct Variety {
  double most_bytes;
  double most_flops;
  bool awkward = false;  // also prime extents, mixed layouts, subviews, and every choice of each option
};

// The same for a seed on every machine. The operations take turns, unless one is named. Sizes are log-uniform from
// 1 kB to `most_bytes`; the proportions, layout, type and options are random too, where `arguments` leave them open.
// `arguments.random` is their number, and `arguments.seed` the seed.
std::vector<Case> random_cases(const CompareArguments& arguments, const Variety& variety);

}  // namespace gridstride::program
