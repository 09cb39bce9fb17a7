#include "harness/timing.hpp"

#include <algorithm>
#include <chrono>
#include <limits>
#include <thread>

namespace gridstride::program {
namespace {

// Shorter calls are too short for the clock, and are timed in batches.
constexpr double batch_below_ms = 0.05;

// Shorter calls follow an untimed one, so that they do not pay for waking threads, an idle GPU's launch latency or
// what the previous contender left in the caches.
constexpr double warm_up_below_ms = 10;

// Longer than idle OpenMP or OpenBLAS threads spin.
constexpr std::chrono::milliseconds spin_time{40};

struct Series {
  int calls = 1;
  bool warm_up = false;
  std::vector<double> times_ms;
};

Timing summarise(Series series) {
  std::vector<double>& times = series.times_ms;
  std::ranges::sort(times);
  const std::size_t last = times.size() - 1;
  const double median = times[last / 2];
  const double range = times[last - last / 4] - times[last / 4];
  return {median, times.front(), times.back(), median > 0 ? range / median : 0, int(times.size()), series.calls};
}

}  // namespace

std::vector<Timing> time_in_turns(Processor& processor, const std::vector<Contender>& contenders,
                                  const Effort& effort) {
  const auto [fewest_runs, most_runs, budget_ms, batch] = effort;
  bool own_threads_ran = false;
  const auto time = [&](const Contender& contender, int calls, bool warm_up) {
    if (contender.has_own_threads != own_threads_ran) std::this_thread::sleep_for(spin_time);
    own_threads_ran = contender.has_own_threads;
    return processor.time_ms(contender.call, calls, warm_up) / calls;
  };

  std::vector<Series> series;
  double round_ms = 0;
  for (const Contender& contender : contenders) {
    double estimate = time(contender, 1, false);  // also the warm-up
    if (estimate < warm_up_below_ms) estimate = std::min(time(contender, 1, true), time(contender, 3, false));
    series.push_back({estimate < batch_below_ms ? batch : 1, estimate < warm_up_below_ms, {}});
    round_ms += estimate * series.back().calls;
  }

  // An odd count, so that the median is a time that was measured.
  const int runs = int(std::clamp<double>(budget_ms / std::max(round_ms, 1.0), fewest_runs, most_runs)) | 1;
  for (int run = 0; run < runs; ++run) {
    for (std::size_t i = 0; i < contenders.size(); ++i) {
      if (run >= fewest_runs && !series[i].warm_up) continue;  // long calls vary little, and cost much
      series[i].times_ms.push_back(time(contenders[i], series[i].calls, series[i].warm_up));
    }
  }

  std::vector<Timing> timings(series.size());
  std::ranges::transform(series, timings.begin(), summarise);
  return timings;
}

Probe fastest_probe(Processor& processor, const std::vector<Probe>& probes) {
  std::vector<Contender> contenders;
  contenders.reserve(probes.size());
  for (const Probe& probe : probes) contenders.push_back({probe.call});
  const std::vector<Timing> timings = time_in_turns(processor, contenders);
  return probes[std::ranges::min_element(timings, {}, &Timing::median_ms) - timings.begin()];
}

}  // namespace gridstride::program
