// Launches a kernel over a Kokkos team policy: the league is the grid and a team is a block.
#pragma once

#include <gridstride/backends/device.hpp>
#include <gridstride/base/error.hpp>
#include <gridstride/engines/teams.hpp>
#include <gridstride/plan/block_dealer.hpp>
#include <gridstride/plan/request.hpp>

#include <Kokkos_Core.hpp>

#include <mutex>

namespace gridstride::detail {

/// What a kernel tells the compiler and the runtime about itself. `Uneven` blocks differ in cost.
template <int MaxThreads, int MinBlocks = 1, bool Uneven = false>
struct KernelTraits {
  using Bounds = Kokkos::LaunchBounds<MaxThreads, MinBlocks>;
  static constexpr bool uneven = Uneven;
};

template <class Tuning, class Kernel>
struct TeamFunctor {
  Kernel kernel;

  template <class Member>
  __attribute__((flatten)) KOKKOS_FORCEINLINE_FUNCTION void operator()(const Member& member) const {
    kernel(KokkosTeam<Tuning, Member>{member});
  }
};

/// A CPU's one copy of a kernel, whoever runs it. Flattened, or GCC leaves some lambdas of the inner loops as calls.
template <class Kernel, Team T>
__attribute__((noinline, flatten)) void run_block(const Kernel& kernel, T team) {
  kernel(team);
}

/// With a dealer, the league is the pool and its threads take blocks as they come free.
template <class Tuning, class Kernel>
struct HostFunctor {
  Kernel kernel;
  BlockDealer* dealer;
  Index blocks;
  int scratch_bytes;

  template <class Member>
  void operator()(const Member& member) const {
    char* memory = KokkosTeam<Tuning, Member>{member}.template scratch<char>(scratch_bytes);
    int turn = 0;
    const auto take = [&](Index otherwise) {
      return dealer == nullptr ? otherwise : dealer->take(member.league_rank(), turn);
    };
    for (Index block = take(member.league_rank()); block != BlockDealer::none; block = take(BlockDealer::none))
      run_block(kernel,
                HostTeam<Tuning, Member>{block, blocks, memory, member.team_rank(), member.team_size(), &member});
  }
};

/// Waking a pool takes microseconds, for nothing if there is one block. Kokkos Tools see a kernel all the same.
template <class Tuning, class Exec, class Kernel>
void run_on_calling_thread(const Exec& exec, const char* label, const Kernel& kernel) {
  alignas(cache_line_bytes) char memory[solo_scratch_bytes];
  const bool watched = Kokkos::Tools::profileLibraryLoaded();
  std::uint64_t id = 0;
  if (watched) Kokkos::Tools::beginParallelFor(label, Kokkos::Tools::Experimental::device_id(exec), &id);
  run_block(kernel, HostTeam<Tuning, typename Kokkos::TeamPolicy<Exec>::member_type>{0, 1, memory});
  if (watched) Kokkos::Tools::endParallelFor(id);
}

template <class Tuning, class Kernel, class Exec>
auto team_policy(const Exec& exec, const char* label, Index teams, int threads, std::size_t scratch) {
  Kokkos::TeamPolicy<Exec, typename Kernel::Bounds> policy(exec, static_cast<int>(teams), threads);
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
  // Without the hint, a GPU's large functor goes through constant memory, which makes the host wait.
  return Kokkos::Experimental::require(policy, Kokkos::Experimental::WorkItemProperty::HintLightWeight);
}

/// Runs kernel(team) on `blocks` teams of `threads`, and returns the scratch that each has.
template <class Tuning, class Exec, class Kernel>
std::size_t launch_teams(const Exec& exec, const char* label, Index blocks, int threads, std::size_t scratch,
                         const Kernel& kernel) {
  if constexpr (Tuning::Walk::gpu) {
    constexpr std::size_t largest_argument = 3584;  // 4 KiB, less what Kokkos adds.
    if (sizeof(Kernel) > largest_argument && is_capturing(exec)) {
      // Kokkos would copy it from this stack frame, which is gone when the graph is replayed.
      throw Error(label + sizeof "gridstride::" - 1, "a functor of " + std::to_string(sizeof(Kernel)) +
                                                         " bytes cannot be captured in a graph; the limit is " +
                                                         std::to_string(largest_argument));
    }
    // Kokkos fills a static table of each kernel's attributes without a lock.
    static std::mutex attributes;
    const std::scoped_lock lock(attributes);
    Kokkos::parallel_for(label, team_policy<Tuning, Kernel>(exec, label, blocks, threads, scratch),
                         TeamFunctor<Tuning, Kernel>{kernel});
  } else {
    const bool caller_works = Tuning::template forks_and_joins<Exec> && threads == 1;
    if (caller_works && blocks == 1 && scratch <= solo_scratch_bytes) {
      run_on_calling_thread<Tuning>(exec, label, kernel);
      return scratch;
    }
    const bool deals = caller_works && blocks > (Kernel::uneven ? 1 : most_undealt_blocks) * exec.concurrency();
    BlockDealer dealer(blocks, deals ? exec.concurrency() : 0);
    Kokkos::parallel_for(
        label, team_policy<Tuning, Kernel>(exec, label, deals ? exec.concurrency() : blocks, threads, scratch),
        HostFunctor<Tuning, Kernel>{kernel, deals ? &dealer : nullptr, blocks, static_cast<int>(scratch)});
  }
  return scratch;
}

}  // namespace gridstride::detail
