// The top of the page: the headline figures, the machines, and what changed between runs.
#include <cmath>

#include "cli/report.hpp"
#include "report/sections.hpp"

namespace gridstride::program {
namespace {

Html tile(const std::string& value, const std::string& meaning, const std::string& detail, const char* tone = "") {
  return html(R"(<div class="tile {}"><strong>{}</strong><span>{}</span><small>{}</small></div>)", tone, value, meaning,
              detail);
}

Html verdict_tile(const Runs& runs) {
  std::size_t right = 0;
  std::size_t faults = 0;
  const auto count = [&](Status status) {
    right += status == Status::ok ? 1 : 0;
    faults += is_fault(status) ? 1 : 0;
  };
  for (const Run& run : runs) {
    for (const CaseResult& result : run.cases) {
      for (const Row& row : result.rows) {
        if (row.role == Role::library) count(row.status);
      }
    }
    if (!run.cases.empty() && !has_fault(run)) continue;  // then the cases speak for the run
    for (const SweepResult& sweep : run.sweeps) {
      for (const Point& point : sweep.points) count(point.status);
    }
  }
  const char* detail = "against an independent reference";
  if (faults > 0)
    return tile(fmt::format("{} of {}", faults, right + faults), "results wrong or failed", detail, "bad");
  return tile(fmt::format("{0} of {0}", right), "results verified", detail, right > 0 ? "good" : "");
}

Html median_tile(std::vector<double> values, const std::string& meaning, int digits, const char* unit) {
  if (values.empty()) return {};
  std::ranges::sort(values);
  const double median = (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
  const auto shown = [&](double value) { return figure(value, digits, unit); };
  return tile(shown(median), meaning,
              values.size() == 1 ? "in one case"
                                 : fmt::format("median of {} cases, {} to {}", values.size(), shown(values.front()),
                                               shown(values.back())));
}

bool has_yardstick(const CaseResult& result, Side side) {
  return std::ranges::any_of(result.rows,
                             [&](const Row& row) { return row.side == side && row.status == Status::yardstick; });
}

// Of the fastest backend on the GPU if the run used one, and else on the CPU.
Html speed_tiles(const Report& report) {
  const auto on_gpu = [](const Lineup& lineup) { return fastest(lineup, 0, Side::gpu) != nullptr; };
  const Side side = std::ranges::any_of(report.lineups, on_gpu) ? Side::gpu : Side::cpu;
  std::vector<double> of_limit;
  std::vector<double> over_peer;
  std::vector<double> over_slower;
  for (const Lineup& lineup : report.lineups) {
    const RunRow* best = fastest(lineup, 0, side);
    if (best == nullptr) continue;
    const Row& row = *best->row;
    if (row.share_of_limit) of_limit.push_back(100 * *row.share_of_limit);
    if (row.speedup_over_peer && !has_yardstick(*best->result, side)) over_peer.push_back(*row.speedup_over_peer);
    if (side == Side::cpu) {
      if (row.speedup_over_one_thread) over_slower.push_back(*row.speedup_over_one_thread);
    } else if (const RunRow* cpu = fastest(lineup, 0, Side::cpu)) {
      over_slower.push_back(cpu->row->timing->median_ms / row.timing->median_ms);
    }
  }
  const bool gpu = side == Side::gpu;
  Html tiles = median_tile(of_limit, gpu ? "of the GPU's measured limit" : "of the CPU's measured limit", 2, "%");
  tiles += median_tile(over_peer, "the speed of the best peer", 3, times_sign);
  tiles += median_tile(over_slower, gpu ? "the CPU's speed, data in place" : "one thread's speed", 2, times_sign);
  return tiles;
}

Html change_tiles(const Report& report) {
  const std::vector<NamedChange> changes = list_changes(report.runs, report.lineups);
  if (changes.empty()) return {};
  const auto counted = [&](bool faster, const char* meaning, const char* tone) {
    const std::size_t count = count_beyond_noise(changes, faster);
    return tile(std::to_string(count), meaning, fmt::format("of {} timed in an earlier run too", changes.size()),
                count > 0 ? tone : "");
  };
  return html("{}{}", counted(false, "slower beyond the noise", "bad"),
              counted(true, "faster beyond the noise", "good"));
}

// So that it can be pasted into a shell, whatever the files were called.
std::string shell_word(const std::string& word) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || std::string_view("-_=+.,/:").find(char(c)) != std::string_view::npos;
  };
  if (!word.empty() && std::ranges::all_of(word, is_plain)) return word;
  std::string quoted = "'";
  for (const char c : word) quoted += c == '\'' ? "'\\''" : std::string(1, c);
  return quoted + "'";
}

Html fact(const char* name, const Html& value) {
  return value.empty() ? value : html("<dt>{}</dt><dd>{}</dd>", name, value);
}

Html processor_facts(const Run& run, Side side) {
  const Roofs roofs = find_roofs(run, side);
  std::vector<std::string> rates;
  if (roofs.gb_per_s > 0) rates.push_back("copies " + figure(roofs.gb_per_s, 3, " GB/s"));
  for (const auto& [dtype, rate] : roofs.gflop_per_s) {
    rates.push_back((rate < 1000 ? figure(rate, 3, " GFLOP/s in ") : figure(rate / 1000, 3, " TFLOP/s in ")) +
                    name_of(dtype));
  }
  Html facts = html("<b>{}</b>", processor_name(run, side));
  if (side == Side::cpu && !run.facts.kokkos.empty() && !run.facts.threads_are_bound) facts += Html(", not bound");
  if (!rates.empty()) facts += html("<br>Measured: {}", comma_separated(rates));
  return facts;
}

Html machine_card(const Report& report, std::size_t position) {
  const Run& run = report.runs[position];
  const MachineFacts& facts = run.facts;
  Html list = fact("GPU", facts.gpu ? processor_facts(run, Side::gpu) : Html("none in this build"));
  list += fact("CPU", processor_facts(run, Side::cpu));
  std::string software = "gridstride " + run.version;
  if (!facts.kokkos.empty()) {
    software += fmt::format("; Kokkos {}; {} with {} kernels on {} threads", facts.kokkos,
                            facts.blas.substr(0, facts.blas.find(' ', facts.blas.find(' ') + 1)), facts.blas_core,
                            facts.blas_threads);
  }
  list += fact("Software", Html(software));
  list += fact("Date", Html(run.date));
  Html command;
  for (const std::string& argument : run.arguments) command += html(" <span>{}</span>", shell_word(argument));
  if (!command.empty()) list += fact("Command", html("<code>gridstride{}</code>", command));
  const Html heading = report.has_several_runs() ? html("<h3>{}{}</h3>", report.badge(position), run.file) : Html();
  return html("<article>{}<dl>{}</dl></article>\n", heading, list);
}

}  // namespace

