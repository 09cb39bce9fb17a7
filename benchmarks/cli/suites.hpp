// The fixed lists of cases.
#pragma once

#include <string>
#include <vector>

#include "harness/operation.hpp"

namespace gridstride::program {

// A case on generated data.
struct Recipe {
  std::string operation;
  Dtype dtype = Dtype::f32;
  std::string shape;
  Options options = {};
  std::vector<std::string> backends = {};  // none means all
  std::string name = {};                   // none means one made from the above
};

inline constexpr Index standard_size = 12'345'678;

// Quick enough for a laptop. Its vectors have `size` elements.
std::vector<Recipe> standard_suite(Index size);

// Large enough for a server GPU. The names stay fixed, so that runs can be set side by side.
std::vector<Recipe> reference_suite();

}  // namespace gridstride::program
