// The search for a faster plan. It knows a kernel only as functions that run and time it; tune.hpp supplies those.
#pragma once

#include <gridstride/plan/tuned_plans.hpp>

#include <functional>

namespace gridstride {

/// A plan is verified by `reset`, one run, and `check`.
struct Verifier {
  std::function<void()> reset;  ///< Spoils the output, so that an earlier plan's result cannot pass. May be empty.
  std::function<bool()> check;  ///< Whether the output is right.
};

struct Candidate {
  enum class Status {
    timed,
    refused,  ///< Its launch threw.
    wrong,    ///< Its output failed the check.
  };

  Plan plan;
  Plan ran = {};  ///< With its open fields filled in, where the kernel tells.
  Status status = Status::timed;
  double ms = 0;  ///< For one call. It is rough, except for the default and the finalists.
  std::string reason = {};
};

struct TuneProgress {
  std::size_t done;
  std::size_t known;  ///< It grows while the search finds plans worth varying.
  const Candidate& latest;
  double best_ms;
};

struct TuneOptions {
  Plan baseline = {};        ///< The default, which a candidate has to beat.
  double least_gain = 0.03;  ///< The share of the default's time that it has to save.
  int rounds = 9;            ///< Of the final, in which the default and the best few take turns. At least 3.
  double sample_ms = 0.5;    ///< Shorter calls are timed in batches of about this length.
  bool verify_all = true;    ///< Else only the default and a plan that would win are verified.
  std::function<void(const TuneProgress&)> progress = {};
};

struct TuneResult {
  std::vector<Candidate> candidates;  ///< The first is the default.
  std::size_t chosen = 0;
  double closest_ms = 0;  ///< The least median of the final, beyond the noise or not.

  [[nodiscard]] const Candidate& baseline() const { return candidates.front(); }
  [[nodiscard]] const Candidate& best() const { return candidates[chosen]; }
  [[nodiscard]] bool improved() const { return chosen != 0; }

  /// For TunedPlans::set. Where the default was kept, its plan sets no knob.
  [[nodiscard]] TunedPlan entry(const PlanKey& key) const {
    return {key, improved() ? best().plan : Plan{}, baseline().ms, best().ms};
  }
};

/// The time of `calls` runs back to back, in milliseconds. It returns when they are done.
using TimeCalls = std::function<double(const Plan& plan, int calls)>;

struct SearchSpace {
  std::vector<Plan> candidates;
  /// What the plan that has just run came to, so that equal launches are timed once. It may refuse, by throwing.
  std::function<Plan(const Plan&)> resolve = {};
  /// More candidates, near a fast one.
  std::function<std::vector<Plan>(const Candidate&)> vary = {};
};

/// Throws Error if the default's output is wrong.
TuneResult search_plans(const TimeCalls& time_calls, const SearchSpace& space, const Verifier& verifier,
                        const TuneOptions& options = {});

/// Every combination of the values listed. An empty list leaves its field at 0.
struct PlanGrid {
  std::vector<Index> blocks = {};
  std::vector<int> threads = {};
  std::vector<int> items = {};
};
std::vector<Plan> plans_in(const PlanGrid& grid);

/// What a Context knows of its latest call.
struct CallRecord {
  PlanKey key;  ///< Empty if the call takes no tuned plans.
  Plan plan;
  bool tuned = false;
  Device device = {};
  detail::Signature signature = {};
};

struct CallTuning : TuneResult {
  PlanKey key;

  /// False for a filtered or stored search of neighbours, which takes a plan only from its caller.
  [[nodiscard]] bool has_key() const { return !key.operation.empty(); }
  [[nodiscard]] TunedPlan entry() const { return TuneResult::entry(key); }
};

/// Searches the legal plans of one of the library's calls, on a Context that holds no tuned plans.
CallTuning search_call_plans(const TimeCalls& time_calls, const std::function<CallRecord()>& last_call,
                             const Verifier& verifier, const TuneOptions& options = {});

}  // namespace gridstride
