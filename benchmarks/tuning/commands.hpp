// The commands that vary a launch: sweep and tune.
#pragma once

#include "cli/commands.hpp"

namespace gridstride::program {

struct SweepArguments : CompareArguments {
  std::string knob;
  std::vector<std::string> values;
  std::string plan;
};

struct TuneArguments : CompareArguments {};

inline constexpr const char* default_plans_file = "gridstride-plans.json";

inline constexpr const char* sweep_examples =
    "  gridstride sweep copy --knob threads\n"
    "  gridstride sweep segment-reduce --knob strategy --pattern pareto\n"
    "  gridstride sweep row-distance --knob size --shape Nx64 --html sizes.html\n";

inline constexpr const char* tune_examples =
    "  gridstride tune row-distance --shape 100000x37 --plans plans.json\n"
    "  gridstride tune --random 200 --seed 1\n";

inline std::vector<std::string> knob_names() {
  return {"blocks", "threads", "items", "lanes", "splits", "tile", "strategy", "variant", "stride", "size"};
}

// Each returns whether every result of the library was right, and may first restart the program with `argv`.
bool sweep(const SweepArguments& arguments, OpenLibrary open_library, char** argv);
bool tune(const TuneArguments& arguments, OpenLibrary open_library, char** argv);

}  // namespace gridstride::program
