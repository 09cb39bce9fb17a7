// The plans worth trying for a call of the library: each variant and strategy, then one knob changed at a time.
//
// A candidate sets only the knobs that were varied, and its block count is a multiple of the machine's size or none,
// so that it suits the other problems of its shape class.
#include <gridstride/base/error.hpp>
#include <gridstride/plan/gram_plan.hpp>
#include <gridstride/plan/search.hpp>

#include <algorithm>
#include <array>

namespace gridstride {
namespace {

using detail::Signature;
using Kind = Signature::Kind;

/// Leaves out those that could only be very slow, since even one run of them would take most of the search's time.
std::vector<Strategy> strategies_for(const Signature& problem) {
  const auto& extents = problem.extents;
  std::vector<Strategy> list;
  const auto add = [&](Strategy strategy, bool plausible = true) {
    if (plausible) list.push_back(strategy);
  };
  if (problem.kind == Kind::rows) return {Strategy::along, Strategy::across, Strategy::narrow};
  if (problem.kind == Kind::pairs) {
    add(Strategy::tiled);
    add(Strategy::fused);
    add(Strategy::tensor);
    add(Strategy::expanded);
    add(Strategy::direct);
    add(Strategy::rows, std::min(extents[0], extents[1]) <= 32);
    add(Strategy::split, std::min(extents[0], extents[1]) <= 1024 && extents[2] >= 32);
  } else if (problem.kind == Kind::segments) {
    const Index mean_length = extents[0] / std::max<Index>(extents[2], 1);
    add(Strategy::binned);
    add(Strategy::balanced);
    add(Strategy::thread_per_segment, mean_length <= 4096);
    add(Strategy::team_per_segment, mean_length <= 1 << 20);
  } else if (problem.kind == Kind::gram) {
    add(Strategy::automatic);
    for (const Strategy strategy : {Strategy::split, Strategy::direct, Strategy::tiled, Strategy::fused})
      add(strategy, extents[0] <= detail::max_unsplit_length(problem.element_bytes));
  } else {
    add(Strategy::automatic);
    for (const Strategy strategy : {Strategy::tiled, Strategy::fused}) add(strategy, problem.kind == Kind::paths);
    add(Strategy::direct, problem.kind == Kind::paths);
  }
  return list;
}

std::vector<Plan> first_candidates(const CallRecord& call, Variant asked) {
  std::vector<Variant> variants{asked};
  if (asked == Variant::automatic && call.device.architecture > 0) variants = {Variant::native, Variant::portable};
  std::vector<Plan> plans;
  for (const Variant variant : variants) {
    for (const Strategy strategy : strategies_for(call.signature)) plans.push_back({variant, strategy});
  }
  if (variants.size() > 1 && call.signature.kind == Kind::pairs) plans.push_back({Variant::vendor});
  return plans;
}

class Variations {
 public:
  Variations(const CallRecord& call, const Candidate& leader) : call_(call), ran_(leader.ran), base_(leader.plan) {
    // Knobs mean different things to different kernels, and the planner may pick another for a similar problem.
    base_.variant = ran_.variant;
    base_.strategy = ran_.strategy;
  }

  std::vector<Plan> list() {
    if (ran_.variant == Variant::vendor || ran_.strategy == Strategy::expanded) return {};
    const Strategy strategy = ran_.strategy;
    constexpr std::array pairs{Strategy::tiled,    Strategy::split,  Strategy::direct, Strategy::tensor,
                               Strategy::filtered, Strategy::stored, Strategy::fused};
    if (std::ranges::count(pairs, strategy) > 0) {
      vary_pairs();
    } else {
      vary_lines();
    }
    vary_blocks();
    return plans_;
  }

 private:
  template <class N>
  void set(N Plan::*knob, Index value) {
    if (value == ran_.*knob) return;
    plans_.push_back(base_);
    plans_.back().*knob = static_cast<N>(value);
  }

  /// The powers of two within a factor `reach` of the value that ran.
  template <class N>
  void scale(N Plan::*knob, Index reach, Index least, Index most) {
    const Index now = ran_.*knob;
    for (Index value = least; value <= std::min(most, now * reach); value *= 2) {
      if (value * reach >= now) set(knob, value);
    }
  }

