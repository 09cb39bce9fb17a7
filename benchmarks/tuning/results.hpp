// What sweep and tune find: their tables and their JSON both show this.
#pragma once

#include <gridstride/plan/search.hpp>

#include "harness/results.hpp"

namespace gridstride::program {

struct Point {
  std::string series;  // a backend, perhaps with its transfers
  std::string value;   // of the knob
  double bytes = 0;
  double flops = 0;
  Status status = Status::ok;
  std::optional<Plan> plan = {};  // as it ran
  std::optional<Timing> timing = {};
  std::string note = {};
};

// Where one series of a size sweep overtakes another.
struct Crossover {
  std::string series;
  std::string rival;
  std::optional<std::string> size;  // none if it never does
};

// The least size from which `series` is the faster at every size. The points are in rising order of size.
inline Crossover find_crossover(const std::vector<Point>& points, const std::string& series, const std::string& rival) {
  Crossover crossover{series, rival, {}};
  for (const Point& ours : points) {
    for (const Point& theirs : points) {
      const bool pair = ours.series == series && theirs.series == rival && ours.value == theirs.value;
      if (!pair || !ours.timing || !theirs.timing) continue;
      if (ours.timing->median_ms >= theirs.timing->median_ms) {
        crossover.size.reset();
      } else if (!crossover.size) {
        crossover.size = ours.value;
      }
    }
  }
  return crossover;
}

struct SweepResult {
  std::string name;
  std::string knob;
  std::vector<Point> points = {};
  std::vector<Crossover> crossovers = {};
};

std::string describe(const Crossover& crossover);
std::string sweep_table(const SweepResult& result);

struct TunedCase {
  std::string name;
  std::string backend;
  std::optional<CallTuning> tuning = {};
  std::string failure = {};  // why there is none

  double ratio() const { return tuning->baseline().ms / tuning->best().ms; }
};

// How the default plans compare with the tuned ones.
struct Verdict {
  static constexpr double margin = 1.1;

  std::size_t cases = 0;
  std::size_t within = 0;
  std::size_t unsettled = 0;  // of those within: another plan was faster by the margin, but not beyond the noise
  std::size_t faults = 0;     // failed cases, and plans with wrong results

  explicit Verdict(const std::vector<TunedCase>& results);
};

std::string tuning_section(const TunedCase& result);

// The share within the margin, and the cases outside it, worst first.
std::string verdict_table(const std::vector<TunedCase>& results);
std::string tuning_json(const MachineFacts& facts, const std::vector<TunedCase>& results);

}  // namespace gridstride::program
