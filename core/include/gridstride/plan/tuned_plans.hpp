// A set of tuned plans, for any number of devices, and its file.
#pragma once

#include <gridstride/plan/plan_key.hpp>

#include <vector>

namespace gridstride {

struct TunedPlan {
  PlanKey key;
  Plan plan;              ///< Only the knobs that the search set; the planner fills in the rest for each problem.
  double default_ms = 0;  ///< As measured, for the reader's benefit.
  double tuned_ms = 0;

  bool operator==(const TunedPlan&) const = default;
};

class TunedPlans {
 public:
  static constexpr std::size_t max_json_bytes = std::size_t{64} << 20;

  TunedPlans() = default;
  /// Of entries with the same key, the last is kept.
  explicit TunedPlans(std::vector<TunedPlan> entries);

  /// Both throw Error, naming what is damaged or which version is unknown.
  static TunedPlans from_json(std::string_view json);
  static TunedPlans from_file(const std::string& path);

  [[nodiscard]] std::string to_json() const;

  /// Replaces the file in one step: a reader, or a crash, sees all of the old plans or all of the new.
  void save(const std::string& path) const;

  /// Adds these plans to the file's, if it exists, and saves them. Processes that do so at once take turns.
  /// A file that cannot be read as plans is left as it is.
  void merge_into(const std::string& path) const;

  /// Replaces any plan with the same key.
  void set(TunedPlan entry);

  [[nodiscard]] std::optional<Plan> find(const PlanKey& key) const;

  /// In the order of their keys.
  [[nodiscard]] const std::vector<TunedPlan>& entries() const { return entries_; }

 private:
  std::vector<TunedPlan> entries_;
};

/// A key's `device`: the model, and how many multiprocessors or threads of it are in use.
std::string device_key(const Device& device);

/// Part of a key's `shape`: each extent's nearest power of two, as in "2^20 x 2^6".
std::string shape_class(const std::vector<Index>& extents);

std::string to_string(const PlanKey& key);

}  // namespace gridstride
