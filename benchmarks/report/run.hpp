// One run of `compare` or `sweep`, fresh or read from its JSON.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "tuning/results.hpp"

namespace gridstride::program {

struct Run {
  MachineFacts facts;
  std::string version;  // of the program that measured it
  std::string date = {};
  std::vector<std::string> arguments = {};
  std::string file = {};  // that it was read from

  std::vector<CaseResult> cases = {};
  std::vector<SweepResult> sweeps = {};
};

using Runs = std::vector<Run>;

// Runs are told apart by a letter.
inline constexpr std::size_t most_runs = 26;
inline std::string letter_of(std::size_t run) { return {char('A' + run)}; }

inline bool is_fault(Status status) { return status == Status::wrong || status == Status::failed; }

inline bool has_fault(const Run& run) {
  const auto any_fault = [](const auto& items) {
    return std::ranges::any_of(items, [](const auto& item) { return is_fault(item.status); });
  };
  return std::ranges::any_of(run.cases, any_fault, &CaseResult::rows) ||
         std::ranges::any_of(run.sweeps, any_fault, &SweepResult::points);
}

// Throws io::InputError, naming the file and the place, unless it holds the results of `compare` or `sweep`.
Run read_run(const std::string& path);

}  // namespace gridstride::program
