#include "cli/planning/commands.hpp"

#include <algorithm>
#include <filesystem>

#include "cli/planning/shared.hpp"
#include "io/matrix_file.hpp"

namespace gridstride::program {
namespace {

using Text = PlanningCommand::Text;

template <class Arguments, class Describe>
std::function<void()> answer_with(const std::shared_ptr<Arguments>& arguments, Describe describe) {
  return [arguments, describe] {
    const std::string& json = arguments->json;
    if (!json.empty()) io::check_writable(json);
    try {
      const Answer answer = describe(*arguments);
      if (json != "-") io::write_file("-", answer.text);
      if (!json.empty()) io::write_file(json, json_text(answer.json));
    } catch (const ToolkitError&) {
      throw;
    } catch (const Error& error) {
      throw UsageError(reason_of(error));
    }
  };
}

Text json_option(std::string& value) {
  return {"--json", "FILE", &value, "Also save the answer; - prints it instead of the text"};
}

Text architecture_option(LaunchArguments& arguments) {
  return {"--arch", "NAME", &arguments.architecture, "Such as sm_90; by default the first GPU"};
}

PlanningCommand devices_command() {
  const auto arguments = std::make_shared<DevicesArguments>();
  return {"devices",
          "Describe and measure the CPU and each GPU",
          "  gridstride devices\n",
          answer_with(arguments, describe_devices),
          {json_option(arguments->json)},
          {{"--no-measure", &arguments->skip_measuring, "Leave out the measured bandwidth and arithmetic"}}};
}

PlanningCommand geometry_command() {
  const auto arguments = std::make_shared<GeometryArguments>();
  return {"geometry",
          "Plan a grid for an extent, or check a launch of your own",
          "  gridstride geometry --arch sm_90 --extent 1920x1080\n"
          "  gridstride geometry --arch sm_90 --block 512x512x64\n",
          answer_with(arguments, describe_geometry),
          {architecture_option(*arguments),
           {"--extent", "XxYxZ", &arguments->extent, "The indices to cover, in one to three dimensions"},
           {"--threads", "N", &arguments->threads, "The most threads in a planned block; 256 by default"},
           {"--block", "XxYxZ", &arguments->block, "Your own block"},
           {"--grid", "XxYxZ", &arguments->grid, "Your own grid"},
           {"--registers", "N", &arguments->registers, "For each thread"},
           {"--shared", "BYTES", &arguments->shared, "For each block, static plus dynamic"},
           json_option(arguments->json)}};
}

PlanningCommand occupancy_command() {
  const auto arguments = std::make_shared<LaunchArguments>();
  return {"occupancy",
          "Count the blocks that a multiprocessor holds, and say what limits them",
          "  gridstride occupancy --arch sm_90 --threads 256 --registers 64 --shared 16384\n",
          answer_with(arguments, describe_occupancy),
          {architecture_option(*arguments),
           {"--threads", "N", &arguments->threads, "In a block; by default one of the best sizes"},
           {"--registers", "N", &arguments->registers, "For each thread; without it they set no limit"},
           {"--shared", "BYTES", &arguments->shared, "For each block, static plus dynamic; 0 by default"},
           json_option(arguments->json)}};
}

Answer inspect(const InspectArguments& arguments, OpenLibrary open_library) {
  const std::string& subject = arguments.operation;
  std::vector<std::string> names;
  for (const Operation& operation : all_operations()) names.push_back(operation.name);
  if (std::ranges::count(names, subject) > 0) return inspect_call(arguments, open_library);
  if (std::error_code ignored; std::filesystem::exists(subject, ignored)) return inspect_file(arguments);
  const std::string fault = subject.empty() ? "inspect needs an operation or a file of CUDA code"
                                            : "there is no operation or file '" + subject + "'";
  throw UsageError(fault + "; the operations are " + comma_separated(names));
}

PlanningCommand inspect_command(OpenLibrary open_library) {
  const auto arguments = std::make_shared<InspectArguments>();
  return {
      "inspect",
      "Explain an operation's plan and kernels, or list the kernels in your own binary or cubin",
      "  gridstride inspect row-distance --shape 1000000x200\n"
      "  gridstride inspect gemm --shape 4096 --backend cuda-native --sass\n"
      "  gridstride inspect ./my_program --kernel stencil --threads 128 --ptx\n",
      answer_with(arguments, [open_library](const InspectArguments& given) { return inspect(given, open_library); }),
      {{"--shape", "SHAPE", &arguments->shape, "As for compare; by default the operation's standard cases"},
       {"--layout", "row|column", &arguments->layout, "Of generated matrices; row by default"},
       {"--backend", "NAME", &arguments->backend, "Only this backend"},
       {"--plan", "PLAN", &arguments->plan, "Fields to set, such as strategy=along,threads=128"},
       {"--kernel", "TEXT", &arguments->kernel, "Only kernels whose name holds this text"},
       {"--arch", "NAME", &arguments->architecture, "For a file: only the code for this architecture"},
       {"--threads", "N", &arguments->threads, "For a file: the block size; by default one of the best"},
       {"--shared", "BYTES", &arguments->shared, "For a file: dynamic shared memory for each block"},
       json_option(arguments->json)},
      {{"--ptx", &arguments->ptx, "Print the kernels' PTX"}, {"--sass", &arguments->sass, "Print their machine code"}},
      arguments.get()};
}

}  // namespace

std::vector<PlanningCommand> planning_commands(OpenLibrary open_library) {
  return {devices_command(), geometry_command(), occupancy_command(), inspect_command(open_library)};
}

}  // namespace gridstride::program
