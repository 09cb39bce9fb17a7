#include "report/lineup.hpp"

#include <fmt/format.h>

#include <map>
#include <tuple>
#include <utility>

#include "cli/report.hpp"

namespace gridstride::program {
namespace {

// Two runs of one build differ by this much even where each is steady; launches, by a few microseconds.
constexpr double least_noise = 0.05;
constexpr double launch_noise_ms = 0.002;

std::optional<Change> find_change(std::size_t earlier_run, const Timing& before, const Timing& after, double drift) {
  const double shorter_ms = std::min(before.median_ms, after.median_ms);
  if (shorter_ms <= 0) return std::nullopt;
  Change change{earlier_run, before.median_ms, after.median_ms};
  change.noise = std::max({before.spread + after.spread + drift, least_noise, launch_noise_ms / shorter_ms});
  const bool overlap = before.min_ms <= after.max_ms && after.min_ms <= before.max_ms;
  change.beyond_noise = !overlap && change.factor() > 1 + change.noise;
  return change;
}

bool same_processor(const MachineFacts& a, const MachineFacts& b, Side side) {
  return side == Side::gpu ? a.gpu == b.gpu : a.cpu == b.cpu && a.threads == b.threads;
}

// The limits run the same code in every build, so what moves them is the machine: a busy neighbour, a lower clock.
double machine_drift(const Runs& runs, const RunRow& before, const RunRow& after) {
  const Side side = after.row->side;
  if (!same_processor(runs[before.run].facts, runs[after.run].facts, side)) return 0;
  double drift = 0;
  for (const Row& a : before.result->rows) {
    if (a.role != Role::limit || a.side != side || !a.timing) continue;
    if (a.backend.starts_with("launch") && !a.is_binding_limit) continue;  // it says nothing of a long call
    const auto b = std::ranges::find(after.result->rows, a.backend, &Row::backend);
    if (b == after.result->rows.end() || !b->timing) continue;
    if (const auto change = find_change(0, *a.timing, *b->timing, 0)) drift = std::max(drift, change->factor() - 1);
  }
  return drift;
}

// A tuned plan is set against the default one, which is the comparison that tuning calls for.
std::pair<std::string, std::string> identity(const Row& row) {
  const bool own_choice = row.requested_plan == "tuned" || row.requested_plan == "default";
  return {row.backend, own_choice ? "" : row.requested_plan};
}

void add_changes(const Runs& runs, Lineup& lineup) {
  std::map<std::pair<std::string, std::string>, const RunRow*> earliest;
  for (RunRow& entry : lineup.entries) {
    const Row& row = *entry.row;
    if (!row.timing || row.role == Role::limit || is_fault(row.status)) continue;
    const RunRow& before = *earliest.emplace(identity(row), &entry).first->second;
    if (before.run == entry.run) continue;
    entry.change = find_change(before.run, *before.row->timing, *row.timing, machine_drift(runs, before, entry));
  }
}

void group_by_backend(Lineup& lineup) {
  std::map<std::string, std::size_t> order;
  for (const RunRow& entry : lineup.entries) order.emplace(entry.row->backend, order.size());
  std::ranges::stable_sort(lineup.entries, {}, [&](const RunRow& entry) {
    return std::tuple(entry.row->side, entry.row->role, order.at(entry.row->backend));
  });
}

// The sizes that `compare` adds are left out: they would repeat each change of its cases several times.
void add_sweep_changes(const Runs& runs, std::vector<NamedChange>& changes) {
  std::map<std::pair<std::string, std::string>, std::pair<std::size_t, Timing>> earliest;
  for (std::size_t run = 0; run < runs.size(); ++run) {
    if (!runs[run].cases.empty()) continue;
    for (const SweepResult& sweep : runs[run].sweeps) {
      for (const Point& point : sweep.points) {
        if (!point.timing) continue;
        const std::string subject = fmt::format("{} at {} {}", sweep.name, sweep.knob, point.value);
        const auto& [earlier, timing] = earliest.try_emplace({subject, point.series}, run, *point.timing).first->second;
        const auto change = find_change(earlier, timing, *point.timing, 0);
        if (earlier != run && change) changes.push_back({subject, point.series, run, *change});
      }
    }
  }
}

}  // namespace

std::string describe(const Change& change, const char* times) {
  const std::string earlier = letter_of(change.earlier_run);
  if (!change.beyond_noise) return "as " + earlier;
  return figure(change.factor(), 3, times) + (change.is_faster() ? " faster than " : " slower than ") + earlier;
}

std::string describe_inputs(const CaseResult& result) {
  std::string text = name_of(result.dtype);
  const char* separator = ", ";
  for (const Shape& shape : result.shapes) {
    text += std::exchange(separator, " and ") + describe(shape);
    if (shape.rank == 2 && shape.layout == Layout::column) text += " by columns";
  }
  return text;
}

std::vector<Lineup> line_up(const Runs& runs) {
  std::vector<Lineup> lineups;
  std::map<std::pair<std::string, std::string>, std::size_t> positions;
  for (std::size_t run = 0; run < runs.size(); ++run) {
    for (const CaseResult& result : runs[run].cases) {
      const auto [position, is_new] = positions.try_emplace({result.name, describe_inputs(result)}, lineups.size());
      if (is_new) lineups.push_back({lineups.size() + 1, &result});
      for (const Row& row : result.rows) lineups[position->second].entries.push_back({run, &result, &row});
    }
  }
  for (Lineup& lineup : lineups) {
    add_changes(runs, lineup);
    group_by_backend(lineup);
  }
  return lineups;
}

const RunRow* fastest(const Lineup& lineup, std::size_t run, std::optional<Side> side) {
  const RunRow* best = nullptr;
  for (const RunRow& entry : lineup.entries) {
    const Row& row = *entry.row;
    if (entry.run != run || row.side != side.value_or(row.side)) continue;
    if (row.role != Role::library || row.status != Status::ok || row.timing->median_ms <= 0) continue;
    if (best == nullptr || row.timing->median_ms < best->row->timing->median_ms) best = &entry;
  }
  return best;
}

std::vector<NamedChange> list_changes(const Runs& runs, const std::vector<Lineup>& lineups) {
  std::vector<NamedChange> changes;
  for (const Lineup& lineup : lineups) {
    for (const RunRow& entry : lineup.entries) {
      if (!entry.change || entry.row->role != Role::library) continue;
      changes.push_back({lineup.first->name, entry.row->backend, entry.run, *entry.change});
    }
  }
  add_sweep_changes(runs, changes);
  std::ranges::stable_sort(changes, {},
                           [](const NamedChange& named) { return named.change.before_ms / named.change.after_ms; });
  return changes;
}

std::size_t count_beyond_noise(const std::vector<NamedChange>& changes, bool faster) {
  return std::size_t(std::ranges::count_if(changes, [&](const NamedChange& named) {
    return named.change.beyond_noise && named.change.is_faster() == faster;
  }));
}

std::string summarise(const std::vector<NamedChange>& changes) {
  if (changes.empty()) return "No two runs have timed the same case on the same backend.";
  return fmt::format("{} slower and {} faster beyond the noise, of {} that an earlier run has also timed.",
                     count_beyond_noise(changes, false), count_beyond_noise(changes, true), changes.size());
}

}  // namespace gridstride::program
