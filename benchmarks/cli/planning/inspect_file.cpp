// `inspect` on a user's binary or cubin.
#include <fmt/format.h>

#include "cli/planning/shared.hpp"

namespace gridstride::program {
namespace {

std::vector<CompiledKernel> select_kernels(const InspectArguments& arguments) {
  const std::string& path = arguments.operation;
  std::vector<CompiledKernel> kernels = read_kernels(path);
  if (kernels.empty()) {
    if (arguments.ptx) return kernels;
    throw UsageError(path + " holds no compiled kernel; if it holds PTX alone, --ptx prints that");
  }
  if (!arguments.architecture.empty()) {
    const int only = parse_architecture(arguments.architecture);
    const std::string other = architecture_name(kernels.front().architecture);
    std::erase_if(kernels, [&](const CompiledKernel& kernel) { return kernel.architecture != only; });
    if (kernels.empty()) throw UsageError(path + " holds no code for " + architecture_name(only) + "; try " + other);
  }
  std::erase_if(kernels,
                [&](const CompiledKernel& kernel) { return !kernel_matches(kernel.symbol, arguments.kernel); });
  if (kernels.empty()) throw UsageError("--kernel " + arguments.kernel + " matches no kernel in " + path);
  return kernels;
}

}  // namespace

Answer inspect_file(const InspectArguments& arguments) {
  if (!arguments.files.empty()) throw UsageError("inspect takes one file of CUDA code at a time");
  if (!(arguments.shape + arguments.layout + arguments.backend + arguments.plan + arguments.dtype).empty() ||
      !arguments.options.empty() || !arguments.columns.empty()) {
    throw UsageError(
        "only --kernel, --arch, --threads, --shared, --ptx, --sass and --json go with a file of CUDA code");
  }
  const int threads = parse_optional(arguments.threads, "--threads").value_or(-1);
  if (threads == 0) throw UsageError("--threads must be at least 1");
  const int shared = parse_optional(arguments.shared, "--shared").value_or(0);

  Answer answer;
  answer.json["file"] = arguments.operation;
  answer.json["kernels"] = Json::array();
  std::vector<std::string> symbols;
  for (const CompiledKernel& kernel : select_kernels(arguments)) {
    const std::string architecture = architecture_name(kernel.architecture);
    answer.text += fmt::format("{}{} ({})\n", symbols.empty() ? "" : "\n", kernel_name(kernel.symbol), architecture);
    symbols.push_back(kernel.symbol);
    Json json{{"arch", architecture}, {"linked", kernel.linked}};
    const auto limits = [&] { return architecture_limits(kernel.architecture); };
    report_kernel({kernel.symbol, kernel.resources, std::max(threads, 0), shared}, limits, answer.text, json);
    if (const int bound = kernel.resources.max_threads) {
      answer.text += fact_line("launch bound", fmt::format("{} threads", bound));
    }
    if (!kernel.linked) answer.text += fact_line("not linked yet", "the linker may raise these figures");
    answer.json["kernels"].push_back(json);
  }
  add_listings(arguments, arguments.operation, symbols, answer);
  return answer;
}

}  // namespace gridstride::program
