#include "harness/cpu_facts.hpp"

#include <gridstride/base/memory.hpp>

#include <omp.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cctype>
#include <fstream>
#include <set>

namespace gridstride::program {
namespace {

// Empty where the system does not say.
std::string cpu_fact(int cpu, const std::string& name) {
  std::string word;
  std::ifstream("/sys/devices/system/cpu/cpu" + std::to_string(cpu) + "/" + name) >> word;
  return word;
}

// The bits set in a mask such as "00ff,000000ff".
int count_cpus(const std::string& mask) {
  int count = 0;
  for (const char digit : mask) {
    if (std::isxdigit(digit) != 0) count += std::popcount(std::stoul(std::string(1, digit), nullptr, 16));
  }
  return count;
}

std::vector<Cache> data_caches(int cpu) {
  std::vector<Cache> caches;
  for (int index = 0;; ++index) {
    const auto fact = [&](const char* name) {
      return cpu_fact(cpu, "cache/index" + std::to_string(index) + "/" + name);
    };
    if (fact("level").empty()) break;
    if (fact("type") == "Instruction" || fact("size").empty()) continue;
    caches.push_back({std::stoi(fact("level")), 1024 * std::stoll(fact("size")), count_cpus(fact("shared_cpu_map"))});
  }
#ifdef _SC_LEVEL1_DCACHE_SIZE
  // Some containers hide those files, and the C library asks the processor itself.
  if (!caches.empty()) return caches;
  int level = 0;
  for (const int name : {_SC_LEVEL1_DCACHE_SIZE, _SC_LEVEL2_CACHE_SIZE, _SC_LEVEL3_CACHE_SIZE}) {
    ++level;
    if (const Index bytes = sysconf(name); bytes > 0) caches.push_back({level, bytes});
  }
#endif
  return caches;
}

std::vector<int> cpus_of_this_thread() {
  std::vector<int> cpus;
#ifdef __linux__
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) != 0) return cpus;
  for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
    if (CPU_ISSET(cpu, &allowed)) cpus.push_back(cpu);
  }
#endif
  return cpus;
}

constexpr int built_vector_bits = 8 * detail::cpu_vector_bytes;

int hardware_vector_bits() {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512f")) return 512;
  if (__builtin_cpu_supports("avx")) return 256;
#endif
  return built_vector_bits;
}

}  // namespace

CpuFacts describe_cpu() {
  CpuFacts facts;
  facts.hardware_threads = int(sysconf(_SC_NPROCESSORS_ONLN));
  std::set<std::string> cores;
  std::set<std::string> sockets;
  for (int cpu = 0; cpu < sysconf(_SC_NPROCESSORS_CONF); ++cpu) {
    cores.insert(cpu_fact(cpu, "topology/thread_siblings_list"));
    sockets.insert(cpu_fact(cpu, "topology/physical_package_id"));
  }
  facts.cores = int(cores.size() - cores.count(""));
  facts.sockets = int(sockets.size() - sockets.count(""));
  facts.vector_bits = built_vector_bits;
  facts.hardware_vector_bits = hardware_vector_bits();

  constexpr std::array bindings{"false", "true", "primary", "close", "spread"};
  facts.binding = bindings.at(std::size_t(omp_get_proc_bind()));
#pragma omp parallel
  {
#pragma omp single
    facts.thread_cpus.resize(std::size_t(omp_get_num_threads()));
    facts.thread_cpus[std::size_t(omp_get_thread_num())] = cpus_of_this_thread();
  }
  facts.caches = data_caches(facts.thread_cpus[0].empty() ? 0 : facts.thread_cpus[0][0]);
  return facts;
}

}  // namespace gridstride::program
