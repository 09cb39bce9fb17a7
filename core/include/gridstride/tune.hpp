// Finds faster plans by measurement, for the library's calls and for your own kernels.
#pragma once

#include <gridstride/context.hpp>
#include <gridstride/plan/search.hpp>

#include <chrono>
#include <concepts>
#include <iterator>

namespace gridstride {
namespace detail {

template <class Plans>
concept PlanRange = std::convertible_to<decltype(*std::begin(std::declval<Plans&>())), Plan>;

template <class Exec, class Launch>
TimeCalls fenced_timer(const Exec& exec, const Launch& launch) {
  return [&exec, &launch](const Plan& plan, int calls) {
    exec.fence("gridstride::tune");
    const auto start = std::chrono::steady_clock::now();
    for (int call = 0; call < calls; ++call) launch(plan);
    exec.fence("gridstride::tune");
    return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
  };
}

/// Sets a Context's tuned plans aside while it lives, so that a plan is measured against the planner's own.
class WithoutTunedPlans {
 public:
  explicit WithoutTunedPlans(PlanChooser& tuned) : tuned_(tuned), kept_(tuned) { tuned.clear(); }
  ~WithoutTunedPlans() {
    kept_.latest = tuned_.latest;
    kept_.latest_was_tuned = false;
    tuned_ = kept_;
  }
  WithoutTunedPlans(const WithoutTunedPlans&) = delete;
  WithoutTunedPlans& operator=(const WithoutTunedPlans&) = delete;

 private:
  PlanChooser& tuned_;
  PlanChooser kept_;
};

}  // namespace detail

template <class Exec>
CallRecord last_call(Context<Exec>& context) {
  const detail::Signature& signature = context.state().tuned.latest;
  // These searches take no tuned plans, so the Context's signature is that of some other work.
  const Strategy strategy = context.last_plan().strategy;
  if (signature.kind == detail::Signature::Kind::none || strategy == Strategy::filtered ||
      strategy == Strategy::stored) {
    return {{}, context.last_plan(), false, context.device()};
  }
  return {context.last_key(), context.last_plan(), context.last_plan_was_tuned(), context.device(), signature};
}

/// Tunes your own kernel, which launch(plan) queues on `exec`, over a list or range of plans. The fields mean what
/// `launch` makes of them. It runs many times, and may throw to refuse a plan.
template <ExecutionSpace Exec, std::invocable<const Plan&> Launch, detail::PlanRange Plans = std::vector<Plan>>
TuneResult tune(const Exec& exec, const Launch& launch, Plans&& candidates, const Verifier& verifier,
                const TuneOptions& options = {}) {
  SearchSpace space;
  for (const Plan& plan : candidates) space.candidates.push_back(plan);
  return search_plans(detail::fenced_timer(exec, launch), space, verifier, options);
}

/// Tunes one of the library's calls, which call(plan) makes on `context`, over its legal plans. The Context's own
/// tuned plans play no part, and are the same afterwards.
template <class Exec, std::invocable<const Plan&> Call>
CallTuning tune(Context<Exec>& context, const Call& call, const Verifier& verifier, const TuneOptions& options = {}) {
  const detail::WithoutTunedPlans aside(context.state().tuned);
  return search_call_plans(
      detail::fenced_timer(context.execution_space(), call), [&context] { return last_call(context); }, verifier,
      options);
}

}  // namespace gridstride
