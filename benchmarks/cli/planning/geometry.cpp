#include <gridstride/plan/geometry.hpp>

#include "cli/parse.hpp"
#include "cli/planning/shared.hpp"

namespace gridstride::program {
namespace {

Dim3 parse_dimensions(const std::string& text, const std::string& option) {
  if (text.empty()) return {};
  Extents sizes = parse_extents(text, option);
  if (sizes.size() > 3) throw UsageError(option + " has at most three dimensions, not '" + text + "'");
  sizes.resize(3, 1);
  return {sizes[0], sizes[1], sizes[2]};
}

}  // namespace

Answer describe_geometry(const GeometryArguments& arguments) {
  const bool has_extent = !arguments.extent.empty();
  const bool has_block = !arguments.block.empty();
  if (!has_block && (!has_extent || !arguments.grid.empty())) {
    throw UsageError("geometry needs --extent to plan a launch, or --block to check one");
  }
  if (has_block && !arguments.threads.empty()) throw UsageError("--threads does not go with --block");
  Geometry geometry{parse_dimensions(arguments.extent, "--extent"), parse_dimensions(arguments.grid, "--grid"),
                    parse_dimensions(arguments.block, "--block")};
  const LaunchLimits limits = limits_for(arguments.architecture);
  if (!has_block) {
    geometry = plan_geometry(geometry.extent, limits, parse_optional(arguments.threads, "--threads").value_or(0));
  } else if (has_extent && arguments.grid.empty()) {
    geometry = plan_grid(geometry.extent, geometry.block, limits);
  }
  check_launch({geometry.grid, geometry.block, parse_optional(arguments.shared, "--shared").value_or(0),
                parse_optional(arguments.registers, "--registers").value_or(0)},
               limits);

  Answer answer{"A legal launch on " + architecture_name(limits.architecture) + "\n"};
  answer.json["arch"] = architecture_name(limits.architecture);
  const auto add = [&](const char* key, const Dim3& dimensions) {
    answer.json[key] = dimensions_json(dimensions);
    answer.text += fact_line(key, to_string(dimensions));
  };
  add("grid", geometry.grid);
  add("block", geometry.block);
  if (!has_extent) return answer;
  const Dim3 passes = geometry.passes();
  add("extent", geometry.extent);
  add("passes", passes);
  const bool strides = std::max({passes.x, passes.y, passes.z}) > 1;
  answer.json["strides"] = strides;
  answer.text += strides ? "The grid is smaller than the extent, so each thread must stride by the grid's size.\n"
                         : "Each index has a thread of its own; threads past the extent must do nothing.\n";
  return answer;
}

}  // namespace gridstride::program
