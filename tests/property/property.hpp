// The one property that every call has: in any layout and under any plan that it accepts, it gives the reference's
// result, writes nothing else, and gives the same bits again, on the CPU with another number of threads.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "calls/samples.hpp"
#include "property/draw.hpp"
#include "support/fixture.hpp"

namespace suite {

using Judge = std::function<testing::AssertionResult(const std::vector<Array>& outputs)>;

// One call on one set of values.
struct Trial {
  std::string name;
  std::vector<Array> inputs;
  // Those without values start as poison.
  std::vector<Array> outputs;
  // Receives the inputs, then the outputs.
  std::function<void(const Session&, const Operands&, const Plan&)> run;
  Judge judge;
  // Those that must take any problem, and those that may refuse this one.
  std::vector<Strategy> strategies{};
  std::vector<Strategy> special_strategies{};
};

// Compares the first output.
Judge expecting(Expected expected);

class Property : public BackendTest {
 protected:
  void check(const std::function<Trial()>& draw_trial);

  Array drawn(const Shape& shape, Data data) const { return draw::values(type, shape, data); }
  Array blank(const Shape& shape) const { return {type, shape, {}}; }

 private:
  void check_once(const Trial& trial);
  Plan draw_plan(const Trial& trial) const;
  // One that can hold the plan's teams. Sessions are kept, so each call finds its workspace used by the last.
  const Session& draw_session(const Plan& plan);

  std::map<int, Session> sessions_;  // by their CPU threads
};

}  // namespace suite
