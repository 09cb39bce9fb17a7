// One sample problem for each call and path whose result is a View. The promises that all calls share are tested on
// every entry, so a new call needs only a line here.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "support/session.hpp"

namespace suite {

// The inputs, then the output.
using Operands = std::vector<Operand>;

inline constexpr int any_shape = -1;

struct Sample {
  std::string call;           // as errors name it
  std::vector<Shape> shapes;  // of the operands
  std::function<void(const Session&, const Operands&, const Plan&)> run;
  // For each operand, a dimension that must agree with another operand, or `any_shape`. The first, where not listed.
  std::vector<int> tied_dimensions{};
  // Changes operands that may not hold random values.
  std::function<void(std::vector<Array>&)> prepare{};
  Strategy foreign_strategy = Strategy::balanced;  // one that the call does not have
};

const std::vector<Sample>& samples();

// The calls and paths that those leave out: with several outputs, with no input, or with a plan of their own, which not
// every session can run. They ignore the plan that they are given.
std::vector<Sample> irregular_samples(const Session& session, Type type);

}  // namespace suite
