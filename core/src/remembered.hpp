// Estimating can take longer than the call that is planned, and applications repeat their shapes.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <tuple>
#include <utility>

namespace gridstride::detail {

/// Function(arguments...), from this thread's latest results if it is among them. The function must be pure.
template <auto Function, class... Arguments>
auto remembered(const Arguments&... arguments) {
  using Entry = std::pair<std::tuple<Arguments...>, decltype(Function(arguments...))>;
  thread_local struct {
    std::array<std::optional<Entry>, 32> entries;
    std::size_t next = 0;
  } latest;
  for (const std::optional<Entry>& entry : latest.entries) {
    if (entry && entry->first == std::tie(arguments...)) return entry->second;
  }
  const auto result = Function(arguments...);
  latest.entries[latest.next++ % latest.entries.size()].emplace(std::tuple(arguments...), result);
  return result;
}

}  // namespace gridstride::detail
