#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "cli/report.hpp"
#include "tuning/plans.hpp"
#include "tuning/results.hpp"

namespace gridstride::program {
namespace {

constexpr int plot_width = 50;

std::vector<std::string> series_of(const SweepResult& result) {
  std::vector<std::string> names;
  for (const Point& point : result.points) {
    if (std::ranges::count(names, point.series) == 0) names.push_back(point.series);
  }
  return names;
}

std::string describe_launch(const Plan& plan) {
  return plan.variant == Variant::vendor ? "cuBLAS" : to_string(plan.variant) + " " + plan_argument(plan);
}

std::string table_row(const Point& point) {
  const std::string value = fmt::format("  {:<20}", point.value);
  if (!point.timing) return fmt::format("{}{}: {}\n", value, name_of(point.status), point.note);
  const Timing& timing = *point.timing;
  return fmt::format("{}{:>10}{:>7.0f}%{:>9}{:>9}  {}\n", value, figure(timing.median_ms, 4), 100 * timing.spread,
                     figure(billions_per_second(point.bytes, timing)),
                     point.flops > 0 ? figure(billions_per_second(point.flops, timing)) : "",
                     point.plan ? describe_launch(*point.plan) : point.note);
}

// Bars of speed, on one scale for all series.
std::string plot(const SweepResult& result) {
  const bool arithmetic = result.points.back().flops > 10 * result.points.back().bytes;
  const auto speed = [&](const Point& point) {
    if (!point.timing || point.timing->median_ms <= 0) return 0.0;
    return billions_per_second(arithmetic ? point.flops : point.bytes, *point.timing);
  };
  const double top = speed(*std::ranges::max_element(result.points, {}, speed));
  if (top <= 0 || !std::isfinite(top)) return "";
  std::string text;
  for (const std::string& series : series_of(result)) {
    text += fmt::format("\n{}: {} against {}\n", series, arithmetic ? "GFLOP/s" : "GB/s", result.knob);
    for (const Point& point : result.points) {
      if (point.series != series || !point.timing) continue;
      const std::string bar(std::size_t(std::lround(plot_width * speed(point) / top)), '#');
      text += fmt::format("  {:>20} |{} {}\n", point.value, bar, figure(speed(point)));
    }
  }
  return text;
}

std::size_t count(const TuneResult& result, Candidate::Status status) {
  return std::size_t(std::ranges::count(result.candidates, status, &Candidate::status));
}

bool has_fault(const TunedCase& result) {
  return !result.tuning || count(*result.tuning, Candidate::Status::wrong) > 0;
}

}  // namespace

std::string describe(const Crossover& crossover) {
  const auto& [series, rival, size] = crossover;
  return size ? fmt::format("{} is faster than {} from N = {} on.", series, rival, *size)
              : fmt::format("{} does not overtake {} at these sizes.", series, rival);
}

std::string sweep_table(const SweepResult& result) {
  std::string text;
  for (const std::string& series : series_of(result)) {
    text += fmt::format("\n{} on {}\n  {:<20}{:>10}{:>8}{:>9}{:>9}  launch\n", result.name, series, result.knob, "ms",
                        "spread", "GB/s", "GFLOP/s");
    for (const Point& point : result.points) text += point.series == series ? table_row(point) : "";
  }
  text += plot(result);
  if (result.knob == "size")
    text +=
        result.crossovers.empty() ? "\nA crossover needs a CPU and a GPU backend, or one-thread and openmp.\n" : "\n";
  for (const Crossover& crossover : result.crossovers) text += describe(crossover) + '\n';
  return text;
}

Verdict::Verdict(const std::vector<TunedCase>& results) : cases(results.size()) {
  for (const TunedCase& result : results) {
    faults += has_fault(result) ? 1 : 0;
    if (!result.tuning || result.ratio() > margin) continue;
    ++within;
    unsettled += result.tuning->baseline().ms > margin * result.tuning->closest_ms ? 1 : 0;
  }
}

std::string tuning_section(const TunedCase& result) {
  std::string text = fmt::format("\n{} on {}\n", result.name, result.backend);
  if (!result.tuning) return text + "  failed: " + result.failure + '\n';
  const CallTuning& tuning = *result.tuning;
  const auto line = [](const char* name, const Candidate& candidate) {
    return fmt::format("  {:<8}{:>10} ms  {}\n", name, figure(candidate.ms, 4), describe_launch(candidate.ran));
  };
  text += line("default", tuning.baseline());
  const std::size_t timed = count(tuning, Candidate::Status::timed);
  if (tuning.improved()) {
    text += line("tuned", tuning.best());
    text += fmt::format("  {:.2f} times as fast with {}, the best of {} plans\n", result.ratio(),
                        describe_launch(tuning.best().plan), timed);
  } else {
    text += fmt::format("  kept: none of {} other plans is faster beyond the noise\n", timed - 1);
  }
  for (const Candidate& candidate : tuning.candidates) {
    if (candidate.status == Candidate::Status::wrong) text += "  WRONG with " + describe_launch(candidate.plan) + '\n';
  }
  return text;
}

std::string verdict_table(const std::vector<TunedCase>& results) {
  std::string text;
  for (const TunedCase& result : results) {
    if (has_fault(result) || result.ratio() > Verdict::margin) text += tuning_section(result);
  }
  const Verdict verdict(results);
  text += fmt::format("\nThe default plan is within 10% of the tuned one on {} of {} shapes ({:.1f}%).\n",
                      verdict.within, verdict.cases, 100 * double(verdict.within) / double(verdict.cases));
  if (verdict.unsettled > 0) {
    text += fmt::format("On {} of those, another plan was over 10% faster but within the noise.\n", verdict.unsettled);
  }
  return text;
}

}  // namespace gridstride::program
