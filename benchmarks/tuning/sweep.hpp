#pragma once

#include "harness/comparison.hpp"
#include "tuning/commands.hpp"
#include "tuning/results.hpp"

namespace gridstride::program {

// A sweep whose arguments have been checked.
class Sweep {
 public:
  explicit Sweep(SweepArguments arguments);

  const std::vector<Backend>& backends() const { return backends_; }

  // Refuses a sweep that does not fit in memory.
  void require_room(const Machine& machine) const;

  SweepResult run(const Machine& machine) const;

 private:
  SweepArguments arguments_;
  std::string name_;
  std::vector<Case> cases_;
  std::vector<Backend> backends_;
  Index largest_stride_ = 1;
};

}  // namespace gridstride::program
