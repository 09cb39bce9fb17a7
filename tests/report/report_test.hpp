// Starts with the results and the sweep that version 0.1.0 wrote, as h100.json and sweep.json.
#pragma once

#include "program/compare_test.hpp"

namespace gridstride::program {

class ReportCommand : public CompareCommand {
 protected:
  void SetUp() override {
    CompareCommand::SetUp();
    output_of(R"(cp "$PROGRAMS/results_v1.json" h100.json && cp "$PROGRAMS/sweep_v1.json" sweep.json)");
  }

  json saved(const std::string& name) const { return json::parse(read(name)); }

  static json& row_in(json& results, const char* name, const char* backend) {
    for (json& row : results.at("results")) {
      if (row.at("case") == name && row.at("backend") == backend) return row;
    }
    throw std::out_of_range(std::string(name) + " has no " + backend);
  }

  static void scale_times(json& row, double factor) {
    for (const char* key : {"median_ms", "min_ms", "max_ms"}) row.at(key) = row.at(key).get<double>() * factor;
  }
};

}  // namespace gridstride::program
