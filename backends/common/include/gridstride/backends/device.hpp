// Describes the hardware behind an execution-space instance.
#pragma once

#include <gridstride/plan/device.hpp>

#include <Kokkos_Core.hpp>

#if defined(KOKKOS_ENABLE_CUDA)
#include <gridstride/backends/cuda/device.hpp>
#endif

namespace gridstride::detail {

template <class Exec>
inline constexpr bool runs_on_host = std::is_same_v<typename Exec::memory_space, Kokkos::HostSpace>;

template <class Exec>
void prepare_instance(const Exec& /*exec*/) {}

template <class Exec>
bool is_capturing(const Exec& /*exec*/) {
  return false;
}

template <class Exec>
bool can_reach(const Exec& /*exec*/, const void* /*data*/) {
  return true;
}

template <class Exec>
Device describe_device(const Exec& exec) {
  const int threads = exec.concurrency();
  if constexpr (runs_on_host<Exec>) {
    constexpr int kokkos_team_limit = 64;
    return {.name = Exec::name(), .multiprocessors = threads, .max_threads = std::min(threads, kokkos_team_limit)};
  } else {
    // Kokkos tells little about other GPUs, so these are numbers that all of them meet.
    constexpr int resident = 2048;
    return {Exec::name(), true, std::max(threads / resident, 1), 32, 256, resident, std::size_t{48} << 10, 0};
  }
}

}  // namespace gridstride::detail
