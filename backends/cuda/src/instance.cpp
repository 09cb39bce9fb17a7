#include <gridstride/backends/cuda/device.hpp>

namespace gridstride::detail {

struct IdleTeam {
  KOKKOS_FUNCTION void operator()(const Kokkos::TeamPolicy<Kokkos::Cuda>::member_type& /*member*/) const {}
};

void prepare_instance(const Kokkos::Cuda& exec) {
  Kokkos::TeamPolicy<Kokkos::Cuda> policy(exec, 1, 1);
  Kokkos::parallel_for("gridstride::prepare", policy.set_scratch_size(1, Kokkos::PerTeam(8)), IdleTeam{});
}

}  // namespace gridstride::detail
