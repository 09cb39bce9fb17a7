// The command line. No other file includes CLI11, which is slow to compile.
#include "cli/program.hpp"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <iostream>

#include "cli/commands.hpp"
#include "cli/planning/commands.hpp"
#include "io/errors.hpp"
#include "tuning/commands.hpp"

namespace gridstride::program {
namespace {

constexpr const char* run_examples =
    "  gridstride run row-distance a.npy b.npy --metric sqeuclidean -o distances.csv\n"
    "  gridstride run reduce table.csv --op mean --axis 0\n";

constexpr const char* compare_examples =
    "  gridstride compare\n"
    "  gridstride compare --html report.html\n"
    "  gridstride compare row-distance a.npy b.npy\n"
    "  gridstride compare gemm --shape 2048 --shape 100000x8x8 --dtype f64\n"
    "  gridstride compare row-distance --shape 100000x37 --plan default --plan strategy=across\n"
    "  gridstride compare --suite reference --filter gemm --json results.json\n";

constexpr const char* report_examples =
    "  gridstride report results.json --html report.html\n"
    "  gridstride report yesterday.json today.json\n";

constexpr const char* html_help = "Also write a page with charts, which opens offline";
constexpr const char* plan_help = "A launch plan, such as strategy=along,threads=128,items=4";
constexpr const char* plans_help = "Tuned plans, from tune";

std::string value_name(const Option& option) {
  if (option.kind == Option::Kind::choice) return " " + CLI::detail::join(option.choices, "|");
  return option.kind == Option::Kind::number ? " NUMBER" : option.kind == Option::Kind::file ? " FILE" : "";
}

std::string operations_help() {
  std::string text = "Operations:\n";
  for (const Operation& operation : all_operations()) {
    text += "  " + operation.name;
    std::size_t left = operation.inputs.size();
    for (const std::string& input : operation.inputs) {
      text += left-- > operation.optional_inputs ? " " + input : " [" + input + "]";
    }
    for (const Option& option : operation.options) text += " [" + dashed(option.name) + value_name(option) + "]";
    text += "\n      " + operation.summary + "\n";
  }
  return text;
}

std::string backend_names() {
  std::vector<std::string> names;
  for (const Backend& backend : all_backends()) names.push_back(backend.name);
  return comma_separated(names);
}

CLI::Option* add_text(CLI::App& command, const std::string& name, const char* value_name, std::string& value,
                      const std::string& help) {
  return command.add_option(name, value, help)->type_name(value_name);
}

// Each use takes one value, so that files may follow it.
CLI::Option* add_repeatable(CLI::App& command, const std::string& name, const char* value_name,
                            std::vector<std::string>& values, const std::string& help) {
  return command.add_option(name, values, help)->type_name(value_name)->allow_extra_args(false);
}

void add_problem_arguments(CLI::App& command, ProblemArguments& arguments, const char* examples) {
  add_text(command, "operation", "", arguments.operation, "One of the operations below");
  command.add_option("files", arguments.files, ".npy or text files; - is standard input")->type_name("");
  add_text(command, "--dtype", "f32|f64", arguments.dtype,
           "Default: f64 for text, a .npy's own, f32 for generated data");
  add_repeatable(command, "--columns", "LIST", arguments.columns,
                 "The columns to read: names, numbers from 1 or ranges")
      ->delimiter(',');
  for (const Operation& operation : all_operations()) {
    for (const Option& option : operation.options) {
      if (command.get_option_no_throw(dashed(option.name)) != nullptr) continue;
      const auto store = [&arguments, name = option.name](const std::string& value) {
        arguments.options[name] = value;
      };
      constexpr const char* help = "See the operations below";
      if (option.kind == Option::Kind::flag) {
        command.add_flag_callback(
            "--" + option.name, [store] { store("yes"); }, help);
      } else {
        command.add_option_function<std::string>(dashed(option.name), store, help)->type_name("VALUE");
      }
    }
  }
  command.footer(operations_help() + "\nExamples:\n" + examples);
}

CLI::App* add_run(CLI::App& app, RunArguments& arguments) {
  CLI::App& command = *app.add_subcommand("run", "Compute an operation on your files");
  add_text(command, "-o,--output", "FILE", arguments.output, ".csv, .tsv or .npy; by default CSV on standard output");
  for (const Operation& operation : all_operations()) {
    const std::string& name = operation.second_output;
    if (name.empty()) continue;
    const auto store = [&arguments, name](const std::string& file) { arguments.second_outputs[name] = file; };
    command.add_option_function<std::string>("--" + name, store, "A second result of " + operation.name)
        ->type_name("FILE");
  }
  add_text(command, "--backend", "NAME", arguments.backend, backend_names() + "; by default the library chooses");
  add_text(command, "--plan", "PLAN", arguments.plan, plan_help);
  add_text(command, "--plans", "FILE", arguments.plans_file, plans_help);
  add_problem_arguments(command, arguments, run_examples);
  command.get_option("operation")->required();
  return &command;
}

CLI::App* add_compare(CLI::App& app, CompareArguments& arguments) {
  CLI::App& command = *app.add_subcommand("compare", "Verify and time every backend beside its peers");
  add_text(command, "--suite", "NAME", arguments.suite, "standard (the default), reference or survey");
  add_text(command, "--size", "N", arguments.size, "Elements in the standard set's vectors; a survey's most bytes");
  add_text(command, "--random", "COUNT", arguments.random, "Shapes in a survey; 200 by default");
  add_text(command, "--seed", "N", arguments.seed, "Of a survey; 1 by default");
  add_repeatable(command, "--shape", "SHAPE", arguments.shapes,
                 "Generate data: N, ROWSxCOLUMNS, or for gemm and pairs MxNxK");
  add_text(command, "--layout", "row|column", arguments.layout,
           "Of generated matrices; row by default. column,row sets A and B apart");
  add_repeatable(command, "--filter", "TEXT", arguments.filters, "Only cases whose name holds one of these texts");
  add_repeatable(command, "--backend", "NAME", arguments.backends, "Only these of " + backend_names());
  add_repeatable(command, "--plan", "PLAN", arguments.plans, std::string(plan_help) + "; a row for each");
  add_text(command, "--plans", "FILE", arguments.plans_file, plans_help);
  add_text(command, "--json", "FILE", arguments.json, "Also save the results; - prints them instead of the table");
  add_text(command, "--html", "FILE", arguments.html, html_help);
  add_repeatable(command, "--sizes", "auto|none|LIST", arguments.sizes,
                 "Also time each operation at these sizes; auto with --html, else none")
      ->delimiter(',');
  add_problem_arguments(command, arguments, compare_examples);
  return &command;
}

CLI::App* add_report(CLI::App& app, ReportArguments& arguments) {
  CLI::App& command = *app.add_subcommand("report", "Show saved runs side by side, and mark what changed");
  command.add_option("files", arguments.files, "From compare --json or sweep --json; the first is the baseline")
      ->type_name("")
      ->required();
  add_text(command, "--html", "FILE", arguments.html, html_help);
  command.footer(std::string("Examples:\n") + report_examples);
  return &command;
}

// The command runs as soon as its arguments are parsed.
void add_planning_command(CLI::App& app, const PlanningCommand& planning) {
  CLI::App& command = *app.add_subcommand(planning.name, planning.summary)->callback(planning.run);
  for (const auto& option : planning.options) {
    add_text(command, option.name, option.value_name, *option.value, option.help);
  }
  for (const auto& flag : planning.flags) command.add_flag(flag.name, *flag.value, flag.help);
  command.footer(std::string("Examples:\n") + planning.examples);
  if (planning.problem != nullptr) add_problem_arguments(command, *planning.problem, planning.examples);
}

CLI::App& add_measuring(CLI::App& app, const char* name, const char* summary, CompareArguments& arguments,
                        const char* examples) {
  CLI::App& command = *app.add_subcommand(name, summary);
  add_repeatable(command, "--shape", "SHAPE", arguments.shapes, "Generate data: N, ROWSxCOLUMNS, or for gemm MxNxK");
  add_text(command, "--layout", "row|column", arguments.layout, "Of generated matrices");
  add_repeatable(command, "--backend", "NAME", arguments.backends, "Any of " + backend_names());
  add_text(command, "--json", "FILE", arguments.json, "Also save the results; - prints them instead of the table");
  add_problem_arguments(command, arguments, examples);
  return command;
}

CLI::App& add_sweep(CLI::App& app, SweepArguments& arguments) {
  CLI::App& command = add_measuring(app, "sweep", "Time an operation as one knob varies", arguments, sweep_examples);
  add_text(command, "--knob", "NAME", arguments.knob, comma_separated(knob_names()))->required();
  add_repeatable(command, "--values", "LIST", arguments.values, "The knob's values")->delimiter(',');
  add_text(command, "--plan", "PLAN", arguments.plan, "Knobs to hold fixed, such as threads=128,items=4");
  add_text(command, "--html", "FILE", arguments.html, html_help);
  command.get_option("operation")->required();
  return command;
}

CLI::App& add_tune(CLI::App& app, TuneArguments& arguments) {
  CLI::App& command = add_measuring(app, "tune", "Search for faster plans, and save them", arguments, tune_examples);
  add_text(command, "--plans", "FILE", arguments.plans_file,
           std::string("To merge into; ") + default_plans_file + " by default");
  add_text(command, "--suite", "NAME", arguments.suite, "standard (the default) or reference");
  add_repeatable(command, "--filter", "TEXT", arguments.filters, "Only cases whose name holds one of these texts");
  add_text(command, "--random", "COUNT", arguments.random, "Check the default plans on so many random shapes");
  add_text(command, "--seed", "N", arguments.seed, "Of the random shapes; 1 by default");
  return command;
}

// CLI11 would only say that a command is required.
void require_known_command(CLI::App& app, int argc, char** argv) {
  if (argc > 1 && argv[1][0] == '-') return;
  std::vector<std::string> names;
  for (const CLI::App* command : app.get_subcommands({})) {
    if (argc > 1 && command->get_name() == argv[1]) return;
    names.push_back(command->get_name());
  }
  const std::string fault = argc > 1 ? "there is no command '" + std::string(argv[1]) + "'" : "a command is needed";
  throw UsageError(fault + "; the commands are " + comma_separated(names) + " (see --help)");
}

std::string options_of_chosen_command(const CLI::App& app) {
  const CLI::App& command = app.get_subcommands().empty() ? app : *app.get_subcommands().front();
  std::vector<std::string> names;
  for (const CLI::Option* option : command.get_options()) {
    if (option->nonpositional()) names.push_back(option->get_name());
  }
  return "the options of " + command.get_name() + " are " + comma_separated(names);
}

int fail(int status, const std::string& message) {
  std::cerr << "gridstride: " << message << '\n';
  return status;
}

}  // namespace

int run_program(int argc, char** argv, OpenLibrary open_library) {
  CLI::App app("Runs, verifies and times gridstride's dense kernels on the CPU and the GPU.", "gridstride");
  app.set_version_flag("--version", GRIDSTRIDE_PROGRAM_VERSION);
  app.require_subcommand(1);
  app.footer(std::string("Examples:\n") + run_examples + compare_examples + report_examples);
  RunArguments run_arguments;
  CompareArguments compare_arguments;
  const CLI::App* run_command = add_run(app, run_arguments);
  const CLI::App* compare_command = add_compare(app, compare_arguments);
  ReportArguments report_arguments;
  const CLI::App* report_command = add_report(app, report_arguments);
  for (const PlanningCommand& command : planning_commands(open_library)) add_planning_command(app, command);
  SweepArguments sweep_arguments;
  TuneArguments tune_arguments;
  const CLI::App& sweep_command = add_sweep(app, sweep_arguments);
  const CLI::App& tune_command = add_tune(app, tune_arguments);

  try {
    require_known_command(app, argc, argv);
    app.parse(argc, argv);
    if (run_command->parsed()) {
      run(run_arguments, open_library);
    } else if (report_command->parsed()) {
      report(report_arguments);
    } else if (sweep_command.parsed() || tune_command.parsed()) {
      const bool right = sweep_command.parsed() ? sweep(sweep_arguments, open_library, argv)
                                                : tune(tune_arguments, open_library, argv);
      if (!right) return fail(1, "a plan failed or gave a wrong result");
    } else if (compare_command->parsed() && !compare(compare_arguments, open_library, argv)) {
      return fail(1, "a backend failed or gave a wrong result");
    }
    return 0;
  } catch (const CLI::Success& help) {
    return app.exit(help);
  } catch (const CLI::ExtrasError& error) {
    return fail(2, std::string(error.what()) + "; " + options_of_chosen_command(app));
  } catch (const CLI::ParseError& error) {
    return fail(2, std::string(error.what()) + " (see --help)");
  } catch (const UsageError& error) {
    return fail(2, error.what());
  } catch (const io::InputError& error) {
    return fail(2, error.what());
  } catch (const std::bad_alloc&) {
    return fail(1, "out of memory");
  } catch (const std::exception& error) {
    return fail(1, error.what());
  }
}

}  // namespace gridstride::program
