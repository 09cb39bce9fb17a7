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

/// A member that stands in for one block after another, all with the same scratch.
template <class Tuning, class Member>
struct StandInTeam : KokkosTeam<Tuning, Member> {
  Index own;
  Index all;
  char* memory;

  GRIDSTRIDE_FUNCTION Index block() const { return own; }
  GRIDSTRIDE_FUNCTION Index blocks() const { return all; }

  template <class T>
  GRIDSTRIDE_FUNCTION T* scratch(int /*count*/) const {
    return reinterpret_cast<T*>(memory);
  }
};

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

}  // namespace gridstride::detail
