#include <gridstride/plan/plan.hpp>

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
                             "team_per_segment"};
  return names.at(static_cast<std::size_t>(strategy));
}

std::string to_string(const Plan& plan) {
  std::string text = to_string(plan.variant);
  if (plan.strategy != Strategy::automatic) text.append(" ").append(to_string(plan.strategy));
  const auto append = [&](const char* name, auto value) {
    if (value != 0) text += name + std::to_string(value);
  };
  append(" blocks=", plan.blocks);
  append(" threads=", plan.threads);
  append(" items=", plan.items);
  append(" lanes=", plan.lanes);
  append(" splits=", plan.splits);
  append(" tile_rows=", plan.tile_rows);
  append(" tile_columns=", plan.tile_columns);
  append(" scratch_bytes=", plan.scratch_bytes);
  return text;
}

}  // namespace gridstride
