// What a tuned plan is filed under, and the part of a Context that finds one for a call.
#pragma once

#include <gridstride/plan/device.hpp>
#include <gridstride/plan/plan.hpp>

#include <memory>
#include <optional>
#include <string_view>
#include <typeinfo>

namespace gridstride {

/// Calls with equal keys share a tuned plan.
struct PlanKey {
  std::string device;
  std::string operation;                 ///< Such as "reduce_axis Sum".
  std::string type;                      ///< Such as "f32".
  std::string shape;                     ///< The class of the extents, and the layouts.
  Variant variant = Variant::automatic;  ///< The one that the caller asked for.

  bool operator==(const PlanKey&) const = default;
};

class TunedPlans;

namespace detail {

/// The raw facts behind a key. Every call records them, so they cost a few stores; text is made only on demand.
struct Signature {
  enum class Kind { none, stream, rows, pairs, gram, segments, paths };
  static constexpr int max_arrays = 4;

  Kind kind = Kind::none;
  Variant variant = Variant::automatic;
  const char* call = "";
  const std::type_info* function = nullptr;   // What a stream call maps with.
  const std::type_info* operation = nullptr;  // What folds the elements.
  const std::type_info* element = nullptr;
  int element_bytes = 0;
  bool symmetric = false;
  Index extents[3] = {};
  int arrays = 0;
  Index strides[max_arrays][2] = {};  // Of each array's rows and columns.
};

class PlanTable;

/// A Context's tuned plans.
class PlanChooser {
 public:
  /// Each throws Error, and then keeps the plans that it had.
  void use(const TunedPlans& plans, const Device& device);
  void load(std::string_view json, const Device& device);
  void load_file(const std::string& path, const Device& device);
  void clear() { table_.reset(); }

  /// The tuned plan for `latest`, unless the caller's plan says more than a variant.
  [[nodiscard]] std::optional<Plan> find(const Plan& requested) {
    return table_ ? find_in_table(requested) : std::nullopt;
  }

  /// Throws Error if there has been no call.
  [[nodiscard]] PlanKey latest_key(const Device& device) const;

  Signature latest;
  bool latest_was_tuned = false;
  bool in_call = false;  // Further steps belong to a call that has its plan.

 private:
  std::optional<Plan> find_in_table(const Plan& requested);

  std::shared_ptr<PlanTable> table_;
};

}  // namespace detail
}  // namespace gridstride
