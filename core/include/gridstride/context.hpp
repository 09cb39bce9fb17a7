#pragma once

#include <gridstride/backends/device.hpp>
#include <gridstride/base/error.hpp>
#include <gridstride/base/workspace.hpp>
#include <gridstride/plan/plan_key.hpp>

#include <Kokkos_Core.hpp>

namespace gridstride {

template <class Exec>
concept ExecutionSpace = Kokkos::is_execution_space_v<Exec>;

namespace detail {

/// Zeroed words in device memory through which the blocks of a launch count themselves. Kernels leave them zeroed.
inline constexpr int ticket_count = 8192;
/// Words after the tickets, which a kernel sets to the latest stamp to tell later ones of something.
inline constexpr int flag_count = 4;

struct ContextState {
  Device device;
  Workspace workspace;
  unsigned* tickets;
  std::shared_ptr<void> ticket_memory;
  std::shared_ptr<void> vendor_handle = {};
  unsigned stamp = 0;
  int native_architecture = 0;
  Plan last_plan = {};
  PlanChooser tuned = {};
};

template <class Exec>
std::unique_ptr<ContextState> make_state(const Exec& exec) {
  using memory_space = typename Exec::memory_space;
  if (is_capturing(exec)) throw Error("Context", "it must be made before its stream's capture begins");
  using Bytes = Kokkos::View<char*, memory_space>;
  const auto allocate = [exec](std::size_t bytes) {
    auto view =
        std::make_shared<Bytes>(Kokkos::view_alloc(exec, Kokkos::WithoutInitializing, "gridstride::workspace"), bytes);
    return std::shared_ptr<void>(view, view->data());
  };
  using Words = Kokkos::View<unsigned*, memory_space>;
  std::shared_ptr<Words> tickets;
  try {
    prepare_instance(exec);
    tickets = std::make_shared<Words>(Kokkos::view_alloc(exec, "gridstride::tickets"), ticket_count + flag_count);
  } catch (const std::exception& failure) {
    throw Error("Context", failure.what());
  }
  return std::make_unique<ContextState>(ContextState{
      describe_device(exec), Workspace(allocate, [exec] { return is_capturing(exec); }), tickets->data(), tickets});
}

/// Copies from the instance's memory to the host, and waits.
template <class Exec>
void fetch_bytes(const Exec& exec, void* to, const void* from, std::size_t bytes) {
  using Unmanaged = Kokkos::MemoryTraits<Kokkos::Unmanaged>;
  Kokkos::deep_copy(
      exec, Kokkos::View<char*, Kokkos::HostSpace, Unmanaged>(static_cast<char*>(to), bytes),
      Kokkos::View<const char*, typename Exec::memory_space, Unmanaged>(static_cast<const char*>(from), bytes));
  exec.fence("gridstride::result");
}

// The library holds these ready: Kokkos's allocations and copies take far longer to compile than any call.
extern template std::unique_ptr<ContextState> make_state(const Kokkos::DefaultExecutionSpace&);
extern template std::unique_ptr<ContextState> make_state(const Kokkos::DefaultHostExecutionSpace&);
extern template void fetch_bytes(const Kokkos::DefaultExecutionSpace&, void*, const void*, std::size_t);
extern template void fetch_bytes(const Kokkos::DefaultHostExecutionSpace&, void*, const void*, std::size_t);

}  // namespace detail

/// An execution-space instance and the memory that calls on it reuse. One host thread uses a Context at a time,
/// and it must end before Kokkos::finalize.
template <ExecutionSpace Exec = Kokkos::DefaultExecutionSpace>
class Context {
 public:
  using memory_space = typename Exec::memory_space;

  explicit Context(const Exec& exec = Exec()) : exec_(exec), state_(detail::make_state(exec)) {}

  [[nodiscard]] const Exec& execution_space() const { return exec_; }
  [[nodiscard]] const Device& device() const { return state_->device; }

  /// The plan that the latest call ran with, its open fields filled in.
  [[nodiscard]] const Plan& last_plan() const { return state_->last_plan; }

  /// What a tuned plan for the latest call is filed under. Throws Error if there has been no call.
  [[nodiscard]] PlanKey last_key() const { return state_->tuned.latest_key(device()); }
  [[nodiscard]] bool last_plan_was_tuned() const { return state_->tuned.latest_was_tuned; }

  /// Later calls whose plan names at most a variant take these tuned plans, in place of any given before. Damaged
  /// JSON, an unknown version, or plans that are all for other devices throw Error and change nothing.
  void use_plans(const TunedPlans& plans) { state_->tuned.use(plans, device()); }
  void load_plans(std::string_view json) { state_->tuned.load(json, device()); }
  void load_plans_file(const std::string& path) { state_->tuned.load_file(path, device()); }
  void clear_plans() { state_->tuned.clear(); }

  /// The memory that is held for reuse.
  [[nodiscard]] std::size_t workspace_bytes() const { return state_->workspace.bytes(); }

  /// The bytes of workspace that the calls on this Context in `calls` need. They are checked and planned, but launch
  /// nothing, allocate nothing and return meaningless values.
  [[nodiscard]] std::size_t workspace_for(const std::function<void()>& calls) {
    return state_->workspace.rehearse(calls);
  }
  /// True while `workspace_for` runs.
  [[nodiscard]] bool is_rehearsing() const { return state_->workspace.rehearsing(); }
  /// True while the instance's work is being captured in a graph.
  [[nodiscard]] bool is_capturing() const { return detail::is_capturing(exec_); }

  /// Allocates one block now, so that calls which need no more allocate nothing. Larger ones still grow the workspace.
  void reserve_workspace(std::size_t bytes) { state_->workspace.reserve(bytes); }

  /// From now on calls use `memory` alone, and throw Error if it is too small. It is a contiguous vector of any type,
  /// and holds nothing of value between calls.
  template <class View>
  requires Kokkos::is_view_v<View> &&(View::rank() == 1) void use_workspace(const View& memory) {
    static_assert(Kokkos::SpaceAccessibility<Exec, typename View::memory_space>::accessible &&
                      !std::is_const_v<typename View::value_type>,
                  "gridstride: the Context's execution space must be able to write to the workspace");
    if (memory.extent(0) > 1 && memory.stride(0) != 1) {
      throw Error("use_workspace", "memory has stride " + std::to_string(memory.stride(0)) + " but must have 1");
    }
    state_->workspace.supply(std::shared_ptr<void>(std::make_shared<View>(memory), memory.data()),
                             memory.extent(0) * sizeof(typename View::value_type));
  }

  /// Gives all the workspace back. Graphs captured from this Context must not be launched afterwards.
  void release_workspace() { state_->workspace.release(); }

  /// For the library's own use.
  [[nodiscard]] detail::ContextState& state() { return *state_; }

 private:
  Exec exec_;
  std::unique_ptr<detail::ContextState> state_;
};

}  // namespace gridstride
