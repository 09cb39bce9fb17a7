// Verifies and times the library's backends beside their peers and the machine's limits.
#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "harness/library.hpp"
#include "harness/results.hpp"

namespace gridstride::program {

struct RequestedPlan {
  std::string text;  // empty for the library's own choice
  Plan plan;
};

struct Case {
  std::string name;
  Problem problem;  // generated inputs have shapes but no memory until their turn comes
  std::vector<Backend> backends;
  bool subviews = false;  // the library gets its inputs as misaligned parts of larger arrays; its peers do not
  bool surveyed = false;  // one of many: timed briefly, with an empty launch as a further limit
};

class Comparison {
 public:
  // Each backend runs each plan, in a row of its own.
  Comparison(const Machine& machine, std::vector<RequestedPlan> plans) : machine_(machine), plans_(std::move(plans)) {}

  // Refuses a case that does not fit in memory.
  void require_room(const Case& item) const;

  CaseResult run(Case item);

 private:
  void run_side(Side side, const Case& item, const Check& check, CaseResult& result);
  const Probe& copy_probe(Side side);
  Timing lasting_timing(Side side, const Probe& probe, const std::string& name);

  const Machine& machine_;
  std::vector<RequestedPlan> plans_;
  std::map<Side, Probe> copy_probes_;
  std::map<std::string, Timing> lasting_timings_;
};

}  // namespace gridstride::program
