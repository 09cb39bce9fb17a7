// Any bytes are either refused, or give plans that can be written and read again unchanged.
#include <gridstride/base/error.hpp>
#include <gridstride/plan/tuned_plans.hpp>

#include "fuzz.hpp"

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using gridstride::TunedPlans;
  TunedPlans plans;
  try {
    plans = TunedPlans::from_json(fuzz::as_text(data, size));
  } catch (const gridstride::Error&) {
    return 0;
  }
  fuzz::require(TunedPlans::from_json(plans.to_json()).entries() == plans.entries(), "the plans survive JSON");
  for (const gridstride::TunedPlan& entry : plans.entries())
    fuzz::require(plans.find(entry.key) == entry.plan, "each plan is found by its key");
  return 0;
}
