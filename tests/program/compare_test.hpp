// Runs `compare`, and reads its JSON.
#pragma once

#include <nlohmann/json.hpp>
#include <vector>

#include "program_test.hpp"

namespace gridstride::program {

class CompareCommand : public ProgramTest {
 protected:
  using json = nlohmann::json;

  json report_of(const std::string& arguments) const {
    return json::parse(output_of("gridstride compare --json - " + arguments));
  }

  // Runs `compare` on the CPU, and expects every case to pass its check.
  json expect_verified(const std::string& arguments) const {
    json report = report_of("--backend openmp " + arguments);
    const std::vector<json> rows = rows_of(report, "openmp");
    EXPECT_FALSE(rows.empty()) << arguments;
    for (const json& row : rows) EXPECT_EQ(row.at("verified"), true) << row;
    return report;
  }

  static std::vector<json> rows_of(const json& report, const std::string& backend) {
    std::vector<json> rows;
    for (const json& row : report.at("results")) {
      if (row.at("backend") == backend) rows.push_back(row);
    }
    return rows;
  }

  static std::vector<std::string> texts(const std::vector<json>& rows, const std::string& key) {
    std::vector<std::string> values;
    values.reserve(rows.size());
    for (const json& row : rows) values.push_back(row.at(key));
    return values;
  }
};

}  // namespace gridstride::program
