// Each case as a card of bars, and as rows of the full table.
#include <limits>
#include <set>

#include "cli/report.hpp"
#include "report/sections.hpp"

namespace gridstride::program {
namespace {

bool is_shown_as_bar(const Row& row) { return row.timing && row.timing->median_ms > 0 && !is_fault(row.status); }

std::string role_of(const Row& row) {
  if (row.role == Role::peer) return row.status == Status::ok ? "peer" : name_of(row.status);
  return row.requested_plan;
}

// Where the side's limit falls on the same scale, unless that is beyond it.
Html limit_tick(const RunRow& entry, double shortest_ms) {
  for (const Row& row : entry.result->rows) {
    if (!row.is_binding_limit || row.side != entry.row->side || !is_shown_as_bar(row)) continue;
    return html(R"(<u style="left:{}%"></u>)", fmt::format("{:.1f}", 100 * shortest_ms / row.timing->median_ms));
  }
  return {};
}

Html bar_row(const Report& report, const RunRow& entry, double shortest_ms) {
  const Row& row = *entry.row;
  const Html name =
      html(R"(<th scope="row">{}{} <small>{}</small></th>)", report.badge(entry.run), row.backend, role_of(row));
  if (!is_shown_as_bar(row)) {
    return html(R"(<tr>{}<td colspan="3" class="text {}">{}{}</td></tr>)", name, is_fault(row.status) ? "bad" : "same",
                name_of(row.status), row.note.empty() ? "" : ": " + row.note);
  }
  const Html bar = html(R"(<i style="background:var(--{1});width:{0}%"></i>{2})",
                        fmt::format("{:.1f}", 100 * shortest_ms / row.timing->median_ms), colour_of(row.backend),
                        limit_tick(entry, shortest_ms));
  const std::string share = row.share_of_limit ? fmt::format("{:.0f}%", 100 * *row.share_of_limit) : "";
  Html markup = html(R"(<tr>{}<td class="bar"><div>{}</div></td><td>{}</td><td class="same">{}</td></tr>)", name, bar,
                     duration(row.timing->median_ms), share);
  if (entry.change && entry.change->beyond_noise) {
    markup += html(R"(<tr class="change"><td colspan="4">{}</td></tr>)", change_mark(*entry.change));
  }
  return markup;
}

std::string speed_ratio(const RunRow& ours, const RunRow& theirs) {
  return figure(theirs.row->timing->median_ms / ours.row->timing->median_ms, 3, times_sign);
}

std::string conclusion(const Report& report, const Lineup& lineup) {
  if (!report.has_several_runs()) {
    const RunRow* best = fastest(lineup, 0);
    if (best == nullptr) return "";
    const Row& row = *best->row;
    std::vector<std::string> ratios;
    if (const RunRow* cpu = fastest(lineup, 0, Side::cpu); cpu != nullptr && cpu != best) {
      ratios.push_back(speed_ratio(*best, *cpu) + " " + cpu->row->backend);
    } else if (row.speedup_over_one_thread && row.backend != "one-thread") {
      ratios.push_back(figure(row.speedup_over_one_thread, 3, times_sign) + " one-thread");
    }
    if (row.speedup_over_peer) ratios.push_back(figure(row.speedup_over_peer, 3, times_sign) + " " + row.peer);
    return ratios.empty() ? "" : "Speed of " + row.backend + ": " + comma_separated(ratios);
  }
  const RunRow* base = nullptr;
  std::vector<std::string> ratios;
  for (std::size_t run = 0; run < report.runs.size(); ++run) {
    const RunRow* best = fastest(lineup, run);
    if (best != nullptr && base != nullptr) ratios.push_back(letter_of(run) + " " + speed_ratio(*best, *base));
    if (base == nullptr) base = best;
  }
  return ratios.empty() ? "" : "Best speed over " + letter_of(base->run) + "'s best: " + comma_separated(ratios);
}

std::string grouped(Index count) {
  return count < 1000 ? std::to_string(count) : fmt::format("{},{:03}", grouped(count / 1000), count % 1000);
}

// What the case's name may not say: the shapes, the bytes and the options.
std::string describe_case(const CaseResult& result) {
  std::string text;
  for (const Shape& shape : result.shapes) {
    text += text.empty() ? "" : " and ";
    text += shape.rank == 2 ? grouped(shape.rows) + " × " + grouped(shape.columns) : grouped(shape.columns);
  }
  text += " · " + describe_bytes(result.bytes);
  for (const auto& [name, value] : result.options) {
    if (result.name.find(value) == std::string::npos) text += fmt::format(" · {}\u00a0{}", name, value);
  }
  return text;
}

// A long name wraps at its slashes.
Html breakable(std::string_view name) {
  Html markup;
  for (const char c : name) markup += c == '/' ? html("/<wbr>") : Html(std::string(1, c));
  return markup;
}

Html card(const Report& report, const Lineup& lineup) {
  double shortest_ms = std::numeric_limits<double>::infinity();
  for (const RunRow& entry : lineup.entries) {
    const Row& row = *entry.row;
    const bool on_scale = is_shown_as_bar(row) && (row.role != Role::limit || row.is_binding_limit);
    if (on_scale) shortest_ms = std::min(shortest_ms, row.timing->median_ms);
  }
  Html sides;
  for (const Side side : {Side::cpu, Side::gpu}) {
    Html rows;
    for (const RunRow& entry : lineup.entries) {
      if (entry.row->side == side && entry.row->role != Role::limit) rows += bar_row(report, entry, shortest_ms);
    }
    if (!rows.empty()) sides += html("<tbody>{}</tbody>", rows);
  }
  return html(R"(<article><h3><span class="number">{}</span> {}</h3><p class="note">{}</p>
<table class="bars">{}</table><p class="conclusion">{}</p></article>
)",
              lineup.number, breakable(lineup.first->name), describe_case(*lineup.first), sides,
              conclusion(report, lineup));
}

Html backend_legend(const Report& report) {
  const std::vector<std::pair<std::string, const char*>> meanings{{"one-thread", "CPU, one thread"},
                                                                  {"openmp", "CPU, all threads"},
                                                                  {"cuda", "GPU, portable"},
                                                                  {"cuda-native", "GPU, native"},
                                                                  {"cuda-cublas", "GPU, through cuBLAS"},
                                                                  {"cuda-default", "GPU, the library's choice"},
                                                                  {"peer", "Another library"}};
  std::set<std::string> used;
  for (const Lineup& lineup : report.lineups) {
    for (const RunRow& entry : lineup.entries) {
      if (entry.row->role != Role::limit) used.insert(colour_of(entry.row->backend));
    }
  }
  Html items;
  for (const auto& [colour, meaning] : meanings) {
    if (used.contains(colour)) items += html(R"(<li><i style="background:var(--{});"></i>{}</li>)", colour, meaning);
  }
  return html(R"(<ul class="legend">{}<li><u></u>Measured limit</li></ul>)", items);
}

Html figures_row(const Report& report, const RunRow& entry) {
  const Row& row = *entry.row;
  Html cells = html(R"(<th scope="row">{}{}</th>)", report.badge(entry.run), row.backend);
  if (row.timing) {
    cells += html(R"(<td class="text">{}</td>)", launch_or_method(row));
    for (const std::string& text : figures_of(row, *entry.result)) cells += html("<td>{}</td>", text);
  } else {
    cells += html(R"(<td class="text" colspan="{}">{} {}: {}</td>)", figure_titles.size() + 1, name_of(row.status),
                  row.requested_plan, row.note);
  }
  if (report.has_several_runs()) cells += html("<td>{}</td>", entry.change ? change_mark(*entry.change) : Html());
  return html("<tr class=\"{}\">{}</tr>\n", is_fault(row.status) ? "bad" : name_of(row.role), cells);
}

}  // namespace

