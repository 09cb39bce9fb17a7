// The commands, and their arguments as they were typed. An empty string is an argument left out.
#pragma once

#include <string>
#include <vector>

#include "harness/library.hpp"
#include "harness/results.hpp"

namespace gridstride::program {

struct ProblemArguments {
  std::string operation;
  std::vector<std::string> files;
  Options options;
  std::string dtype;
  std::vector<std::string> columns;
  std::string plans_file;
};

struct RunArguments : ProblemArguments {
  std::string output = "-";
  Options second_outputs;  // such as {"predecessors", "p.npy"}
  std::string backend;
  std::string plan;
};

struct CompareArguments : ProblemArguments {
  std::string suite;
  std::string size;
  std::string random;
  std::string seed;
  std::vector<std::string> shapes;
  std::string layout;
  std::vector<std::string> filters;
  std::vector<std::string> backends;
  std::vector<std::string> plans;
  std::vector<std::string> sizes;
  std::string json;
  std::string html;
};

struct ReportArguments {
  std::vector<std::string> files;
  std::string html;
};

void run(const RunArguments& arguments, OpenLibrary open_library);

MachineFacts describe_machine(const Machine& machine);

// Returns whether every result of the library was right. May first restart the program with `argv`.
bool compare(const CompareArguments& arguments, OpenLibrary open_library, char** argv);

void report(const ReportArguments& arguments);

}  // namespace gridstride::program
