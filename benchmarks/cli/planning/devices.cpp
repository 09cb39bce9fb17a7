#include <fmt/format.h>

#include <gridstride/plan/gpus.hpp>

#include "cli/planning/shared.hpp"
#include "harness/cpu_facts.hpp"
#include "harness/timing.hpp"

namespace gridstride::program {
namespace {

std::string binary_size(Index bytes) {
  for (const auto& [shift, unit] : {std::pair{30, "GiB"}, {20, "MiB"}, {10, "KiB"}}) {
    if (bytes >> shift > 0) return fmt::format("{:.4g} {}", double(bytes) / double(Index{1} << shift), unit);
  }
  return fmt::format("{} bytes", bytes);
}

// Such as "0-3,8".
std::string cpu_ranges(const std::vector<int>& cpus) {
  std::string text;
  for (std::size_t first = 0, last = 0; first < cpus.size(); first = ++last) {
    while (last + 1 < cpus.size() && cpus[last + 1] == cpus[last] + 1) ++last;
    text += fmt::format("{}{}", text.empty() ? "" : ",", cpus[first]);
    if (last > first) text += fmt::format("-{}", cpus[last]);
  }
  return text;
}

Json if_known(int count) { return count > 0 ? Json(count) : Json(); }

void add_cpu_threads(const CpuFacts& facts, std::string& text, Json& json) {
  std::vector<std::string> places(facts.thread_cpus.size());
  std::ranges::transform(facts.thread_cpus, places.begin(), cpu_ranges);
  json["threads"] = places.size();
  json["binding"] = facts.binding;
  json["thread_cpus"] = places;
  text += fact_line("OpenMP threads", std::to_string(places.size()));
  text += fact_line("thread binding",
                    facts.binding == "false"
                        ? fmt::format("none: each may run on CPUs {} (OMP_PROC_BIND=spread binds them)", places[0])
                        : fmt::format("{}: on CPUs {}", facts.binding, comma_separated(places)));
}

void add_cpu_rates(Processor& cpu, std::string& text, Json& json) {
  const Probe copy = fastest_probe(cpu, cpu.copy_probes());
  const double bandwidth = copy.amount / time_in_turns(cpu, {{copy.call}})[0].median_ms / 1e6;
  json["measured_gb_per_s"] = bandwidth;
  text += fact_line("measured bandwidth", fmt::format("{:.1f} GB/s read plus written ({})", bandwidth, copy.method));
  for (const Dtype dtype : {Dtype::f32, Dtype::f64}) {
    const Probe probe = cpu.arithmetic_probe(dtype);
    const double peak = probe.amount / time_in_turns(cpu, {{probe.call}})[0].min_ms / 1e6;
    json[fmt::format("measured_{}_gflop_per_s", name_of(dtype))] = peak;
    text += fact_line(fmt::format("measured {} peak", name_of(dtype)), fmt::format("{:.1f} GFLOP/s", peak));
  }
}

Json add_cpu(bool measure, std::string& text) {
  const std::unique_ptr<Processor> cpu = open_cpu();
  const CpuFacts facts = describe_cpu();
  Json json{{"name", cpu->name()},
            {"sockets", if_known(facts.sockets)},
            {"cores", if_known(facts.cores)},
            {"hardware_threads", facts.hardware_threads},
            {"vector_bits", facts.vector_bits},
            {"hardware_vector_bits", facts.hardware_vector_bits},
            {"caches", Json::array()}};
  text += "CPU: " + cpu->name() + "\n";
  if (facts.sockets > 0) text += fact_line("sockets", std::to_string(facts.sockets));
  text += fact_line("cores", facts.cores > 0 ? std::to_string(facts.cores) : "unknown");
  text += fact_line("hardware threads", std::to_string(facts.hardware_threads));
  text += fact_line("vector width", fmt::format("{} bits in this build ({} f32); the CPU has {}", facts.vector_bits,
                                                facts.vector_bits / 32, facts.hardware_vector_bits));
  for (const Cache& cache : facts.caches) {
    json["caches"].push_back(
        {{"level", cache.level}, {"bytes", cache.bytes}, {"shared_by", if_known(cache.shared_by)}});
    const std::string sharing = cache.shared_by > 1 ? fmt::format(", shared by {} threads", cache.shared_by) : "";
    text += fact_line(fmt::format("L{} cache", cache.level), binary_size(cache.bytes) + sharing);
  }
  add_cpu_threads(facts, text, json);
  for (const char* key : {"measured_gb_per_s", "measured_f32_gflop_per_s", "measured_f64_gflop_per_s"}) json[key] = {};
  if (measure) add_cpu_rates(*cpu, text, json);
  return json;
}

Json gpu_json(int index, const GpuFacts& gpu) {
  const LaunchLimits& limits = gpu.limits;
  return {{"index", index},
          {"name", gpu.name},
          {"arch", architecture_name(limits.architecture)},
          {"multiprocessors", gpu.multiprocessors},
          {"clock_mhz", gpu.clock_hz / 1e6},
          {"warp_size", limits.warp},
          {"threads_per_block", limits.threads_per_block},
          {"threads_per_multiprocessor", limits.threads_per_multiprocessor},
          {"blocks_per_multiprocessor", gpu.blocks_per_multiprocessor},
          {"max_block", dimensions_json(limits.block)},
          {"max_grid", dimensions_json(limits.grid)},
          {"registers_per_thread", limits.registers_per_thread},
          {"registers_per_block", limits.registers_per_block},
          {"registers_per_multiprocessor", limits.registers_per_multiprocessor},
          {"shared_per_block", limits.shared_per_block},
          {"shared_per_block_opt_in", limits.shared_per_block_opt_in},
          {"shared_per_multiprocessor", limits.shared_per_multiprocessor},
          {"l2_bytes", gpu.l2_bytes},
          {"memory_bytes", gpu.memory_bytes},
          {"theoretical_gb_per_s", gpu.theoretical_bandwidth / 1e9},
          {"measured_gb_per_s", nullptr}};
}

std::string gpu_text(int index, const GpuFacts& gpu) {
  const LaunchLimits& limits = gpu.limits;
  return fmt::format("\nGPU {}: {} ({})\n", index, gpu.name, architecture_name(limits.architecture)) +
         fact_line("multiprocessors", fmt::format("{} at {:.0f} MHz", gpu.multiprocessors, gpu.clock_hz / 1e6)) +
         fact_line("warp size", std::to_string(limits.warp)) +
         fact_line("threads",
                   fmt::format("{} a block; {} a multiprocessor, in up to {} blocks", limits.threads_per_block,
                               limits.threads_per_multiprocessor, gpu.blocks_per_multiprocessor)) +
         fact_line("block dimensions", to_string(limits.block)) + fact_line("grid dimensions", to_string(limits.grid)) +
         fact_line("registers", fmt::format("{} a thread; {} a block; {} a multiprocessor", limits.registers_per_thread,
                                            limits.registers_per_block, limits.registers_per_multiprocessor)) +
         fact_line(
             "shared memory",
             fmt::format("{} a block, or {} on request; {} a multiprocessor", binary_size(limits.shared_per_block),
                         binary_size(limits.shared_per_block_opt_in), binary_size(limits.shared_per_multiprocessor))) +
         fact_line("L2 cache", binary_size(gpu.l2_bytes)) + fact_line("memory", binary_size(gpu.memory_bytes)) +
         fact_line("theoretical bandwidth", fmt::format("{:.0f} GB/s", gpu.theoretical_bandwidth / 1e9));
}

Json add_gpu(int index, bool measure, std::string& text) {
  const GpuFacts gpu = describe_gpu(index);
  Json json = gpu_json(index, gpu);
  text += gpu_text(index, gpu);
  if (!measure) return json;
  try {
    const double bandwidth = measure_gpu_bandwidth(index) / 1e9;
    json["measured_gb_per_s"] = bandwidth;
    text += fact_line("measured bandwidth", fmt::format("{:.0f} GB/s read plus written", bandwidth));
  } catch (const ToolkitError& error) {  // a GPU that is full or held by another process still has its facts
    json["note"] = reason_of(error);
    text += fact_line("measured bandwidth", "unknown: " + reason_of(error));
  }
  return json;
}

}  // namespace

Answer describe_devices(const DevicesArguments& arguments) {
  Answer answer;
  answer.json["cpu"] = add_cpu(!arguments.skip_measuring, answer.text);
  Json gpus = Json::array();
  std::string note;
  try {
    const int count = gpu_count();
    for (int index = 0; index < count; ++index) gpus.push_back(add_gpu(index, !arguments.skip_measuring, answer.text));
    if (count == 0) note = "no GPU: the NVIDIA driver shows none";
    if (count > 0 && !cuda_build) note = "this is a CPU-only build, so its operations do not run on a GPU";
  } catch (const ToolkitError& error) {
    note = (gpus.empty() ? "no GPU: " : "no further GPU: ") + reason_of(error);
  }
  answer.json["gpus"] = gpus;
  answer.json["gpu_note"] = note.empty() ? Json() : Json(note);
  if (!note.empty()) answer.text += "\nNote: " + note + "\n";
  return answer;
}

}  // namespace gridstride::program
