#include <gridstride/base/error.hpp>
#include <gridstride/plan/request.hpp>

#include <algorithm>
#include <bit>
#include <limits>

namespace gridstride::detail {
namespace {

// Half of what a league may be, so that a step past the last block still fits an int.
constexpr Index max_blocks = std::numeric_limits<int>::max() / 2;
constexpr Index max_per_tile = Index{1} << 16;

}  // namespace

void Request::refuse(const std::string& reason) const { throw Error(call, reason); }

Plan Request::start(Strategy preferred, std::initializer_list<Strategy> legal, int thread_limit) const {
  const auto within = [&](const char* field, Index value, Index limit) {
    if (value < 0 || value > limit) {
      refuse(std::string("plan.") + field + " is " + std::to_string(value) + " but must be between 0 and " +
             std::to_string(limit) + " on " + device.name);
    }
  };
  const int most_threads = device.is_gpu ? std::min(thread_limit, device.max_threads) : device.max_threads;
  within("blocks", plan.blocks, max_blocks);
  within("threads", plan.threads, most_threads);
  within("items", plan.items, max_per_tile);
  within("lanes", plan.lanes, most_threads);
  within("splits", plan.splits, max_blocks);
  within("tile_rows", plan.tile_rows, max_blocks);
  within("tile_columns", plan.tile_columns, max_blocks);
  if (plan.threads % device.warp != 0) {
    refuse("plan.threads is " + std::to_string(plan.threads) + " but must be a multiple of the warp size, " +
           std::to_string(device.warp));
  }

  Plan chosen = plan;
  const bool has_native = device.architecture > 0;
  if (plan.variant == Variant::automatic) chosen.variant = has_native ? Variant::native : Variant::portable;
  if (chosen.variant == Variant::vendor || (chosen.variant == Variant::native && !has_native)) {
    refuse("the " + to_string(plan.variant) + " variant cannot run this problem on " + device.name);
  }
  if (plan.strategy == Strategy::automatic) chosen.strategy = preferred;
  if (std::ranges::count(legal, chosen.strategy) == 0) {
    refuse("the " + to_string(chosen.strategy) + " strategy cannot run this problem");
  }
  chosen.scratch_bytes = 0;
  return chosen;
}

bool Request::wants_tensor_cores(bool possible, bool faster) const {
  possible = possible && has_tensor_cores(device, plan.variant);
  if (plan.strategy != Strategy::tensor) return possible && faster && leaves_launch_open(plan);
  if (!possible)
    refuse(
        "the tensor strategy cannot run this problem: it needs floats, no empty input, and the native variant on "
        "Hopper");
  return start(Strategy::tensor, {Strategy::tensor}, device.max_threads).variant == Variant::native;
}

bool Request::stays_solo(double cpu_ns) const { return !device.is_gpu && plan.blocks <= 1 && is_brief(cpu_ns); }

bool Request::stays_solo_in_pool(double cpu_ns) const {
  const auto helped = [](double threads) { return 1 - 1 / threads; };
  return stays_solo(cpu_ns * std::min(helped(device.multiprocessors) / helped(fitted_cpu_threads), 1.0));
}

void Request::settle_lanes(Plan& chosen, int threads, Index lanes) const {
  settle(chosen.threads, std::max(threads, chosen.lanes));
  // A row's threads are the whole block, or a power of two of them.
  settle(chosen.lanes, lanes >= chosen.threads
                           ? chosen.threads
                           : std::min<Index>(power_of_two(lanes), chosen.threads & -chosen.threads));
  const bool power = std::has_single_bit(static_cast<unsigned>(chosen.lanes));
  if (chosen.threads % chosen.lanes != 0 || chosen.threads % device.warp != 0 ||
      (!power && chosen.lanes != chosen.threads)) {
    refuse("plan.lanes is " + std::to_string(chosen.lanes) + " but must be a power of two that divides the " +
           std::to_string(chosen.threads) + " threads");
  }
}

void Request::settle_fixed_threads(Plan& chosen, int gpu_threads) const {
  settle(chosen.threads, device.is_gpu ? gpu_threads : 1);
  if (device.is_gpu && chosen.threads != gpu_threads) {
    refuse("plan.threads is " + std::to_string(chosen.threads) + " but the " + to_string(chosen.strategy) +
           " kernel is compiled for " + std::to_string(gpu_threads));
  }
}

bool has_tensor_cores(const Device& device, Variant variant) {
  return device.architecture == 90 && (variant == Variant::automatic || variant == Variant::native);
}

bool has_f64_tensor_cores(const Request& request) {
  return request.device.architecture >= 80 && request.device.fast_doubles && request.plan.variant != Variant::portable;
}

Index blocks_for(Index tiles) { return std::clamp<Index>(tiles, 1, max_blocks); }

Index cpu_share(Index work, Index least, Index most, Index threads) {
  const Index blocks = round_up(std::max<Index>(ceil_div(work, std::max<Index>(most, 1)), 1), threads);
  return std::max({ceil_div(work, blocks), std::min(least, most), Index{1}});
}

Index power_of_two(Index n) {
  return static_cast<Index>(std::bit_ceil(static_cast<std::uint64_t>(std::max<Index>(n, 1))));
}

}  // namespace gridstride::detail
