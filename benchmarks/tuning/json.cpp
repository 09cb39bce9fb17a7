#include "cli/json.hpp"

#include "tuning/results.hpp"

namespace gridstride::program {
namespace {

Json machine_json(const MachineFacts& facts) {
  Json json = json_document();
  json["gpu"] = facts.gpu ? Json(*facts.gpu) : Json();
  json["cpu"] = facts.cpu;
  json["threads"] = facts.threads;
  return json;
}

Json point_json(const Point& point) {
  Json json;
  json["series"] = point.series;
  json["value"] = point.value;
  json["status"] = name_of(point.status);
  json["median_ms"] = point.timing ? Json(point.timing->median_ms) : Json();
  json["spread"] = point.timing ? Json(point.timing->spread) : Json();
  json["bytes"] = point.bytes;
  json["flops"] = point.flops;
  json["plan"] = point.plan ? plan_json(*point.plan) : Json();
  json["note"] = point.note;
  return json;
}

Json candidate_json(const Candidate& candidate) {
  const bool timed = candidate.status == Candidate::Status::timed;
  const bool refused = candidate.status == Candidate::Status::refused;
  Json json;
  json["status"] = timed ? "timed" : refused ? "refused" : "wrong";
  json["ms"] = timed ? Json(candidate.ms) : Json();
  json["requested"] = to_string(candidate.plan);
  json["plan"] = refused ? Json() : plan_json(candidate.ran);
  return json;
}

Json tuned_case_json(const TunedCase& result) {
  Json json;
  json["case"] = result.name;
  json["backend"] = result.backend;
  json["failure"] = result.tuning ? Json() : Json(result.failure);
  if (!result.tuning) return json;
  const CallTuning& tuning = *result.tuning;
  json["key"] = to_string(tuning.key);
  json["ratio"] = result.ratio();
  json["default"] = candidate_json(tuning.baseline());
  json["tuned"] = candidate_json(tuning.best());
  for (const Candidate& candidate : tuning.candidates) json["candidates"].push_back(candidate_json(candidate));
  return json;
}

}  // namespace

Json sweep_json(const SweepResult& result) {
  Json json;
  json["case"] = result.name;
  json["knob"] = result.knob;
  for (const Point& point : result.points) json["points"].push_back(point_json(point));
  json["crossovers"] = Json::array();
  for (const auto& [series, rival, size] : result.crossovers) {
    json["crossovers"].push_back({{"series", series}, {"rival", rival}, {"size", size ? Json(*size) : Json()}});
  }
  return json;
}

std::string tuning_json(const MachineFacts& facts, const std::vector<TunedCase>& results) {
  const Verdict verdict(results);
  Json json = machine_json(facts);
  json["shapes"] = verdict.cases;
  json["within_10_percent"] = verdict.within;
  json["share_within_10_percent"] = double(verdict.within) / double(verdict.cases);
  json["unsettled"] = verdict.unsettled;
  for (const TunedCase& result : results) json["results"].push_back(tuned_case_json(result));
  return json_text(json);
}

}  // namespace gridstride::program
