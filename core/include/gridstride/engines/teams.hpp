// The Teams that a portable kernel can be given.
#pragma once

#include <gridstride/thread/team.hpp>

#include <Kokkos_Core.hpp>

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

  /// A kernel asks once.
  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION T* scratch(int count) const {
    if (count == 0) return nullptr;
    constexpr int level = scratch_level<Tuning>;
    return known_shared(static_cast<T*>(member.team_scratch(+level).get_shmem_aligned(count * sizeof(T), alignment)));
  }
};

/// Out of line, since kernels have many barriers and teams rarely more than one thread.
template <class Member>
GRIDSTRIDE_COLD_FUNCTION void wait_for_team(const Member& member) {
  member.team_barrier();
}

/// A CPU's team, which stands in for one block after another, all with the same scratch.
template <class Tuning, class Member>
struct HostTeam {
  using Walk = typename Tuning::Walk;
  static constexpr int warp = 1;
  Index own;
  Index all;
  void* memory;
  int seat = 0;
  int seats = 1;
  const Member* member = nullptr;  // A team of one needs none.

  GRIDSTRIDE_FUNCTION Index block() const { return own; }
  GRIDSTRIDE_FUNCTION Index blocks() const { return all; }
  GRIDSTRIDE_FUNCTION int rank() const { return seat; }
  GRIDSTRIDE_FUNCTION int size() const { return seats; }
  GRIDSTRIDE_FUNCTION void barrier() const {
    if (seats > 1) wait_for_team(*member);
  }

  template <class T>
  GRIDSTRIDE_FUNCTION T* scratch(int /*count*/) const {
    return static_cast<T*>(memory);
  }
};

}  // namespace gridstride::detail
