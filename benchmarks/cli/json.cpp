#include "cli/json.hpp"

#include <gridstride/plan/knobs.hpp>

#include "report/run.hpp"

namespace gridstride::program {
namespace {

template <class T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

Json or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

Json row_json(const Row& row, const CaseResult& result) {
  Json json;
  json["case"] = result.name;
  json["backend"] = row.backend;
  json["side"] = name_of(row.side);
  json["role"] = name_of(row.role);
  json["status"] = name_of(row.status);
  json["verified"] =
      row.role == Role::limit || row.status == Status::yardstick ? Json() : Json(row.status == Status::ok);
  json["error"] = or_null(row.error);
  json["requested_plan"] = or_null(row.requested_plan);
  json["plan"] = row.plan ? plan_json(*row.plan) : Json();
  json["note"] = or_null(row.note);

  const Timing timing = row.timing.value_or(Timing{});
  const auto timed = [&](const Json& value) { return row.timing ? value : Json(); };
  json["median_ms"] = timed(timing.median_ms);
  json["min_ms"] = timed(timing.min_ms);
  json["max_ms"] = timed(timing.max_ms);
  json["spread"] = timed(timing.spread);
  json["runs"] = timed(timing.runs);
  json["calls_per_run"] = timed(timing.calls_per_run);
  json["gb_per_s"] = timed(billions_per_second(result.bytes, timing));
  json["gflop_per_s"] = timed(billions_per_second(result.flops, timing));
  json["first_call_ms"] = or_null(row.first_call_ms);
  json["allocation_ms"] = or_null(row.allocation_ms);
  json["transfer_ms"] = or_null(row.transfer_ms);
  json["is_binding_limit"] = row.is_binding_limit;
  json["share_of_limit"] = or_null(row.share_of_limit);
  json["speedup_over_one_thread"] = or_null(row.speedup_over_one_thread);
  json["speedup_over_peer"] = or_null(row.speedup_over_peer);
  json["peer"] = or_null(row.peer);
  return json;
}

Json case_json(const CaseResult& result) {
  Json json;
  json["case"] = result.name;
  json["operation"] = result.operation;
  json["options"] = Json::object();
  for (const auto& [name, value] : result.options) json["options"][name] = value;
  json["dtype"] = name_of(result.dtype);
  for (const Shape& shape : result.shapes) {
    Json& input = json["inputs"].emplace_back();
    input["rank"] = shape.rank;
    input["rows"] = shape.rows;
    input["columns"] = shape.columns;
    input["layout"] = shape.layout == Layout::row ? "row" : "column";
  }
  json["bytes"] = result.bytes;
  json["flops"] = result.flops;
  json["tolerance"] = result.tolerance;
  return json;
}

}  // namespace

Json json_document() {
  Json json;
  json["format_version"] = results_format_version;
  json["gridstride"] = GRIDSTRIDE_PROGRAM_VERSION;
  return json;
}

std::string json_text(const Json& json, int indent) {
  // File names need not be UTF-8.
  return json.dump(indent, ' ', false, Json::error_handler_t::replace) + '\n';
}

Json plan_json(const Plan& plan) {
  Json json;
  json["variant"] = to_string(plan.variant);
  json["strategy"] = to_string(plan.strategy);
  for_each_knob(plan, [&](const char* name, Index value) { json[name] = value; });
  json["scratch_bytes"] = plan.scratch_bytes;
  return json;
}

Json run_json(const Run& run) {
  const MachineFacts& facts = run.facts;
  Json json = json_document();
  json["date"] = run.date;
  json["arguments"] = run.arguments;
  json["gpu"] = or_null(facts.gpu);
  json["cpu"] = facts.cpu;
  json["threads"] = facts.threads;
  json["threads_are_bound"] = facts.threads_are_bound;
  json["kokkos"] = facts.kokkos;
  json["blas"] = facts.blas;
  json["blas_core"] = facts.blas_core;
  json["blas_threads"] = facts.blas_threads;
  for (const CaseResult& result : run.cases) {
    json["cases"].push_back(case_json(result));
    for (const Row& row : result.rows) json["results"].push_back(row_json(row, result));
  }
  for (const SweepResult& sweep : run.sweeps) {
    if (run.cases.empty()) {
      json.update(sweep_json(sweep));
    } else {
      json["sweeps"].push_back(sweep_json(sweep));
    }
  }
  return json;
}

}  // namespace gridstride::program
