// Launches a kernel over a Kokkos team policy: the league is the grid and a team is a block.
#pragma once

#include <gridstride/backends/device.hpp>
#include <gridstride/base/error.hpp>
#include <gridstride/thread/team.hpp>

#include <Kokkos_Core.hpp>

#include <mutex>

namespace gridstride::detail {

/// Level 0 is a GPU's shared memory. On the host it is capped at 32 KiB, and level 1 is the same memory.
template <class Tuning>
inline constexpr int scratch_level = Tuning::Walk::gpu ? 0 : 1;

/// A Kokkos team member as a Team. `Tuning` is the backend's table.
template <class Tuning, class Member>
struct KokkosTeam {
  using Walk = typename Tuning::Walk;
  static constexpr int warp = Tuning::warp;
  static constexpr int alignment = Walk::gpu ? access_bytes : cache_line_bytes;
  const Member& member;

  KOKKOS_FORCEINLINE_FUNCTION Index block() const { return member.league_rank(); }
  KOKKOS_FORCEINLINE_FUNCTION Index blocks() const { return member.league_size(); }
  KOKKOS_FORCEINLINE_FUNCTION int rank() const { return member.team_rank(); }
  KOKKOS_FORCEINLINE_FUNCTION int size() const { return member.team_size(); }
  KOKKOS_FORCEINLINE_FUNCTION void barrier() const { member.team_barrier(); }

  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION T* scratch(int count) const {
    if (count == 0) return nullptr;
    constexpr int level = scratch_level<Tuning>;
    return known_shared(static_cast<T*>(member.team_scratch(+level).get_shmem_aligned(count * sizeof(T), alignment)));
  }
};

/// What a kernel tells the compiler and the runtime about itself.
template <int MaxThreads, int MinBlocks = 1, class Schedule = Kokkos::Static>
struct KernelTraits {
  using Bounds = Kokkos::LaunchBounds<MaxThreads, MinBlocks>;
  using Order = Kokkos::Schedule<Schedule>;
};

template <class Tuning, class Kernel>
struct TeamFunctor {
  Kernel kernel;

  // Flattened, or GCC leaves some lambdas of the inner loops as calls.
  template <class Member>
  __attribute__((flatten)) KOKKOS_FORCEINLINE_FUNCTION void operator()(const Member& member) const {
    kernel(KokkosTeam<Tuning, Member>{member});
  }
};

/// Runs kernel(team) on `blocks` teams of `threads`, and returns the scratch that each has.
template <class Tuning, class Exec, class Kernel>
std::size_t launch_teams(const Exec& exec, const char* label, Index blocks, int threads, std::size_t scratch,
                         const Kernel& kernel) {
  Kokkos::TeamPolicy<Exec, typename Kernel::Bounds, typename Kernel::Order> policy(exec, static_cast<int>(blocks),
                                                                                   threads);
  constexpr std::size_t room_to_align = cache_line_bytes;
  constexpr std::size_t always_granted = 16 << 10;
  if (scratch > always_granted &&
      scratch + room_to_align > static_cast<std::size_t>(policy.scratch_size_max(+scratch_level<Tuning>))) {
    throw Error(label + sizeof "gridstride::" - 1,
                std::to_string(threads) + " threads need " + std::to_string(scratch) +
                    " bytes of scratch, but a team may have " +
                    std::to_string(policy.scratch_size_max(+scratch_level<Tuning>) - room_to_align));
  }
  if (scratch > 0) policy.set_scratch_size(+scratch_level<Tuning>, Kokkos::PerTeam(scratch + room_to_align));
  policy.set_chunk_size(std::is_same_v<typename Kernel::Order::type, Kokkos::Dynamic> ? 1 : policy.chunk_size());
  constexpr std::size_t largest_argument = 3584;  // 4 KiB, less what Kokkos adds.
  if (sizeof(Kernel) > largest_argument && is_capturing(exec)) {
    // Kokkos would copy it from this stack frame, which is gone when the graph is replayed.
    throw Error(label + sizeof "gridstride::" - 1, "a functor of " + std::to_string(sizeof(Kernel)) +
                                                       " bytes cannot be captured in a graph; the limit is " +
                                                       std::to_string(largest_argument));
  }
  // On a GPU, Kokkos fills a static table of each kernel's attributes without a lock.
  static std::mutex attributes;
  const auto lock = Tuning::Walk::gpu ? std::unique_lock(attributes) : std::unique_lock<std::mutex>();
  // Without the hint, a large functor goes through constant memory, which makes the host wait.
  Kokkos::parallel_for(label,
                       Kokkos::Experimental::require(policy, Kokkos::Experimental::WorkItemProperty::HintLightWeight),
                       TeamFunctor<Tuning, Kernel>{kernel});
  return scratch;
}

/// The calling thread as the only team of a launch.
template <class Tuning>
struct SoloTeam {
  using Walk = typename Tuning::Walk;
  static constexpr int warp = 1;
  static constexpr std::size_t scratch_bytes = 256;
  void* memory;

  GRIDSTRIDE_FUNCTION Index block() const { return 0; }
  GRIDSTRIDE_FUNCTION Index blocks() const { return 1; }
  GRIDSTRIDE_FUNCTION int rank() const { return 0; }
  GRIDSTRIDE_FUNCTION int size() const { return 1; }
  GRIDSTRIDE_FUNCTION void barrier() const {}

  template <class T>
  GRIDSTRIDE_FUNCTION T* scratch(int /*count*/) const {
    return static_cast<T*>(memory);
  }
};

/// Launches a step before or after a call's main kernel. Waking a pool of threads costs more than most of these do, so
/// where the instance is idle between launches, the calling thread runs a step of one block itself.
template <class Tuning, class Exec, class Kernel>
void launch_step(const Exec& exec, const char* label, Index blocks, int threads, std::size_t scratch,
                 const Kernel& kernel) {
  if constexpr (Tuning::template forks_and_joins<Exec>) {
    if (blocks == 1 && threads == 1 && scratch <= SoloTeam<Tuning>::scratch_bytes) {
      alignas(cache_line_bytes) char memory[SoloTeam<Tuning>::scratch_bytes] = {};
      const bool watched = Kokkos::Tools::profileLibraryLoaded();
      std::uint64_t id = 0;
      if (watched) Kokkos::Tools::beginParallelFor(label, Kokkos::Tools::Experimental::device_id(exec), &id);
      kernel(SoloTeam<Tuning>{memory});
      if (watched) Kokkos::Tools::endParallelFor(id);
      return;
    }
  }
  launch_teams<Tuning>(exec, label, blocks, threads, scratch, kernel);
}

}  // namespace gridstride::detail
