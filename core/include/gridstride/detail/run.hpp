// The one step from a checked problem to its kernels.
#pragma once

#include <gridstride/context.hpp>
#include <gridstride/detail/signature.hpp>
#include <gridstride/ops/precompiled.hpp>

namespace gridstride::detail {

template <class Exec>
inline constexpr bool precompiled_space =
    std::is_same_v<Exec, Kokkos::DefaultExecutionSpace> || std::is_same_v<Exec, Kokkos::DefaultHostExecutionSpace>;

/// A call's name, Context and plan.
template <class Exec>
struct Call {
  const char* name;
  Context<Exec>& context;
  const Plan& plan;

  [[nodiscard]] Workspace& workspace() const { return context.state().workspace; }
  /// False while the call is only being planned, for `Context::workspace_for`.
  [[nodiscard]] bool launches() const { return !workspace().rehearsing(); }

  /// For a part of the work, which the caller's launch shape is not meant for.
  [[nodiscard]] Call with(const Plan& other) const { return {name, context, other}; }
};

template <class Exec, class Problem>
Plan run_as_planned(const Call<Exec>& call, const Problem& problem) {
  const Workspace::Scope scope(call.workspace(), call.name);
  Plan used;
  if constexpr (requires { dispatch(call, problem); }) {
    used = dispatch(call, problem);
  } else {
    static_assert(
        sizeof(Problem) == 0,
        "gridstride: this operation, type or execution space is not precompiled; include <gridstride/gridstride.hpp>");
  }
  return call.context.state().last_plan = used;
}

/// Marks the time during which `run` is entered only by the steps of a call.
class InCall {
 public:
  explicit InCall(PlanChooser& tuned) : tuned_(tuned) { tuned_.in_call = true; }
  ~InCall() { tuned_.in_call = false; }
  InCall(const InCall&) = delete;
  InCall& operator=(const InCall&) = delete;

 private:
  PlanChooser& tuned_;
};

/// Runs with the caller's plan, else a tuned one, else the planner's own.
template <class Exec, class Problem>
Plan choose_plan_and_run(const Call<Exec>& call, const Problem& problem) {
  PlanChooser& tuned = call.context.state().tuned;
  if (tuned.in_call) return run_as_planned(call, problem);
  const InCall in_call(tuned);
  if (!read_signature(problem, tuned.latest)) return run_as_planned(call, problem);
  tuned.latest.call = call.name;
  tuned.latest.variant = call.plan.variant;
  if (const std::optional<Plan> plan = tuned.find(call.plan)) {
    try {
      tuned.latest_was_tuned = true;
      return run_as_planned(call.with(*plan), problem);
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch)
      // Not every problem of a class can take the class's plan. A refusal comes before any output is touched.
    }
  }
  tuned.latest_was_tuned = false;
  return run_as_planned(call, problem);
}

/// Defined in the backends, for the problems that they list.
template <class Exec, class Problem>
Plan run_precompiled(const Call<Exec>& call, const Problem& problem);

template <class Exec, class Problem>
Plan run(const Call<Exec>& call, const Problem& problem) {
  if constexpr (precompiled<Problem> && precompiled_space<Exec>) {
    return run_precompiled(call, problem);
  } else {
    return choose_plan_and_run(call, problem);
  }
}

/// Copies one value from the Context's memory to the host, and waits for it.
template <class Exec, class T>
T fetch(Context<Exec>& context, const T* value) {
  T result{};
  if (context.is_rehearsing()) return result;
  context.state().workspace.refuse_capture("it waits for its result");
  fetch_bytes(context.execution_space(), &result, value, sizeof(T));
  return result;
}

}  // namespace gridstride::detail
