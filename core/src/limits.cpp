#include <gridstride/base/error.hpp>
#include <gridstride/plan/limits.hpp>

#include <algorithm>
#include <array>
#include <charconv>
#include <limits>
#include <string_view>

namespace gridstride {
namespace {

constexpr Index kib = 1024;

struct Multiprocessor {
  int architecture;
  int threads;
  Index shared_kib;
};

// From the table of compute capabilities in NVIDIA's CUDA Programming Guide. sm_88, which it omits, is taken as sm_86.
constexpr std::array<Multiprocessor, 12> multiprocessors{{{75, 1024, 64},
                                                          {80, 2048, 164},
                                                          {86, 1536, 100},
                                                          {87, 1536, 164},
                                                          {88, 1536, 100},
                                                          {89, 1536, 100},
                                                          {90, 2048, 228},
                                                          {100, 2048, 228},
                                                          {103, 2048, 228},
                                                          {110, 1536, 228},
                                                          {120, 1536, 100},
                                                          {121, 1536, 100}}};

constexpr LaunchLimits sm_13{.architecture = 13,
                             .threads_per_block = 512,
                             .block = {512, 512, 64},
                             .grid = {65535, 65535, 1},
                             .registers_per_thread = 124,
                             .registers_per_block = 16384,
                             .registers_per_multiprocessor = 16384,
                             .shared_per_block = 16 * kib,
                             .shared_per_block_opt_in = 16 * kib,
                             .shared_per_multiprocessor = 16 * kib};

constexpr LaunchLimits sm_20{.architecture = 20,
                             .threads_per_multiprocessor = 1536,
                             .grid = {65535, 65535, 65535},
                             .registers_per_thread = 63,
                             .registers_per_block = 32768,
                             .registers_per_multiprocessor = 32768};

/// Stops at the largest Index; 0 if a dimension is not positive.
Index volume(const Dim3& block) {
  if (std::min({block.x, block.y, block.z}) < 1) return 0;
  Index product = 0;
  const bool overflows =
      __builtin_mul_overflow(block.x, block.y, &product) || __builtin_mul_overflow(product, block.z, &product);
  return overflows ? std::numeric_limits<Index>::max() : product;
}

/// From sm_30 on, a warp's registers come in units of 256, and a block must fit as if its warps came in fours.
Index allocated_registers(Index threads, Index registers, const LaunchLimits& limits) {
  if (limits.architecture < 30) return threads * registers;
  return detail::round_up(registers * limits.warp, 256) * detail::round_up(detail::ceil_div(threads, limits.warp), 4);
}

}  // namespace

LaunchLimits architecture_limits(int architecture) {
  if (architecture == sm_13.architecture) return sm_13;
  if (architecture == sm_20.architecture) return sm_20;
  std::string known = "sm_13, sm_20";
  for (const Multiprocessor& entry : multiprocessors) {
    known += ", sm_" + std::to_string(entry.architecture);
    if (entry.architecture != architecture) continue;
    const Index reserved = architecture >= 80 ? kib : 0;
    return {.architecture = architecture,
            .threads_per_multiprocessor = entry.threads,
            .shared_per_block_opt_in = entry.shared_kib * kib - reserved,
            .shared_per_multiprocessor = entry.shared_kib * kib,
            .reserved_shared = reserved};
  }
  throw Error("architecture_limits", "sm_" + std::to_string(architecture) + " is unknown; the choices are " + known);
}

int parse_architecture(const std::string& name) {
  std::string digits = name;
  for (const std::string_view prefix : {"sm_", "compute_"}) {
    if (digits.starts_with(prefix)) digits.erase(0, prefix.size());
  }
  if (digits.ends_with('a') || digits.ends_with('f')) digits.pop_back();
  if (digits.size() > 2 && digits[digits.size() - 2] == '.') digits.erase(digits.size() - 2, 1);
  int architecture = 0;
  const char* end = digits.data() + digits.size();
  if (std::from_chars(digits.data(), end, architecture).ptr == end && architecture > 0) return architecture;
  throw Error("parse_architecture", "'" + name + "' is not an architecture such as sm_90");
}

std::vector<BrokenLimit> broken_limits(const Launch& launch, const LaunchLimits& limits) {
  if (limits.warp < 1) throw Error("broken_limits", "limits.warp is " + std::to_string(limits.warp));
  std::vector<BrokenLimit> broken;
  const auto within = [&](const std::string& limit, Index value, Index least, Index most, const std::string& of = "") {
    if (value >= least && value <= most) return true;
    const std::string rule = value < least ? "least " + std::to_string(least) : "most " + std::to_string(most);
    broken.push_back({limit, limit + " is " + std::to_string(value) + of + " but must be at " + rule});
    return false;
  };
  const auto within_each = [&](const std::string& what, const Dim3& value, const Dim3& most) {
    within(what + "_x", value.x, 1, most.x);
    within(what + "_y", value.y, 1, most.y);
    within(what + "_z", value.z, 1, most.z);
  };

  const Index threads = volume(launch.block);
  within_each("block", launch.block, limits.block);
  const bool threads_fit =
      within("threads_per_block", threads, 0, limits.threads_per_block, " (" + to_string(launch.block) + ")");
  within_each("grid", launch.grid, limits.grid);
  within("shared_per_block", launch.shared_bytes, 0, limits.shared_per_block_opt_in, " bytes");
  if (within("registers_per_thread", launch.registers, 0, limits.registers_per_thread) && threads_fit) {
    within("registers_per_block", allocated_registers(threads, launch.registers, limits), 0, limits.registers_per_block,
           " (" + std::to_string(threads) + " threads of " + std::to_string(launch.registers) + ", as allocated)");
  }
  return broken;
}

void check_launch(const Launch& launch, const LaunchLimits& limits) {
  std::string reasons;
  for (const BrokenLimit& broken : broken_limits(launch, limits)) {
    reasons += (reasons.empty() ? "" : "; ") + broken.message;
  }
  if (!reasons.empty()) throw Error("check_launch", reasons);
}

std::string to_string(const Dim3& dimensions) {
  return std::to_string(dimensions.x) + " x " + std::to_string(dimensions.y) + " x " + std::to_string(dimensions.z);
}

}  // namespace gridstride
