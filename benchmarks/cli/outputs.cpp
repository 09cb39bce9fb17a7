#include "cli/outputs.hpp"

#include <fmt/chrono.h>

#include <ctime>

#include "cli/json.hpp"
#include "io/matrix_file.hpp"
#include "report/page.hpp"

namespace gridstride::program {
namespace {

// In `report --html a.json b.json`, the page's name has been forgotten and a.json would be lost.
void check_page_name(const std::string& path) {
  for (const char* extension : {".json", ".npy", ".csv", ".tsv", ".txt"}) {
    if (io::lowercase_extension(path) == extension)
      throw UsageError("--html takes the page's name, such as report.html, not " + path);
  }
}

}  // namespace

Outputs::Outputs(std::string json, std::string html, const std::vector<std::string>& inputs)
    : json_(std::move(json)), html_(std::move(html)) {
  if (!html_.empty() && !can_draw_pages()) {
    throw UsageError("--html needs Chart.js, which was not found when this program was built; see docs/reports.md");
  }
  check_page_name(html_);
  for (const std::string& output : {json_, html_}) {
    if (output.empty()) continue;
    io::check_writable(output);
    for (const std::string& input : inputs) {
      if (output != "-" && io::same_file(output, input)) throw UsageError(output + " is an input, and would be lost");
    }
  }
  if (io::same_file(json_, html_)) throw UsageError("--json and --html each need a file of their own");
}

void Outputs::print(const std::string& text) const {
  if (json_ != "-" && html_ != "-") io::write_file("-", text);
}

void Outputs::save(const Runs& runs) const {
  if (!json_.empty()) io::write_file(json_, json_text(run_json(runs.front())));
  if (!html_.empty()) io::write_file(html_, report_page(runs));
}

Run start_run(MachineFacts facts, char** argv) {
  Run run{std::move(facts), GRIDSTRIDE_PROGRAM_VERSION, fmt::format("{:%FT%TZ}", fmt::gmtime(std::time(nullptr)))};
  while (*++argv != nullptr) run.arguments.emplace_back(*argv);
  return run;
}

}  // namespace gridstride::program
