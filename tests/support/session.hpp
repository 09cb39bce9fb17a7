// A gridstride::Context and its memory behind an interface without Kokkos. Tests written against it are compiled once,
// by the host compiler, whatever the backends.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include <gridstride/plan/plan.hpp>

#include "support/array.hpp"

namespace suite {

using gridstride::Plan;
using gridstride::Strategy;
using gridstride::Variant;

struct Backend {
  std::string name;
  bool is_gpu = false;
  Variant variant = Variant::automatic;
  int team_size = 0;  // 0 leaves it to the library
};

// The backends of this build that can run every call.
std::vector<Backend> all_backends();
// Those that hand some calls to a vendor's library.
std::vector<Backend> vendor_backends();

// Kokkos and the tests' memory pool, for the length of the program.
class Runtime {
 public:
  Runtime(int& argc, char** argv);
  Runtime(const Runtime&) = delete;
  Runtime& operator=(const Runtime&) = delete;
  ~Runtime();
};

// Whether GRIDSTRIDE_EXACT_ALLOCATIONS is set. Then nothing is pooled and each array ends where its allocation does, so
// that a memory checker sees a read past the end.
bool exact_allocations();

// Which execution-space instance a session runs on.
struct Instance {
  bool is_private = false;  // a stream or thread pool of its own
  int cpu_threads = 2;      // the size of that pool
};

class Session {
 public:
  explicit Session(Backend backend, Instance instance = {});
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session();

  const Backend& backend() const { return backend_; }
  // The plan with the backend's variant and team size where it names none.
  Plan on_backend(Plan plan) const;
  Plan last_plan() const;
  std::size_t workspace_bytes() const;

  std::shared_ptr<std::byte> allocate(std::size_t bytes) const;
  // Copies between host and backend memory, in either direction, and waits for this instance alone.
  void transfer(void* to, const void* from, std::size_t bytes) const;
  // Queues a slow kernel and then a copy within backend memory, and waits for neither.
  void copy_after_delay(void* to, const void* from, std::size_t bytes) const;

  struct State;
  State& state() const { return *state_; }

 private:
  Backend backend_;
  std::unique_ptr<State> state_;
};

// What Kokkos Tools sees while `work` runs: the labels of its kernels, or of its fences and allocations.
std::vector<std::string> kernels_launched_by(const std::function<void()>& work);
std::vector<std::string> fences_and_allocations_of(const std::function<void()>& work);

// An array in a backend's memory, as a call receives it.
struct Operand {
  Type type = Type::f64;
  std::byte* data = nullptr;
  Shape shape;
  Shape strides;

  // Positions first to first + count of one dimension.
  Operand slice(std::size_t dimension, Index first, Index count) const {
    Operand part = *this;
    part.data += first * strides[dimension] * static_cast<Index>(size_of(type));
    part.shape[dimension] = count;
    return part;
  }
};

}  // namespace suite
