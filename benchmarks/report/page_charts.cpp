// The roofline, the split of the time and the errors: a chart for each side of each run.
#include <cmath>

#include "cli/report.hpp"
#include "report/chart.hpp"
#include "report/sections.hpp"

namespace gridstride::program {
namespace {

// A chart with a row for each case is cut at this many, so that each piece fits on a printed page.
constexpr std::size_t most_rows = 36;

// `draw` gives the charts of one side of one run.
template <std::invocable<const Report&, std::size_t, Side> Draw>
Html cards_by_side(const Report& report, const Html& introduction, Draw draw) {
  Html cards;
  for (std::size_t run = 0; run < report.runs.size(); ++run) {
    for (const Side side : {Side::gpu, Side::cpu}) {
      for (const Html& drawn : draw(report, run, side)) {
        cards += html("<article><h3>{}{}</h3>{}</article>\n", report.badge(run), processor_name(report.runs[run], side),
                      drawn);
      }
    }
  }
  return cards.empty() ? cards : html(R"({}<div class="wide cards">{}</div>)", introduction, cards);
}

std::vector<Html> charts_of_rows(const char* type, const std::vector<Json>& rows, const char* summary) {
  std::vector<Html> charts;
  const std::size_t pieces = (rows.size() + most_rows - 1) / most_rows;
  for (std::size_t i = 0; i < pieces; ++i) {
    const std::vector<Json> piece(rows.begin() + i * rows.size() / pieces,
                                  rows.begin() + (i + 1) * rows.size() / pieces);
    charts.push_back(chart({{"type", type}, {"rows", piece}}, summary));
  }
  return charts;
}

std::string numbered_name(const Lineup& lineup) { return fmt::format("{} {}", lineup.number, lineup.first->name); }

bool is_contender(const RunRow& entry, std::size_t run, Side side) {
  const Row& row = *entry.row;
  return entry.run == run && row.side == side && row.role != Role::limit && row.status != Status::yardstick;
}

Json dot(const Row& row) {
  return {{"backend", row.backend}, {"colour", colour_of(row.backend)}, {"status", name_of(row.status)}};
}

std::vector<Html> roofline(const Report& report, std::size_t run, Side side) {
  const Roofs roofs = find_roofs(report.runs[run], side);
  Json data{{"type", "roofline"}, {"bandwidth", roofs.gb_per_s}, {"points", Json::array()}};
  for (const auto& [dtype, rate] : roofs.gflop_per_s) data["peaks"][name_of(dtype)] = rate;
  for (const Lineup& lineup : report.lineups) {
    for (const RunRow& entry : lineup.entries) {
      if (!is_contender(entry, run, side) || !entry.row->timing || is_fault(entry.row->status)) continue;
      const double intensity = entry.result->flops / entry.result->bytes;
      const double rate = billions_per_second(entry.result->flops, *entry.row->timing);
      if (!std::isnormal(intensity) || !std::isnormal(rate)) continue;
      Json point = dot(*entry.row);
      point.update({{"x", intensity},
                    {"y", rate},
                    {"number", lineup.number},
                    {"name", numbered_name(lineup)},
                    {"dtype", name_of(entry.result->dtype)}});
      data["points"].push_back(point);
    }
  }
  if (data["points"].empty() || roofs.gb_per_s == 0 || roofs.gflop_per_s.empty()) return {};
  return {chart(data, "GFLOP/s against operations per byte, under the measured limits")};
}

std::vector<Html> time_split(const Report& report, std::size_t run, Side side) {
  std::vector<Json> rows;
  for (const Lineup& lineup : report.lineups) {
    const RunRow* best = fastest(lineup, run, side);
    if (best == nullptr) continue;
    const Row& row = *best->row;
    rows.push_back({{"name", numbered_name(lineup)},
                    {"allocation", row.allocation_ms.value_or(0)},
                    {"transfer", row.transfer_ms.value_or(0)},
                    {"compute", row.timing->median_ms}});
  }
  return charts_of_rows("split", rows, "The shares of allocation, transfer and compute in each case");
}

std::vector<Html> errors(const Report& report, std::size_t run, Side side) {
  std::vector<Json> rows;
  for (const Lineup& lineup : report.lineups) {
    Json row{{"name", numbered_name(lineup)}};
    for (const RunRow& entry : lineup.entries) {
      if (!is_contender(entry, run, side) || !entry.row->error) continue;
      row["tolerance"] = entry.result->tolerance;
      row["points"].push_back(dot(*entry.row));
      row["points"].back()["error"] = *entry.row->error;  // null if it is infinite
    }
    if (row.contains("points")) rows.push_back(row);
  }
  return charts_of_rows("errors", rows, "The largest error of each backend, and the tolerance");
}

Html misses(const Report& report) {
  Html items;
  for (const Lineup& lineup : report.lineups) {
    for (const RunRow& entry : lineup.entries) {
      const Row& row = *entry.row;
      if (!is_fault(row.status) && row.status != Status::inexact) continue;
      const std::string reason =
          row.error ? fmt::format("error {:.1e}, tolerance {:.1e}", *row.error, entry.result->tolerance) : row.note;
      items += html(R"(<li class="{}">{}{}{} in {}: {}, {}</li>)", is_fault(row.status) ? "bad" : "",
                    report.badge(entry.run), row.role == Role::peer ? "The peer " : "", row.backend, lineup.first->name,
                    name_of(row.status), reason);
    }
  }
  return items.empty() ? items : html(R"(<ul class="findings">{}</ul>)", items);
}

}  // namespace

Html roofline_section(const Report& report) {
  return cards_by_side(report, html(R"(<p class="note">The slope is the best measured copy rate, and each flat roof the
best rate of fused multiply-adds without tensor cores. A point above them ran from a cache or on tensor cores, or needed
less than its formula's arithmetic. Numbers are those of the cases; hollow points and the dashed roof are f64.</p>)"),
                       roofline);
}

Html time_split_section(const Report& report) {
  return cards_by_side(report, html(R"(<p class="note">One call of the fastest backend, starting and ending in the CPU's
ordinary memory, with its total on the right. Data that stay in place pay only for compute.</p>)"),
                       time_split);
}

Html errors_section(const Report& report) {
  const Html charts = cards_by_side(report, html(R"(<p class="note">The largest relative error of each result, against a
reference in f64 or wider that uses none of the library.</p>)"),
                                    errors);
  return html("{}{}", charts, misses(report));
}

}  // namespace gridstride::program
