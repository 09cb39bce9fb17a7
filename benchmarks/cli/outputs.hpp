// Where `compare`, `sweep` and `report` put their results: a table on standard output, and --json and --html.
#pragma once

#include "report/run.hpp"

namespace gridstride::program {

class Outputs {
 public:
  // Refuses, before any work, a file that cannot be written or that is one of the `inputs`. An empty path is no file.
  Outputs(std::string json, std::string html, const std::vector<std::string>& inputs);

  // Unless standard output is taken by one of the files.
  void print(const std::string& text) const;

  void save(const Runs& runs) const;

 private:
  std::string json_;
  std::string html_;
};

// A run that starts now, with no results yet.
Run start_run(MachineFacts facts, char** argv);

}  // namespace gridstride::program
