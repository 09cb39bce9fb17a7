// Launches a kernel over a Kokkos team policy: the league is the grid and a team is a block.
#pragma once

#include <gridstride/backends/device.hpp>
#include <gridstride/base/error.hpp>
#include <gridstride/engines/teams.hpp>
#include <gridstride/plan/block_dealer.hpp>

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

  // Flattened, or GCC leaves some lambdas of the inner loops as calls.
  template <class Member>
  __attribute__((flatten)) KOKKOS_FORCEINLINE_FUNCTION void operator()(const Member& member) const {
    kernel(KokkosTeam<Tuning, Member>{member});
  }
};

/// With a dealer, the league is the pool and its threads take blocks as they come free.
template <class Tuning, class Kernel>
struct DealingFunctor {
  Kernel kernel;
  BlockDealer* dealer;
  Index blocks;
  int scratch_bytes;

  template <class Member>
  __attribute__((flatten)) void operator()(const Member& member) const {
    const KokkosTeam<Tuning, Member> team{member};
    char* memory = team.template scratch<char>(scratch_bytes);
    int turn = 0;
    const auto take = [&](Index otherwise) {
      return dealer == nullptr ? otherwise : dealer->take(member.league_rank(), turn);
    };
    for (Index block = take(team.block()); block != BlockDealer::none; block = take(BlockDealer::none)) {
      kernel(StandInTeam<Tuning, Member>{team, block, blocks, memory});
    }
  }
};

/// Runs kernel(team) on `blocks` teams of `threads`, and returns the scratch that each has.
template <class Tuning, class Exec, class Kernel>
std::size_t launch_teams(const Exec& exec, const char* label, Index blocks, int threads, std::size_t scratch,
                         const Kernel& kernel) {
  constexpr bool may_deal = Kernel::uneven && Tuning::template forks_and_joins<Exec>;
  const bool deals = may_deal && threads == 1 && blocks > exec.concurrency();
  Kokkos::TeamPolicy<Exec, typename Kernel::Bounds> policy(exec, deals ? exec.concurrency() : static_cast<int>(blocks),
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
  const auto light = Kokkos::Experimental::require(policy, Kokkos::Experimental::WorkItemProperty::HintLightWeight);
  if constexpr (may_deal) {
    BlockDealer dealer(blocks, deals ? exec.concurrency() : 0);
    Kokkos::parallel_for(
        label, light,
        DealingFunctor<Tuning, Kernel>{kernel, deals ? &dealer : nullptr, blocks, static_cast<int>(scratch)});
  } else {
    Kokkos::parallel_for(label, light, TeamFunctor<Tuning, Kernel>{kernel});
  }
  return scratch;
}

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
