#include "io/columns.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "io/names.hpp"

namespace gridstride::io {
namespace {

struct Range {
  std::size_t first;
  std::size_t last;
};

std::optional<std::size_t> parse_index(std::string_view text) {
  std::size_t index = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), index);
  if (error != std::errc{} || end != text.data() + text.size()) return std::nullopt;
  return index;
}

/// "3", "3-5", or "3-" for column 3 to the last.
std::optional<Range> parse_range(std::string_view text, std::size_t width) {
  const std::size_t dash = text.find('-');
  const auto first = parse_index(text.substr(0, dash));
  auto last = first;
  if (dash != std::string_view::npos) last = dash + 1 == text.size() ? width : parse_index(text.substr(dash + 1));
  if (!first || !last) return std::nullopt;
  return Range{*first, *last};
}

std::string describe_choices(const std::vector<std::string>& names, std::size_t width) {
  constexpr std::size_t most_listed = 30;
  if (names.empty()) return fmt::format("the file has no header, so pick by number, from 1 to {}", width);
  std::string list = "the names are " + excerpt(names.front());
  for (std::size_t i = 1; i < std::min(names.size(), most_listed); ++i) list += ", " + excerpt(names[i]);
  return names.size() > most_listed ? list + ", ..." : list;
}

}  // namespace

std::vector<std::size_t> pick_columns(const InputFile& file, const std::vector<std::string>& wanted,
                                      const std::vector<std::string>& names, std::size_t width) {
  std::vector<std::size_t> picked;
  for (const std::string& entry : wanted) {
    const bool spelled_exactly = std::ranges::count(names, entry) > 0;
    const auto is_entry = [&](const std::string& name) {
      return spelled_exactly ? name == entry : is_same_name(name, entry);
    };
    const auto matches = std::ranges::count_if(names, is_entry);
    if (matches > 1) file.refuse(fmt::format("{} columns are named {}; pick by number", matches, excerpt(entry)));
    if (matches == 1) {
      picked.push_back(std::ranges::find_if(names, is_entry) - names.begin());
      continue;
    }
    const auto range = parse_range(entry, width);
    if (!range) file.refuse(fmt::format("no column is named {}; {}", excerpt(entry), describe_choices(names, width)));
    if (range->first < 1 || range->first > range->last || range->last > width) {
      file.refuse(fmt::format("there is no column {}; the columns count from 1 to {}", entry, width));
    }
    // The header of a piped file may claim any width.
    file.require_memory((static_cast<double>(picked.size()) + static_cast<double>(range->last - range->first)) * 2 *
                        sizeof(std::size_t));
    for (std::size_t column = range->first; column <= range->last; ++column) picked.push_back(column - 1);
  }
  return picked;
}

}  // namespace gridstride::io