  void vary_splits() {
    scale(&Plan::splits, 4, 1, 1 << 16);
    if (ran_.splits > 4 && ran_.splits <= 64) set(&Plan::splits, 1);
  }

  void vary_pairs() {
    const bool gpu = call_.device.is_gpu;
    // Only the direct strategy of a product has lanes, and it has no splits.
    if (ran_.strategy == Strategy::direct && ran_.lanes > 0) {
      if (gpu) scale(&Plan::lanes, 4, 1, ran_.threads);
    } else if (call_.signature.kind != Kind::paths) {
      vary_splits();
    }
    if (ran_.strategy == Strategy::split && ran_.variant == Variant::native) scale(&Plan::threads, 2, 128, 256);
    if (ran_.strategy == Strategy::fused || (ran_.strategy == Strategy::tiled && !gpu)) {
      scale(&Plan::tile_rows, 4, gpu ? 4 : 8, gpu ? 128 : 1024);
      scale(&Plan::tile_columns, 4, gpu ? 8 : 16, gpu ? 128 : 1024);
    }
  }

  void vary_lines() {
    const Signature& problem = call_.signature;
    const bool gpu = call_.device.is_gpu;
    const bool one_line = problem.kind == Kind::stream && problem.extents[0] == 1;
    if (gpu) scale(&Plan::threads, 4, 64, problem.kind == Kind::segments ? 256 : call_.device.max_threads);
    if (ran_.strategy == Strategy::thread_per_segment || ran_.strategy == Strategy::team_per_segment) return;
    if (ran_.strategy == Strategy::binned) {
      if (gpu) scale(&Plan::lanes, 4, 1, call_.device.warp);
      return vary_splits();
    }
    scale(&Plan::items, gpu ? 4 : 8, 1, 1 << 16);
    if (ran_.strategy == Strategy::narrow) return;
    if (gpu && !one_line) scale(&Plan::lanes, 8, 1, ran_.threads);
    if (problem.kind == Kind::rows || problem.kind == Kind::pairs) vary_splits();
  }

  void vary_blocks() {
    const Device& device = call_.device;
    // Only a whole reduction has fewer blocks than tiles by default.
    Index tiles = ran_.blocks;
    if (call_.signature.kind == Kind::stream) {
      tiles = detail::ceil_div(call_.signature.extents[0], std::max(ran_.tile_rows, 1)) * ran_.splits;
    }
    if (!device.is_gpu && tiles > 1 && tiles <= 4 * Index{device.multiprocessors}) set(&Plan::blocks, 1);
    for (const Index each : device.is_gpu ? std::vector<Index>{2, 4, 8, 16, 32, 128} : std::vector<Index>{1, 4}) {
      if (each * device.multiprocessors < tiles) set(&Plan::blocks, each * device.multiprocessors);
    }
    // The calling thread took all the work.
    if (!device.is_gpu && ran_.blocks == 1) set(&Plan::blocks, device.multiprocessors);
    if (base_.blocks != 0) set(&Plan::blocks, 0);
  }

  const CallRecord& call_;
  const Plan& ran_;
  Plan base_;
  std::vector<Plan> plans_;
};

}  // namespace

CallTuning search_call_plans(const TimeCalls& time_calls, const std::function<CallRecord()>& last_call,
                             const Verifier& verifier, const TuneOptions& options) {
  if (!detail::leaves_launch_open(options.baseline)) {
    throw Error("tune", "the baseline of a library call may name only a variant");
  }
  time_calls(options.baseline, 1);
  const CallRecord call = last_call();
  const auto resolve = [&](const Plan& /*plan*/) {
    CallRecord latest = last_call();
    latest.key.variant = call.key.variant;
    if (latest.key != call.key) throw Error("tune", "this plan poses another problem, which has a key of its own");
    return latest.plan;
  };
  const auto vary = [&](const Candidate& leader) { return Variations(call, leader).list(); };
  const SearchSpace space{first_candidates(call, options.baseline.variant), resolve, vary};
  return {search_plans(time_calls, space, verifier, options), call.key};
}

}  // namespace gridstride