Html cases_section(const Report& report) {
  if (report.lineups.empty()) return {};
  Html cards;
  for (const Lineup& lineup : report.lineups) cards += card(report, lineup);
  return html(R"(<p class="note">A longer bar is faster. Beside it are the median time of a call with its data in place,
and its share of the limit that copying or plain arithmetic sets. Caches and tensor cores can pass that limit. An
<em>inexact</em> peer missed the tolerance, and a <em>yardstick</em> is a plain product of the same shape.</p>
{}<div class="cards">{}</div>)",
              backend_legend(report), cards);
}

Html figures_section(const Report& report) {
  if (report.lineups.empty()) return {};
  Html titles = html(R"(<th class="text">backend</th><th class="text">launch (blocks x threads)</th>)");
  for (const std::string& title : figure_titles) titles += html("<th>{}</th>", title);
  if (report.has_several_runs()) titles += html("<th>change</th>");
  Html bodies;
  for (const Lineup& lineup : report.lineups) {
    Html rows;
    for (const RunRow& entry : lineup.entries) {
      if (entry.row->role != Role::limit || entry.row->is_binding_limit) rows += figures_row(report, entry);
    }
    bodies += html(R"(<tbody><tr class="case"><th colspan="{}"><span class="number">{}</span> {}</th></tr>{}</tbody>)",
                   figure_titles.size() + (report.has_several_runs() ? 3 : 2), lineup.number, lineup.first->name, rows);
  }
  return html(R"(<p class="note">The spread is the interquartile range over the median. GB/s counts each input read once
and the result written once.</p>{})",
              table(titles, bodies));
}

}  // namespace gridstride::program
