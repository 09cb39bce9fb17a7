// Reads what cli/json.cpp and tuning/json.cpp write. Keys that it does not know are left alone.
#include <fmt/format.h>

#include <limits>
#include <map>
#include <nlohmann/json.hpp>

#include "cli/json.hpp"
#include "cli/parse.hpp"
#include "report/json_field.hpp"
#include "report/run.hpp"

namespace gridstride::program {
namespace {

constexpr std::size_t most_bytes = 64'000'000;  // some 10,000 cases

template <class Enum>
Enum read_enum(const JsonField& field, Enum last) {
  std::vector<std::string> names;
  for (int i = 0; i <= int(last); ++i) names.emplace_back(name_of(Enum(i)));
  return Enum(field.choice(names));
}

int read_int(const JsonField& field) { return int(field.count(std::numeric_limits<int>::max())); }

// A row or a point. A strategy that this version does not have is kept as its note.
template <class Measured>
void read_plan(const JsonField& field, Measured& measured) {
  if (field.is_null()) return;
  const std::string strategy = field["strategy"].text();
  Plan plan;
  plan.variant = Variant(field["variant"].choice({"automatic", "portable", "native", "vendor"}));
  plan.blocks = field["blocks"].count();
  plan.threads = read_int(field["threads"]);
  plan.items = read_int(field["items"]);
  plan.lanes = read_int(field["lanes"]);
  plan.splits = field["splits"].count();
  plan.tile_rows = read_int(field["tile_rows"]);
  plan.tile_columns = read_int(field["tile_columns"]);
  plan.scratch_bytes = std::size_t(field["scratch_bytes"].count());
  try {
    plan.strategy = parse_plan("strategy=" + strategy).strategy;
    measured.plan = plan;
  } catch (const UsageError&) {
    measured.note = fmt::format("{} {}x{}", strategy, plan.blocks, plan.threads);
  }
}

// The points of a sweep have only a median and a spread.
std::optional<Timing> read_timing(const JsonField& field, Status status) {
  if (field["median_ms"].is_null() && (is_fault(status) || status == Status::refused)) return std::nullopt;
  const double median = field["median_ms"].number();
  Timing timing{median, field["min_ms"].optional_number().value_or(median),
                field["max_ms"].optional_number().value_or(median), field["spread"].number()};
  if (!field["runs"].is_null()) timing.runs = read_int(field["runs"]);
  if (!field["calls_per_run"].is_null()) timing.calls_per_run = read_int(field["calls_per_run"]);
  return timing;
}

Row read_row(const JsonField& field) {
  Row row{.backend = field["backend"].text(),
          .side = read_enum(field["side"], Side::gpu),
          .role = read_enum(field["role"], Role::limit),
          .status = read_enum(field["status"], Status::yardstick),
          .requested_plan = field["requested_plan"].optional_text(),
          .note = field["note"].optional_text()};
  read_plan(field["plan"], row);
  row.timing = read_timing(field, row.status);
  row.first_call_ms = field["first_call_ms"].optional_number();
  row.allocation_ms = field["allocation_ms"].optional_number();
  row.transfer_ms = field["transfer_ms"].optional_number();
  row.error = field["error"].optional_number();
  // JSON has no infinity.
  if (!row.error && (row.status == Status::wrong || row.status == Status::inexact)) {
    row.error = std::numeric_limits<double>::infinity();
  }
  row.is_binding_limit = field["is_binding_limit"].flag();
  row.share_of_limit = field["share_of_limit"].optional_number();
  row.speedup_over_one_thread = field["speedup_over_one_thread"].optional_number();
  row.speedup_over_peer = field["speedup_over_peer"].optional_number();
  row.peer = field["peer"].optional_text();
  return row;
}

CaseResult read_case(const JsonField& field) {
  CaseResult result;
  result.name = field["case"].text();
  result.operation = field["operation"].text();
  for (const std::string& name : field["options"].keys()) result.options[name] = field["options"][name].text();
  result.dtype = read_enum(field["dtype"], Dtype::f64);
  for (const JsonField& input : field["inputs"].items()) {
    result.shapes.push_back({int(input["rank"].count(2)), input["rows"].count(), input["columns"].count(),
                             Layout(input["layout"].choice({"row", "column"}))});
  }
  result.bytes = field["bytes"].number();
  result.flops = field["flops"].number();
  result.tolerance = field["tolerance"].number();
  return result;
}

std::vector<CaseResult> read_cases(const JsonField& top) {
  std::vector<CaseResult> cases;
  std::map<std::string, std::size_t> positions;
  for (const JsonField& field : top["cases"].items()) {
    cases.push_back(read_case(field));
    if (!positions.emplace(cases.back().name, cases.size() - 1).second) field.refuse("has an earlier case's name");
  }
  if (cases.empty()) top["cases"].refuse("is empty");
  for (const JsonField& field : top["results"].items()) {
    const auto position = positions.find(field["case"].text());
    if (position == positions.end()) field["case"].refuse("names none of the cases");
    cases[position->second].rows.push_back(read_row(field));
  }
  for (const CaseResult& result : cases) {
    if (result.rows.empty()) top["results"].refuse("has no row for " + result.name);
  }
  return cases;
}

SweepResult read_sweep(const JsonField& top) {
  SweepResult sweep{top["case"].text(), top["knob"].text()};
  for (const JsonField& field : top["points"].items()) {
    Point point{field["series"].text(), field["value"].text(), field["bytes"].number(), field["flops"].number(),
                read_enum(field["status"], Status::yardstick)};
    point.note = field["note"].optional_text();
    point.timing = read_timing(field, point.status);
    read_plan(field["plan"], point);
    sweep.points.push_back(point);
  }
  if (sweep.points.empty()) top["points"].refuse("is empty");
  for (const JsonField& field : top["crossovers"].items()) {
    sweep.crossovers.push_back({field["series"].text(), field["rival"].text(), {}});
    if (!field["size"].is_null()) sweep.crossovers.back().size = field["size"].text();
  }
  return sweep;
}

MachineFacts read_facts(const JsonField& top) {
  MachineFacts facts;
  facts.cpu = top["cpu"].text();
  facts.threads = read_int(top["threads"]);
  if (!top["gpu"].is_null()) facts.gpu = top["gpu"].text();
  if (top["kokkos"].is_null()) return facts;  // a sweep of 0.1.0 has no more
  facts.threads_are_bound = top["threads_are_bound"].flag();
  facts.kokkos = top["kokkos"].text();
  facts.blas = top["blas"].text();
  facts.blas_core = top["blas_core"].text();
  facts.blas_threads = read_int(top["blas_threads"]);
  return facts;
}

nlohmann::json parse_file(io::InputFile& file) {
  io::Buffer<char> text(std::min(file.remaining().value_or(most_bytes), most_bytes) + 1);
  text.resize(file.read(text.data(), text.size()));
  if (text.empty()) file.refuse("it is empty");
  if (text.size() > most_bytes) file.refuse("results may take at most " + describe_bytes(most_bytes));
  try {
    return nlohmann::json::parse(text.data(), text.data() + text.size());
  } catch (const nlohmann::json::exception& error) {
    const std::string_view reason = error.what();  // [json.exception.parse_error.101] parse error at line 1, ...
    const std::size_t start = reason.find(' ') + 1;
    const std::size_t length = std::min<std::size_t>(reason.find("; last read") - start, 200);
    file.refuse("it is not JSON, or is damaged: " + io::printable(std::string(reason.substr(start, length))));
  }
}

}  // namespace

Run read_run(const std::string& path) {
  io::InputFile file(path);
  const nlohmann::json json = parse_file(file);
  const char* const foreign = "it does not hold the results of compare --json or sweep --json";
  if (!json.contains("format_version") || !json.contains("gridstride")) file.refuse(foreign);
  const JsonField top(file, json);
  if (const Index version = top["format_version"].count(); version == 0 || version > results_format_version) {
    file.refuse(fmt::format("it is in version {} of the results format, from gridstride {}; this one reads up to {}",
                            version, top["gridstride"].text(), results_format_version));
  }
  if (!json.contains("cases") && !json.contains("points")) file.refuse(foreign);

  Run run{read_facts(top), top["gridstride"].text(), top["date"].optional_text()};
  run.file = io::printable(file.name());
  if (json.contains("arguments")) {
    for (const JsonField& argument : top["arguments"].items()) run.arguments.push_back(argument.text());
  }
  if (json.contains("points")) run.sweeps.push_back(read_sweep(top));
  if (json.contains("cases")) run.cases = read_cases(top);
  if (json.contains("sweeps")) {
    for (const JsonField& sweep : top["sweeps"].items()) run.sweeps.push_back(read_sweep(sweep));
  }
  return run;
}

}  // namespace gridstride::program
