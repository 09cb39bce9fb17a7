#include "tuning/survey.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <limits>
#include <map>

#include "cli/cases.hpp"
#include "cli/parse.hpp"
#include "cli/report.hpp"
#include "tuning/shapes.hpp"

namespace gridstride::program {
namespace {

constexpr const char* usual_count = "200";
constexpr Index usual_bytes = 2'000'000'000;
constexpr double most_flops = 5e10;
constexpr std::size_t worst_shown = 12;

constexpr double peer_allowance = 1.25;
constexpr double large_bytes = 64e6;
constexpr double tiny_bytes = 1e4;
constexpr double tiny_allowance_ms = 0.002;

// One backend's time for a case, beside what it could be.
struct Standing {
  const CaseResult* result;
  double ms;
  std::optional<double> peer_ms = {};
  double roofline_ms = 0;
  double launch_ms = 0;

  [[nodiscard]] double shortfall() const {
    return ms / std::max(launch_ms, std::min(roofline_ms, peer_ms.value_or(roofline_ms)));
  }
  [[nodiscard]] std::optional<double> over_peer() const {
    return peer_ms ? std::optional(ms / std::max(*peer_ms, launch_ms)) : std::nullopt;
  }
};

Standing standing_of(const CaseResult& result, const Row& own) {
  Standing standing{&result, own.timing->median_ms};
  for (const Row& row : result.rows) {
    if (row.side != own.side || !row.timing) continue;
    const double ms = row.timing->median_ms;
    if (row.role == Role::peer && row.status != Status::yardstick) {
      standing.peer_ms = std::min(ms, standing.peer_ms.value_or(ms));
    } else if (row.role == Role::limit) {
      double& limit = row.backend.starts_with("launch") ? standing.launch_ms : standing.roofline_ms;
      limit = std::max(limit, ms);
    }
  }
  return standing;
}

using Test = std::function<bool(const Standing&)>;

std::string tally(const std::vector<Standing>& standings, const std::string& aim, const Test& applies,
                  const Test& meets) {
  const auto met = [&](const Standing& standing) { return applies(standing) && meets(standing); };
  return fmt::format("  {} of {} {}\n", std::ranges::count_if(standings, met),
                     std::ranges::count_if(standings, applies), aim);
}

std::string backend_verdict(const std::string& backend, std::vector<Standing> standings) {
  std::ranges::stable_sort(standings, std::greater{}, &Standing::shortfall);
  std::string text =
      fmt::format("\nThe worst cases of {}\n  {:>9} {:>9} {:>9}  case\n", backend, "over best", "over peer", "ms");
  for (std::size_t i = 0; i < std::min(standings.size(), worst_shown); ++i) {
    const Standing& standing = standings[i];
    text += fmt::format("  {:>9} {:>9} {:>9}  {}\n", figure(standing.shortfall(), 3, "x"),
                        figure(standing.over_peer(), 3, "x"), figure(standing.ms), standing.result->name);
  }
  text += tally(
      standings, "with a peer take at most 1.25 times its time, or an empty launch's",
      [](const Standing& s) { return s.peer_ms.has_value(); },
      [](const Standing& s) { return s.over_peer() <= peer_allowance; });
  text += tally(
      standings, "over 64 MB reach half the roofline", [](const Standing& s) { return s.result->bytes > large_bytes; },
      [](const Standing& s) { return s.ms <= 2 * s.roofline_ms; });
  return text + tally(
                    standings, "under 10 kB take at most 2 us more than an empty launch",
                    [](const Standing& s) { return s.result->bytes < tiny_bytes; },
                    [](const Standing& s) { return s.ms <= s.launch_ms + tiny_allowance_ms; });
}

}  // namespace

std::vector<Case> survey_cases(CompareArguments arguments) {
  if (arguments.random.empty()) arguments.random = usual_count;
  const Index bytes =
      arguments.size.empty() ? usual_bytes : parse_count(arguments.size, "--size", std::numeric_limits<Index>::max());
  if (bytes < Index(tiny_bytes)) throw UsageError("--size must be at least 10000 bytes for a survey");
  if (arguments.backends.empty()) {
    for (const Backend& backend : all_backends()) {
      if (backend.variant != Variant::vendor && !backend.one_thread) arguments.backends.push_back(backend.name);
    }
  }
  std::vector<Case> cases = random_cases(arguments, {double(bytes), most_flops, true});
  std::map<std::string, int> draws;
  for (Case& item : cases) {
    // Saved results are found by their case's name.
    if (const int draw = ++draws[item.name]; draw > 1) item.name += "/draw=" + std::to_string(draw);
    item.surveyed = true;
    item.backends = select_backends(item.problem, {}, arguments);
  }
  return cases;
}

std::string survey_verdict(const std::vector<CaseResult>& results) {
  std::map<std::string, std::vector<Standing>> standings;
  for (const CaseResult& result : results) {
    for (const Row& row : result.rows) {
      if (row.role == Role::library && row.timing) standings[row.backend].push_back(standing_of(result, row));
    }
  }
  std::string text;
  for (const auto& [backend, own] : standings) text += backend_verdict(backend, own);
  return text;
}

}  // namespace gridstride::program
