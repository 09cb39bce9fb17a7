#include <gridstride/plan/knobs.hpp>

#include <array>

namespace gridstride {

std::string to_string(Variant variant) {
  constexpr std::array names{"automatic", "portable", "native", "vendor"};
  return names.at(static_cast<std::size_t>(variant));
}

std::string to_string(Strategy strategy) {
  constexpr std::array names{"automatic",
                             "lines",
                             "along",
                             "across",
                             "narrow",
                             "tiled",
                             "direct",
                             "rows",
                             "split",
                             "tensor",
                             "filtered",
                             "balanced",
                             "thread_per_segment",
                             "team_per_segment",
                             "stored",
                             "fused",
                             "binned",
                             "expanded"};
  return names.at(static_cast<std::size_t>(strategy));
}

std::string to_string(const Plan& plan) {
  std::string text = to_string(plan.variant);
  if (plan.strategy != Strategy::automatic) text.append(" ").append(to_string(plan.strategy));
  const auto append = [&](const char* name, auto value) {
    if (value != 0) text.append(" ").append(name).append("=").append(std::to_string(value));
  };
  for_each_knob(plan, append);
  append("scratch_bytes", plan.scratch_bytes);
  return text;
}

}  // namespace gridstride
