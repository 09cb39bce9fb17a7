// The commands that describe devices, launches and kernels. An empty string is an argument left out.
#pragma once

#include <functional>

#include "cli/commands.hpp"

namespace gridstride::program {

struct LaunchArguments {
  std::string architecture;
  std::string threads;
  std::string registers;
  std::string shared;
  std::string json;
};

struct DevicesArguments {
  bool skip_measuring = false;
  std::string json;
};

struct GeometryArguments : LaunchArguments {
  std::string extent;
  std::string block;
  std::string grid;
};

struct InspectArguments : LaunchArguments, ProblemArguments {
  std::string shape;
  std::string layout;
  std::string backend;
  std::string plan;
  std::string kernel;
  bool ptx = false;
  bool sass = false;
};

// A command's result in both its forms.
struct Answer;

Answer describe_devices(const DevicesArguments& arguments);
Answer describe_geometry(const GeometryArguments& arguments);
Answer describe_occupancy(const LaunchArguments& arguments);
Answer inspect_call(const InspectArguments& arguments, OpenLibrary open_library);
Answer inspect_file(const InspectArguments& arguments);

// A command as the parser needs it. `run` owns what the pointers point to.
struct PlanningCommand {
  struct Text {
    const char* name;
    const char* value_name;
    std::string* value;
    const char* help;
  };
  struct Flag {
    const char* name;
    bool* value;
    const char* help;
  };

  const char* name;
  const char* summary;
  const char* examples;
  std::function<void()> run;
  std::vector<Text> options = {};
  std::vector<Flag> flags = {};
  ProblemArguments* problem = nullptr;
};

std::vector<PlanningCommand> planning_commands(OpenLibrary open_library);

}  // namespace gridstride::program
