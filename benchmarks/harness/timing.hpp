// The one way in which anything is timed.
#pragma once

#include <vector>

#include "harness/processor.hpp"

namespace gridstride::program {

struct Contender {
  Call call;
  bool has_own_threads = false;  // its threads and OpenMP's must fall asleep before the others are timed
};

// Times are for one call.
struct Timing {
  double median_ms = 0;
  double min_ms = 0;
  double max_ms = 0;
  double spread = 0;  // the interquartile range over the median
  int runs = 0;
  int calls_per_run = 0;

  Timing scaled(double factor) const {
    return {median_ms * factor, min_ms * factor, max_ms * factor, spread, runs, calls_per_run};
  }
};

struct Effort {
  int fewest_runs = 7;
  int most_runs = 21;
  double budget_ms = 300;  // for runs past the fewest
  int batch = 1000;        // of calls that are too short for the clock
};

// Times the contenders in turns, so that a machine whose speed drifts treats all alike.
std::vector<Timing> time_in_turns(Processor& processor, const std::vector<Contender>& contenders,
                                  const Effort& effort = {});

Probe fastest_probe(Processor& processor, const std::vector<Probe>& probes);

}  // namespace gridstride::program
