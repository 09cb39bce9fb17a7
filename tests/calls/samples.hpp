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

struct Sample {
  std::string call;           // as errors name it
  std::vector<Shape> shapes;  // of the operands
  std::function<void(const Session&, const Operands&, const Plan&)> run;
};

const std::vector<Sample>& samples();

}  // namespace suite
