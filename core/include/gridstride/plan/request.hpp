// What every planner starts from, and the checks on a caller's plan that they share.
#pragma once

#include <gridstride/plan/device.hpp>
#include <gridstride/plan/plan.hpp>

#include <initializer_list>

namespace gridstride::detail {

/// Whether a plan names at most its variant.
inline bool leaves_launch_open(const Plan& plan) { return plan == Plan{.variant = plan.variant}; }

struct Request {
  const char* call;
  const Device& device;
  const Plan& plan;

  [[noreturn]] void refuse(const std::string& reason) const;

  /// Checks the caller's plan and returns it with the variant and the strategy settled.
  [[nodiscard]] Plan start(Strategy preferred, std::initializer_list<Strategy> legal, int thread_limit) const;

  /// Whether the call runs on tensor cores: if the caller asks for that, or if it is `faster` and they ask for nothing.
  [[nodiscard]] bool wants_tensor_cores(bool possible, bool faster) const;

  /// Whether work that takes a CPU core this long stays on the calling thread.
  [[nodiscard]] bool stays_solo(double cpu_ns) const;

  /// The same for work whose result does not depend on who does it, so that the pool's real size may count.
  [[nodiscard]] bool stays_solo_in_pool(double cpu_ns) const;

  /// Settles `threads`, and `lanes`, which divides it.
  void settle_lanes(Plan& chosen, int threads, Index lanes) const;

  /// Settles `threads` for a kernel that is compiled for one block size on a GPU.
  void settle_fixed_threads(Plan& chosen, int gpu_threads) const;
};

/// The caller's number if there is one, else ours.
template <class N>
void settle(N& field, Index ours) {
  if (field == 0) field = static_cast<N>(ours);
}

/// Whether a plan with this variant may use the kernels for Hopper's tensor cores.
bool has_tensor_cores(const Device& device, Variant variant);

/// Whether the call may use f64 tensor cores that are worth using.
bool has_f64_tensor_cores(const Request& request);

/// One block a tile, within the limit on a league.
Index blocks_for(Index tiles);

/// Stands for a CPU's pool wherever the order of a sum is at stake, which must not depend on the thread count.
inline constexpr Index nominal_cpu_threads = 32;

/// The pool on which the planners' times were measured.
inline constexpr Index fitted_cpu_threads = 16;

/// What a CPU loses to waking its pool and waiting for it. Shorter work gets one block, which the calling thread runs
/// if its scratch fits on the stack.
inline constexpr double cpu_launch_ns = 5000;
inline constexpr std::size_t solo_scratch_bytes = 96 << 10;

/// Within the scratch that Kokkos 4 grants a GPU's team of any size.
inline constexpr std::size_t gpu_scratch_bytes = 38 << 10;

/// Whether one core finishes this much sooner than the pool would.
inline bool is_brief(double cpu_ns) { return cpu_ns < 1.1 * cpu_launch_ns; }

/// A CPU block's part of `work`: at most `most`, and such that the blocks divide evenly among the threads. Parts do not
/// shrink below `least`.
Index cpu_share(Index work, Index least, Index most, Index threads = nominal_cpu_threads);

/// The least power of two that is at least n.
Index power_of_two(Index n);

}  // namespace gridstride::detail
