#include "report/text.hpp"

#include <fmt/format.h>

#include <map>

#include "cli/report.hpp"
#include "report/lineup.hpp"
#include "tuning/survey.hpp"

namespace gridstride::program {
namespace {

std::string sweeps_text(const Run& run) {
  std::string text;
  for (const SweepResult& sweep : run.sweeps) text += run.cases.empty() ? sweep_table(sweep) : scaling_text(sweep);
  return text;
}

std::string one_run_text(const Run& run) {
  std::string text = run.cases.empty() ? machine_heading(run.facts) : table_heading(run.facts);
  for (const CaseResult& result : run.cases) text += table_section(result);
  const auto is_launch = [](const Row& row) { return row.role == Role::limit && row.backend.starts_with("launch"); };
  const bool is_survey = !run.cases.empty() && std::ranges::any_of(run.cases.front().rows, is_launch);
  return text + (is_survey ? survey_verdict(run.cases) : "") + sweeps_text(run);
}

std::string run_heading(const Run& run, std::size_t position) {
  return fmt::format("{}: {}, from gridstride {}{}\n{}{}\n", letter_of(position), run.file, run.version,
                     run.date.empty() ? "" : " at " + run.date, machine_heading(run.facts),
                     software_heading(run.facts));
}

std::string row_with_change(const RunRow& entry) {
  std::string text = table_row(*entry.row, *entry.result);
  if (text.empty()) return text;
  text.replace(0, 1, letter_of(entry.run));
  if (entry.change) text.insert(text.size() - 1, "  " + describe(*entry.change));
  return text;
}

std::string lineups_text(const std::vector<Lineup>& lineups) {
  if (lineups.empty()) return "";
  std::map<std::string, int> namesakes;
  for (const Lineup& lineup : lineups) ++namesakes[lineup.first->name];
  std::string text = table_titles();
  for (const Lineup& lineup : lineups) {
    const CaseResult& result = *lineup.first;
    text += "\n" + result.name + (namesakes[result.name] > 1 ? " (" + describe_inputs(result) + ")\n" : "\n");
    for (const RunRow& entry : lineup.entries) text += row_with_change(entry);
  }
  return text;
}

std::string changes_text(const std::vector<NamedChange>& changes) {
  std::string text = "\n" + summarise(changes) + "\n";
  for (const auto& [subject, backend, run, change] : changes) {
    if (!change.beyond_noise) continue;
    text += fmt::format("{} {} on {}: {} ({} to {} ms, noise {:.0f}%)\n", letter_of(run), subject, backend,
                        describe(change), figure(change.before_ms, 4), figure(change.after_ms, 4), 100 * change.noise);
  }
  return text;
}

}  // namespace

std::string scaling_text(const SweepResult& sweep) {
  std::string text;
  for (const Crossover& crossover : sweep.crossovers) text += "  " + describe(crossover) + "\n";
  for (const Point& point : sweep.points) {
    if (!is_fault(point.status)) continue;
    text += fmt::format("  {} at N = {}: {}: {}\n", point.series, point.value, name_of(point.status), point.note);
  }
  return text.empty() ? text : "\n" + sweep.name + "\n" + text;
}

std::string report_text(const Runs& runs) {
  if (runs.size() == 1) return one_run_text(runs.front());
  std::string text;
  for (std::size_t i = 0; i < runs.size(); ++i) text += run_heading(runs[i], i);
  const std::vector<Lineup> lineups = line_up(runs);
  text += lineups_text(lineups);
  for (std::size_t i = 0; i < runs.size(); ++i) {
    const std::string sweeps = sweeps_text(runs[i]);
    if (!sweeps.empty()) text += "\nSweeps of " + letter_of(i) + "\n" + sweeps;
  }
  return text + changes_text(list_changes(runs, lineups));
}

}  // namespace gridstride::program
