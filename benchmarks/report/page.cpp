// The frame of the page, and what its sections share.
#include "report/page.hpp"

#include <array>

#include "cli/report.hpp"
#include "report/assets.hpp"
#include "report/sections.hpp"

namespace gridstride::program {
namespace {

struct Section {
  const char* id;
  const char* title;
  Html (*write)(const Report&);
};

constexpr std::array<Section, 8> sections{{{"machine", "Machine", machines_section},
                                           {"changes", "Changes", changes_section},
                                           {"cases", "Side by side", cases_section},
                                           {"sweeps", "Sweeps", sweeps_section},
                                           {"roofline", "Roofline", roofline_section},
                                           {"split", "Where the time goes", time_split_section},
                                           {"errors", "Errors", errors_section},
                                           {"figures", "All figures", figures_section}}};

std::string page_title(const Runs& runs) {
  if (runs.size() > 1) return fmt::format("gridstride: {} runs side by side", runs.size());
  return "gridstride on " + runs.front().facts.gpu.value_or(runs.front().facts.cpu);
}

bool only_sizes_are_swept(const Runs& runs) {
  return std::ranges::all_of(runs, [](const Run& run) {
    return std::ranges::all_of(run.sweeps, [](const SweepResult& sweep) { return sweep.knob == "size"; });
  });
}

}  // namespace

std::string colour_of(const std::string& backend) {
  for (const char* known : {"one-thread", "openmp", "cuda-native", "cuda-cublas", "cuda-default", "cuda"}) {
    if (backend.starts_with(known)) return known;
  }
  return "peer";
}

std::string duration(double ms) {
  return ms < 0.9995 ? figure(ms * 1e3, 3, " µs") : ms < 999.5 ? figure(ms, 3, " ms") : figure(ms / 1e3, 3, " s");
}

std::string processor_name(const Run& run, Side side) {
  if (side == Side::gpu) return run.facts.gpu.value_or("GPU");
  return fmt::format("{}, {} thread{}", run.facts.cpu, run.facts.threads, run.facts.threads == 1 ? "" : "s");
}

Html change_mark(const Change& change) {
  const char* kind = !change.beyond_noise ? "same" : change.is_faster() ? "faster" : "slower";
  return html(R"(<span class="{}">{}</span>)", kind, describe(change, times_sign));
}

Html table(const Html& titles, const Html& rows) {
  return html(R"(<div class="scroll" tabindex="0"><table><thead><tr>{}</tr></thead>{}</table></div>)", titles, rows);
}

bool can_draw_pages() { return !assets::chart_js.empty(); }

std::string report_page(const Runs& runs) {
  const Report report{runs};
  Html links;
  Html body;
  for (const auto& [id, usual_title, write] : sections) {
    const Html contents = write(report);
    if (contents.empty()) continue;
    const char* title = write == sweeps_section && only_sizes_are_swept(runs) ? "Time against size" : usual_title;
    links += html(R"(<a href="#{}">{}</a>)", id, title);
    body += html("<section id=\"{}\"><h2>{}</h2>\n{}</section>\n", id, title, contents);
  }
  const auto own = [](std::string_view asset) { return Html::verbatim(std::string(asset)); };
  return html(R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'">
<title>{0}</title>
<style>{1}</style>
</head>
<body>
<header><h1>{0}</h1>{2}<nav>{3}</nav></header>
<main>
<noscript><p class="note">The charts need JavaScript. The bars and tables do not.</p></noscript>
{4}</main>
<footer><p>Written by gridstride {5}.</p>
<details><summary>The charts are drawn by Chart.js, under the MIT licence.</summary><pre>{6}</pre></details></footer>
<script>{7}</script>
<script>{8}</script>
</body>
</html>
)",
              page_title(runs), own(assets::style), headline_figures(report), links, body, GRIDSTRIDE_PROGRAM_VERSION,
              assets::chart_js_licence, own(assets::chart_js), own(assets::charts))
      .markup();
}

}  // namespace gridstride::program