Roofs find_roofs(const Run& run, Side side) {
  Roofs roofs;
  for (const CaseResult& result : run.cases) {
    for (const Row& row : result.rows) {
      if (row.role != Role::limit || row.side != side || !row.timing) continue;
      const bool copies = row.backend.starts_with("bandwidth");
      if (!copies && !row.backend.starts_with("arithmetic")) continue;
      const double rate = billions_per_second(copies ? result.bytes : result.flops, *row.timing);
      if (!std::isnormal(rate)) continue;
      double& roof = copies ? roofs.gb_per_s : roofs.gflop_per_s[result.dtype];
      roof = std::max(roof, rate);
    }
  }
  return roofs;
}

Html headline_figures(const Report& report) {
  return html(R"(<div class="tiles">{}{}</div>)", verdict_tile(report.runs),
              report.has_several_runs() ? change_tiles(report) : speed_tiles(report));
}

Html machines_section(const Report& report) {
  Html cards;
  for (std::size_t i = 0; i < report.runs.size(); ++i) cards += machine_card(report, i);
  return html(R"(<div class="wide cards">{}</div>)", cards);
}

Html changes_section(const Report& report) {
  if (!report.has_several_runs()) return {};
  const std::vector<NamedChange> changes = list_changes(report.runs, report.lineups);
  Html rows;
  for (const auto& [subject, backend, run, change] : changes) {
    if (!change.beyond_noise) continue;
    rows += html("<tr><td class=\"text\">{}<br>{}{}</td><td>{}</td><td>{}</td><td>{}</td><td>{}</td></tr>\n", subject,
                 report.badge(run), backend, change_mark(change), duration(change.before_ms), duration(change.after_ms),
                 figure(100 * change.noise, 1, "%"));
  }
  const Html titles = html(R"(<th class="text">case</th><th>change</th><th>before</th><th>after</th><th>noise</th>)");
  return html(R"(<p>{}</p><p class="note">The noise is both runs' spreads plus, on the same processor, the drift of its
measured limits. It is at least 5% and 2 µs. A change must pass it, and the two ranges of times must not overlap.</p>{})",
              summarise(changes), rows.empty() ? rows : table(titles, rows));
}

}  // namespace gridstride::program
