// The harness's handle on gridstride itself, which keeps Kokkos out of all of its files.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include <gridstride/plan/search.hpp>

#include "harness/operation.hpp"

namespace gridstride::program {

struct Backend {
  std::string name;
  Side side = Side::cpu;
  Variant variant = Variant::automatic;
  bool one_thread = false;
};

// Left to plan for themselves, the portable and native variants run every problem.
inline bool may_refuse(const Backend& backend, const Plan& plan) {
  return backend.variant == Variant::vendor || plan != Plan{};
}

struct LibraryCall {
  Call call;
  std::function<CallRecord()> last_call;
  Call check = [] {};  // after the call, throws a UsageError if the result shows that the input was bad

  Plan last_plan() const { return last_call().plan; }
};

class Library {
 public:
  virtual ~Library() = default;
  virtual std::string kokkos_version() const = 0;

  // The problem and the operands must outlive the call.
  virtual LibraryCall bind(const Problem& problem, const Operands& operands, const Backend& backend, Plan plan) = 0;

  // A Kokkos kernel that does nothing, on the instance that the side's calls use.
  virtual Call empty_launch(Side side) = 0;

  // Throws Error if none were tuned on the backend's device.
  virtual void use_plans(const Backend& backend, const TunedPlans& plans) = 0;
};

// Starts Kokkos, which can happen once in a process, and in a CUDA build only after open_gpu().
using OpenLibrary = std::unique_ptr<Library> (*)();

// The backends of this build.
const std::vector<Backend>& all_backends();

// Lists the valid names if this build has no such backend.
const Backend& find_backend(const std::string& name);

// Everything that calls run on.
class Machine {
 public:
  explicit Machine(OpenLibrary open_library);

  Processor& processor(Side side) const { return side == Side::cpu ? *cpu_ : *gpu_; }
  Library& library() const { return *library_; }

 private:
  std::unique_ptr<Processor> cpu_;
  std::unique_ptr<Processor> gpu_;
  std::unique_ptr<Library> library_;  // last, so that it goes before the GPU's stream does
};

}  // namespace gridstride::program
