#include "io/system.hpp"

#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <limits>

namespace gridstride::io {
namespace {

/// The least limit of a control group and those above it.
double least_limit(const std::string& mount, std::filesystem::path group, const char* file) {
  double least = std::numeric_limits<double>::infinity();
  for (;; group = group.parent_path()) {
    if (double limit = 0; std::ifstream(mount + (group / file).string()) >> limit) least = std::min(least, limit);
    if (!group.has_relative_path()) return least;
  }
}

/// A container or a batch job sees its host's memory, and is killed at its own limit.
double group_limit(const std::string& root) {
  double least = std::numeric_limits<double>::infinity();
  std::ifstream groups(root + "/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const std::string group = line.substr(std::min(line.find('/'), line.size()));
    if (line.starts_with("0::")) least = std::min(least, least_limit(root + "/sys/fs/cgroup", group, "memory.max"));
    if (line.find(":memory:") != std::string::npos) {
      least = std::min(least, least_limit(root + "/sys/fs/cgroup/memory", group, "memory.limit_in_bytes"));
    }
  }
  return least;
}

double bytes_of(const std::string& kibibytes) { return kibibytes.empty() ? 0 : 1024 * std::stod(kibibytes); }

}  // namespace

std::string system_fact(const std::string& path, const std::string& key) {
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    const auto colon = line.find(':');
    if (!line.starts_with(key) || colon == std::string::npos) continue;
    return line.substr(std::min(line.find_first_not_of(" \t", colon + 1), line.size()));
  }
  return {};
}

double available_memory(const std::string& root) {
  const std::string free = system_fact(root + "/proc/meminfo", "MemAvailable");
  const double machine =
      free.empty() ? double(sysconf(_SC_PHYS_PAGES)) * double(sysconf(_SC_PAGESIZE)) : bytes_of(free);
  const double held = bytes_of(system_fact(root + "/proc/self/status", "RssAnon"));
  return std::clamp(group_limit(root) - held, 0.0, machine);
}

}  // namespace gridstride::io
