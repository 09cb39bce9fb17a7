#include "cli/commands.hpp"
#include "cli/outputs.hpp"
#include "report/text.hpp"

namespace gridstride::program {

void report(const ReportArguments& arguments) {
  if (arguments.files.size() > most_runs) {
    throw UsageError("report takes at most " + std::to_string(most_runs) + " files");
  }
  if (std::ranges::count(arguments.files, "-") > 1) throw UsageError("only one file can be standard input");
  const Outputs outputs("", arguments.html, arguments.files);
  Runs runs(arguments.files.size());
  std::ranges::transform(arguments.files, runs.begin(), read_run);
  outputs.save(runs);
  outputs.print(report_text(runs));
}

}  // namespace gridstride::program
