// Starts Kokkos, and instantiates each operation's call.
#include <Kokkos_Core.hpp>
#include <gridstride/context.hpp>
#include <gridstride/covariance.hpp>
#include <gridstride/elementwise.hpp>
#include <gridstride/gemm.hpp>
#include <gridstride/map.hpp>
#include <gridstride/neighbours.hpp>
#include <gridstride/pairwise.hpp>
#include <gridstride/reduce.hpp>
#include <gridstride/rows.hpp>
#include <gridstride/segments.hpp>
#include <gridstride/shortest_paths.hpp>
#include <gridstride/tune.hpp>

#include "cli/program.hpp"
#include "harness/library.hpp"
#include "on.hpp"
#include "operations/all.hpp"
#include "user_metrics.hpp"

#ifdef GRIDSTRIDE_PROGRAM_CUDA
#include "cuda/runtime.hpp"
#endif

namespace gridstride::program {
namespace {

template <class Op, class On>
void check_result(On on, const Problem& problem, const Operands& operands) {
  if constexpr (requires { Op::check(on, operands); }) {
    try {
      Op::check(on, operands);
    } catch (const Error& error) {
      if (problem.is_generated()) throw;  // which is valid, so the library is at fault
      throw UsageError(problem.files.front() + ": " + error.what());
    }
  }
}

template <Real T, class Exec>
LibraryCall bind_call(Context<Exec>& context, const Problem& problem, const Operands& operands, const Plan& plan) {
  LibraryCall bound{{}, [&context] { return last_call(context); }};
  for_each_operation([&](auto operation) {
    using Op = decltype(operation);
    if (Op::describe().name != problem.operation->name) return;
    bound.call = [&context, &problem, &operands, plan] {
      On<Exec, T> on{context};
      Op::call(on, problem, operands, plan);
    };
    bound.check = [&context, &problem, &operands] { check_result<Op>(On<Exec, T>{context}, problem, operands); };
  });
  return bound;
}

template <class Exec>
LibraryCall bind_on(Context<Exec>& context, const Problem& problem, const Operands& operands, const Plan& plan) {
  const auto bind = problem.dtype == Dtype::f32 ? bind_call<float, Exec> : bind_call<double, Exec>;
  return bind(context, problem, operands, plan);
}

struct Nothing {
  template <class Member>
  KOKKOS_FUNCTION void operator()(const Member& /*team*/) const {}
};

template <class Exec>
Call empty_launch_on(const Context<Exec>& context) {
  return [&exec = context.execution_space()] {
    Kokkos::parallel_for("empty", Kokkos::TeamPolicy<Exec>(exec, 1, 1), Nothing{});
  };
}

class KokkosLibrary final : public Library {
 public:
  std::string kokkos_version() const override {
    return std::to_string(KOKKOS_VERSION_MAJOR) + "." + std::to_string(KOKKOS_VERSION_MINOR) + "." +
           std::to_string(KOKKOS_VERSION_PATCH);
  }

  LibraryCall bind(const Problem& problem, const Operands& operands, const Backend& backend, Plan plan) override {
    plan.variant = backend.variant;
#ifdef GRIDSTRIDE_PROGRAM_CUDA
    if (backend.side == Side::gpu) return bind_on(gpu_, problem, operands, plan);
#endif
    return bind_on(backend.one_thread ? one_thread_ : cpu_, problem, operands, plan);
  }

  Call empty_launch([[maybe_unused]] Side side) override {
#ifdef GRIDSTRIDE_PROGRAM_CUDA
    if (side == Side::gpu) return empty_launch_on(gpu_);
#endif
    return empty_launch_on(cpu_);
  }

  void use_plans(const Backend& backend, const TunedPlans& plans) override {
#ifdef GRIDSTRIDE_PROGRAM_CUDA
    if (backend.side == Side::gpu) return gpu_.use_plans(plans);
#endif
    (backend.one_thread ? one_thread_ : cpu_).use_plans(plans);
  }

 private:
  // The program sees to thread binding itself, and uses the first GPU that CUDA shows it.
  static Kokkos::InitializationSettings settings() {
    return Kokkos::InitializationSettings().set_disable_warnings(true).set_device_id(0);
  }

  Kokkos::ScopeGuard kokkos_{settings()};
  Context<Kokkos::OpenMP> cpu_{Kokkos::OpenMP()};
  Context<Kokkos::OpenMP> one_thread_{Kokkos::OpenMP(1)};
#ifdef GRIDSTRIDE_PROGRAM_CUDA
  Context<Kokkos::Cuda> gpu_{Kokkos::Cuda(timed_stream())};
#endif
};

std::unique_ptr<Library> open_library() { return std::make_unique<KokkosLibrary>(); }

}  // namespace
}  // namespace gridstride::program

int main(int argc, char** argv) {
  return gridstride::program::run_program(argc, argv, gridstride::program::open_library);
}
