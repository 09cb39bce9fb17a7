// Time against size or another knob. Sweeps of one case and knob share a chart.
#include "cli/report.hpp"
#include "report/chart.hpp"
#include "report/sections.hpp"

namespace gridstride::program {
namespace {

struct RunSweep {
  std::size_t run;
  const SweepResult* sweep;
};

using Group = std::vector<RunSweep>;

std::vector<Group> group_sweeps(const Runs& runs) {
  std::vector<Group> groups;
  std::map<std::pair<std::string, std::string>, std::size_t> positions;
  for (std::size_t run = 0; run < runs.size(); ++run) {
    for (const SweepResult& sweep : runs[run].sweeps) {
      const auto [position, is_new] = positions.try_emplace({sweep.name, sweep.knob}, groups.size());
      if (is_new) groups.emplace_back();
      groups[position->second].push_back({run, &sweep});
    }
  }
  return groups;
}

Json chart_data(const Report& report, const Group& group) {
  const std::string& knob = group.front().sweep->knob;
  Json points = Json::array();
  Json crossovers = Json::array();
  for (const auto& [run, sweep] : group) {
    for (const Point& point : sweep->points) {
      if (!point.timing) continue;
      points.push_back({{"series", report.prefix(run) + point.series},
                        {"run", run},
                        {"colour", colour_of(knob == "variant" ? point.value : point.series)},
                        {"value", point.value},
                        {"ms", point.timing->median_ms}});
    }
    for (const Crossover& crossover : sweep->crossovers) {
      if (!crossover.size) continue;
      crossovers.push_back({{"series", report.prefix(run) + crossover.series}, {"value", *crossover.size}});
    }
  }
  return {{"type", knob == "size" ? "size" : "knob"}, {"knob", knob}, {"points", points}, {"crossovers", crossovers}};
}

Html findings(const Report& report, const RunSweep& member) {
  const SweepResult& sweep = *member.sweep;
  const Html badge = report.badge(member.run);
  Html items;
  for (const Crossover& crossover : sweep.crossovers) items += html("<li>{}{}</li>", badge, describe(crossover));
  std::map<std::string, const Point*> best;
  for (const Point& point : sweep.points) {
    if (is_fault(point.status)) {
      items += html(R"(<li class="bad">{}{} at {}: {}</li>)", badge, point.series, point.value, point.note);
    }
    if (!point.timing || sweep.knob == "size") continue;
    const Point*& leader = best[point.series];
    if (leader == nullptr || point.timing->median_ms < leader->timing->median_ms) leader = &point;
  }
  for (const auto& [series, point] : best) {
    items += html("<li>{}{}: fastest with {} {}, in {}.</li>", badge, series, sweep.knob, point->value,
                  duration(point->timing->median_ms));
  }
  return items;
}

Html point_row(const Report& report, std::size_t run, const Point& point) {
  const Html name = html(R"(<th scope="row">{}{}</th><td>{}</td>)", report.badge(run), point.series, point.value);
  if (!point.timing) {
    return html(R"(<tr>{}<td colspan="5" class="text">{}: {}</td></tr>)", name, name_of(point.status), point.note);
  }
  const Timing& timing = *point.timing;
  return html("<tr>{}<td>{}</td><td>{}%</td><td>{}</td><td>{}</td><td class=\"text\">{}</td></tr>\n", name,
              figure(timing.median_ms, 4), fmt::format("{:.1f}", 100 * timing.spread),
              figure(billions_per_second(point.bytes, timing)),
              point.flops > 0 ? figure(billions_per_second(point.flops, timing)) : "",
              point.plan ? launch_shape(*point.plan) : point.note);
}

Html points_table(const Report& report, const Group& group) {
  Html rows;
  for (const auto& [run, sweep] : group) {
    std::vector<Point> points = sweep->points;
    std::ranges::stable_sort(points, {}, &Point::series);
    for (const Point& point : points) rows += point_row(report, run, point);
  }
  return table(html(R"(<th class="text">series</th><th>{}</th><th>median ms</th><th>spread</th><th>GB/s</th>
<th>GFLOP/s</th><th class="text">launch (blocks x threads)</th>)",
                    group.front().sweep->knob),
               rows);
}

}  // namespace

Html sweeps_section(const Report& report) {
  const std::vector<Group> groups = group_sweeps(report.runs);
  Html cards;
  bool has_sizes = false;
  for (const Group& group : groups) {
    const SweepResult& first = *group.front().sweep;
    has_sizes |= first.knob == "size";
    Html items;
    for (const RunSweep& member : group) items += findings(report, member);
    cards += html(R"(<article><h3>{}</h3>{}<ul class="findings">{}</ul>
<details{}><summary>Figures</summary>{}</details></article>
)",
                  first.name, chart(chart_data(report, group), "Time against " + first.knob + " for " + first.name),
                  items, report.lineups.empty() ? " open" : "", points_table(report, group));
  }
  if (cards.empty()) return cards;
  const Html note = html(R"(<p class="note">Lower is faster. A ring marks a crossover: the least N from which that
backend stays ahead. <em>With transfers</em>, each call also copies its inputs to the GPU and its result back. The data
are generated.</p>)");
  return html(R"({}<div class="wide cards">{}</div>)", has_sizes ? note : Html(), cards);
}

}  // namespace gridstride::program
