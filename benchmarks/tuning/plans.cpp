#include "tuning/plans.hpp"

#include <algorithm>

#include <gridstride/base/error.hpp>

namespace gridstride::program {

TunedPlans read_plans(const std::string& path) {
  try {
    return TunedPlans::from_file(path);
  } catch (const Error& error) {
    throw UsageError(error.what());
  }
}

void load_plans(const std::string& path, Library& library, const std::vector<Backend>& backends) {
  if (path.empty()) return;
  const TunedPlans plans = read_plans(path);
  std::size_t refusals = 0;
  for (const Backend& backend : backends) {
    try {
      library.use_plans(backend, plans);
    } catch (const Error& error) {
      if (++refusals == backends.size()) throw UsageError(path + ": " + error.what());
    }
  }
}

std::string plan_argument(const Plan& plan) {
  Plan knobs = plan;
  knobs.scratch_bytes = 0;
  std::string text = to_string(knobs).substr(to_string(plan.variant).size());
  if (text.empty()) return "default";
  std::ranges::replace(text, ' ', ',');
  return (plan.strategy == Strategy::automatic ? "" : "strategy=") + text.substr(1);
}

}  // namespace gridstride::program
