#include <gridstride/base/error.hpp>
#include <gridstride/plan/request.hpp>
#include <gridstride/plan/tuned_plans.hpp>

#include <map>
#include <set>

#include "signature_class.hpp"

namespace gridstride::detail {
namespace {

/// Equal for signatures with equal keys, and far cheaper to make than a key's text.
using SignatureClass = std::array<std::intptr_t, 10 + Signature::max_arrays>;

SignatureClass class_of(const Signature& signature) {
  const auto address = [](const void* constant) { return reinterpret_cast<std::intptr_t>(constant); };
  SignatureClass result{extent_class(signature.extents[0]),  extent_class(signature.extents[1]),
                        extent_class(signature.extents[2]),  address(signature.call),
                        address(signature.function),         address(signature.operation),
                        address(signature.element),          static_cast<int>(signature.kind),
                        static_cast<int>(signature.variant), static_cast<int>(signature.symmetric)};
  for (int array = 0; array < signature.arrays; ++array) {
    result[result.size() - 1 - array] = 1 + static_cast<int>(layout_class(signature, array));
  }
  return result;
}

std::optional<Plan> look_up(const TunedPlans& plans, PlanKey key) {
  if (const std::optional<Plan> plan = plans.find(key)) return plan;
  const Variant asked = key.variant;
  if (asked != Variant::automatic) {
    // The best plan of all variants is also the best of its own.
    key.variant = Variant::automatic;
    const std::optional<Plan> plan = plans.find(key);
    return plan && plan->variant == asked ? plan : std::nullopt;
  }
  // Native is the automatic choice, but a product may go to cuBLAS, which a search among native plans never met.
  key.variant = Variant::native;
  return key.operation == "gemm Dot" ? std::nullopt : plans.find(key);
}

}  // namespace

class PlanTable {
 public:
  TunedPlans plans;
  Device device;
  std::map<SignatureClass, std::optional<Plan>> answers;
};

void PlanChooser::use(const TunedPlans& plans, const Device& device) {
  std::set<std::string> devices;
  for (const TunedPlan& entry : plans.entries()) devices.insert(entry.key.device);
  if (!devices.empty() && !devices.contains(device_key(device))) {
    std::string others;
    for (const std::string& other : devices) others.append(others.empty() ? "\"" : " and \"").append(other) += '"';
    throw Error("load_plans", "the plans were tuned on " + others + ", but this is \"" + device_key(device) + '"');
  }
  table_ = std::make_shared<PlanTable>(PlanTable{plans, device, {}});
}

void PlanChooser::load(std::string_view json, const Device& device) { use(TunedPlans::from_json(json), device); }

void PlanChooser::load_file(const std::string& path, const Device& device) { use(TunedPlans::from_file(path), device); }

std::optional<Plan> PlanChooser::find_in_table(const Plan& requested) {
  if (!leaves_launch_open(requested)) return std::nullopt;
  const auto [answer, is_new] = table_->answers.try_emplace(class_of(latest));
  if (is_new) answer->second = look_up(table_->plans, latest_key(table_->device));
  std::optional<Plan> plan = answer->second;
  if (!plan) return plan;
  if (requested.variant != Variant::automatic) plan->variant = requested.variant;
  // Distances to a few rows have already taken the rows strategy when they get here.
  if (latest.kind == Signature::Kind::rows && plan->strategy == Strategy::rows) plan->strategy = Strategy::automatic;
  // An entry that sets no knob records that the planner's own choice was best.
  return *plan == requested ? std::nullopt : plan;
}

}  // namespace gridstride::detail
