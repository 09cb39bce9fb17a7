// The parts of the page. Each is empty if the runs have nothing for it.
#pragma once

#include "report/html.hpp"
#include "report/lineup.hpp"

namespace gridstride::program {

struct Report {
  const Runs& runs;
  std::vector<Lineup> lineups = line_up(runs);

  bool has_several_runs() const { return runs.size() > 1; }

  // "A " and the same as markup, or nothing if there is only one run.
  std::string prefix(std::size_t run) const { return has_several_runs() ? letter_of(run) + " " : ""; }
  Html badge(std::size_t run) const {
    return has_several_runs() ? html(R"(<b class="run">{}</b> )", letter_of(run)) : Html();
  }
};

Html headline_figures(const Report& report);
Html machines_section(const Report& report);
Html changes_section(const Report& report);
Html cases_section(const Report& report);
Html sweeps_section(const Report& report);
Html roofline_section(const Report& report);
Html time_split_section(const Report& report);
Html errors_section(const Report& report);
Html figures_section(const Report& report);

// The highest rates that a run's limits reached on one side. Zero or empty where none was measured.
struct Roofs {
  double gb_per_s = 0;
  std::map<Dtype, double> gflop_per_s = {};
};

Roofs find_roofs(const Run& run, Side side);

// The colour of a backend in the style sheet.
std::string colour_of(const std::string& backend);

std::string duration(double ms);
std::string processor_name(const Run& run, Side side);
Html change_mark(const Change& change);

// The titles and rows are <th> and <tr> elements. On a narrow screen it scrolls by itself.
Html table(const Html& titles, const Html& rows);

inline constexpr const char* times_sign = "×";

}  // namespace gridstride::program
