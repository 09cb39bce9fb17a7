// Candidates are screened with a few short timings; the best few then meet the default in turns.
#include <gridstride/base/error.hpp>
#include <gridstride/plan/search.hpp>

#include <algorithm>
#include <cmath>

namespace gridstride {
namespace {

using Status = Candidate::Status;

constexpr int most_calls_in_batch = 200;
constexpr std::size_t finalists = 3;
constexpr int generations = 4;
constexpr double hopeless = 3;       // Times the best, in a single call: not worth a batch.
constexpr double worth_varying = 2;  // Times the best, for the leader of a strategy.
constexpr double worth_repeating = 1.5;
constexpr double warm_up_below_ms = 10;

struct Quartiles {
  double lower;
  double median;
  double upper;
};

Quartiles quartiles_of(std::vector<double> times) {
  std::ranges::sort(times);
  const std::size_t last = times.size() - 1;
  return {times[last / 4], times[last / 2], times[last - last / 4]};
}

class Search {
 public:
  Search(const TimeCalls& time_calls, const SearchSpace& space, const Verifier& verifier, const TuneOptions& options)
      : time_calls_(time_calls), space_(space), verifier_(verifier), options_(options) {}

  TuneResult run() {
    screen_baseline();
    screen_all(space_.candidates);
    for (int generation = 0; space_.vary && generation < generations; ++generation) screen_all(vary_leaders());
    return hold_final();
  }

 private:
  [[nodiscard]] double sample(const Plan& plan) const { return time_calls_(plan, batch_) / batch_; }
  [[nodiscard]] Plan resolve(const Plan& plan) const { return space_.resolve ? space_.resolve(plan) : plan; }

  void reset() const {
    if (verifier_.reset) verifier_.reset();
  }

  [[nodiscard]] bool is_right(const Plan& plan) const {
    reset();
    time_calls_(plan, 1);
    return verifier_.check();
  }

  void screen_baseline() {
    const Plan& plan = options_.baseline;
    if (!is_right(plan)) throw Error("tune", "the default plan gives a wrong result");
    best_single_ms_ = std::min(time_calls_(plan, 1), time_calls_(plan, 1));
    const double calls = std::ceil(options_.sample_ms / std::max(best_single_ms_, 1e-6));
    batch_ = static_cast<int>(std::clamp<double>(calls, 1, most_calls_in_batch));
    best_ms_ = std::min(sample(plan), sample(plan));
    candidates_.push_back({plan, resolve(plan), Status::timed, best_ms_});
    seen_.push_back(plan);
  }

  /// Gives nothing for a launch that has been timed already.
  std::optional<Candidate> screen(const Plan& plan) {
    Candidate candidate{plan};
    if (options_.verify_all) reset();
    try {
      // The first run may load code or grow the workspace, so its time says nothing.
      time_calls_(plan, 1);
      candidate.ran = resolve(plan);
    } catch (const std::exception& refusal) {
      return Candidate{plan, {}, Status::refused, 0, refusal.what()};
    }
    const auto same = [&](const Candidate& old) { return old.status != Status::refused && old.ran == candidate.ran; };
    if (std::ranges::any_of(candidates_, same)) return std::nullopt;
    if (options_.verify_all && !verifier_.check()) return Candidate{plan, candidate.ran, Status::wrong};

    candidate.ms = time_calls_(plan, 1);
    // One slow call may be an interruption, and a second look at a short one costs little.
    if (candidate.ms > hopeless * best_single_ms_ && batch_ > 1) {
      candidate.ms = std::min(candidate.ms, time_calls_(plan, 1));
    }
    if (candidate.ms > hopeless * best_single_ms_) return candidate;
    best_single_ms_ = std::min(best_single_ms_, candidate.ms);
    candidate.ms = std::min(candidate.ms, sample(plan));
    if (candidate.ms < worth_repeating * best_ms_) candidate.ms = std::min(candidate.ms, sample(plan));
    // A plan that skips work would lead the search astray, so none takes the lead by far unverified.
    if (!options_.verify_all && candidate.ms * worth_repeating < best_ms_ && !is_right(plan)) {
      best_single_ms_ = std::max(best_single_ms_, best_ms_);
      return Candidate{plan, candidate.ran, Status::wrong};
    }
    best_ms_ = std::min(best_ms_, candidate.ms);
    return candidate;
  }

  void screen_all(const std::vector<Plan>& plans) {
    std::size_t done = seen_.size();
    for (const Plan& plan : plans) {
      if (std::ranges::count(seen_, plan) == 0) seen_.push_back(plan);
    }
    while (done < seen_.size()) {
      const std::optional<Candidate> candidate = screen(seen_[done++]);
      if (!candidate) continue;
      candidates_.push_back(*candidate);
      if (options_.progress) options_.progress({done, seen_.size(), *candidate, best_ms_});
    }
  }

  /// The places of the timed candidates, fastest first.
  [[nodiscard]] std::vector<std::size_t> ranking() const {
    std::vector<std::size_t> order;
    for (std::size_t i = 0; i < candidates_.size(); ++i) {
      if (candidates_[i].status == Status::timed) order.push_back(i);
    }
    std::ranges::sort(order, {}, [&](std::size_t i) { return std::pair(candidates_[i].ms, i); });
    return order;
  }

  /// Variations on the fastest plan of each variant and strategy.
  [[nodiscard]] std::vector<Plan> vary_leaders() const {
    std::vector<Plan> families;
    std::vector<Plan> plans;
    for (const std::size_t i : ranking()) {
      const Candidate& leader = candidates_[i];
      const Plan family{leader.ran.variant, leader.ran.strategy};
      if (leader.ms > worth_varying * best_ms_ || std::ranges::count(families, family) > 0) continue;
      families.push_back(family);
      std::ranges::copy(space_.vary(leader), std::back_inserter(plans));
    }
    return plans;
  }

  TuneResult hold_final() {
    std::vector<std::size_t> field = ranking();
    std::erase(field, 0);
    field.resize(std::min(field.size(), finalists));
    std::erase_if(field, [&](std::size_t i) { return candidates_[i].ms > worth_repeating * candidates_[0].ms; });
    field.push_back(0);

    // Fresh timings: those that picked the finalists are biased in their favour.
    std::vector<std::vector<double>> times(candidates_.size());
    for (int round = 0; round < options_.rounds; ++round) {
      for (const std::size_t i : field) {
        // Or plans that deal the data out alike would warm the caches for one another, and all others start cold.
        if (best_ms_ < warm_up_below_ms) time_calls_(candidates_[i].plan, 1);
        times[i].push_back(sample(candidates_[i].plan));
      }
      std::ranges::rotate(field, field.begin() + 1);
    }
    for (const std::size_t i : field) candidates_[i].ms = quartiles_of(times[i]).median;
    std::ranges::sort(field, {}, [&](std::size_t i) { return std::pair(candidates_[i].ms, i); });

    const Quartiles baseline = quartiles_of(times[0]);
    double closest_ms = baseline.median;
    for (const std::size_t i : field) {
      const Quartiles rival = quartiles_of(times[i]);
      const bool wins = rival.median < baseline.median * (1 - options_.least_gain) && rival.upper < baseline.lower;
      if (wins && !is_right(candidates_[i].plan)) {
        candidates_[i].status = Status::wrong;
        continue;
      }
      closest_ms = std::min(closest_ms, rival.median);
      if (wins) return {std::move(candidates_), i, closest_ms};
    }
    return {std::move(candidates_), 0, closest_ms};
  }

  const TimeCalls& time_calls_;
  const SearchSpace& space_;
  const Verifier& verifier_;
  const TuneOptions& options_;
  std::vector<Plan> seen_;
  std::vector<Candidate> candidates_;
  int batch_ = 1;
  double best_single_ms_ = 0;
  double best_ms_ = 0;
};

template <class N>
std::vector<N> or_zero(const std::vector<N>& values) {
  return values.empty() ? std::vector<N>{0} : values;
}

}  // namespace

TuneResult search_plans(const TimeCalls& time_calls, const SearchSpace& space, const Verifier& verifier,
                        const TuneOptions& options) {
  if (!verifier.check) throw Error("tune", "the verifier has no check");
  if (options.rounds < 3) throw Error("tune", "rounds is " + std::to_string(options.rounds) + " but must be 3 or more");
  const bool sensible = options.least_gain >= 0 && options.least_gain < 1 && options.sample_ms >= 0;
  if (!sensible) throw Error("tune", "least_gain must be at least 0 and below 1, and sample_ms at least 0");
  return Search(time_calls, space, verifier, options).run();
}

std::vector<Plan> plans_in(const PlanGrid& grid) {
  std::vector<Plan> plans;
  for (const Index blocks : or_zero(grid.blocks)) {
    for (const int threads : or_zero(grid.threads)) {
      for (const int items : or_zero(grid.items))
        plans.push_back({.blocks = blocks, .threads = threads, .items = items});
    }
  }
  return plans;
}

}  // namespace gridstride
