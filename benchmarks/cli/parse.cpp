#include "cli/parse.hpp"

#include <gridstride/plan/knobs.hpp>

#include <algorithm>
#include <charconv>
#include <limits>

namespace gridstride::program {
namespace {

std::vector<std::string> split(const std::string& text, char separator) {
  std::vector<std::string> pieces(1);
  for (const char c : text) {
    if (c == separator) {
      pieces.emplace_back();
    } else {
      pieces.back() += c;
    }
  }
  return pieces;
}

std::size_t choose(const std::string& text, const std::string& what, const std::vector<std::string>& names) {
  const auto found = std::ranges::find(names, text);
  if (found != names.end()) return std::size_t(found - names.begin());
  throw UsageError(what + " cannot be '" + text + "'; the choices are " + comma_separated(names));
}

Strategy parse_strategy(const std::string& text) {
  std::vector<std::string> names;
  for (int i = 0; i <= int(last_strategy); ++i) names.push_back(to_string(Strategy(i)));
  return Strategy(choose(text, "a plan's strategy", names));
}

void set_field(Plan& plan, const std::string& key, const std::string& value) {
  std::vector<std::string> names{"strategy"};
  for_each_knob(plan, [&](const char* name, Index) { names.emplace_back(name); });
  if (choose(key, "a field of --plan", names) == 0) plan.strategy = parse_strategy(value);
  for_each_knob(plan, [&]<class Count>(const char* name, Count& field) {
    if (key == name) field = Count(parse_count(value, "a plan's " + key, std::numeric_limits<Count>::max()));
  });
}

}  // namespace

Index parse_count(const std::string& text, const std::string& what, Index most) {
  Index count = -1;
  const char* end = text.data() + text.size();
  if (std::from_chars(text.data(), end, count).ptr == end && count >= 0 && count <= most) return count;
  throw UsageError(what + " must be a whole number from 0 to " + std::to_string(most) + ", not '" + text + "'");
}

Extents parse_extents(const std::string& text, const std::string& option) {
  const std::string given = option + " " + text;
  Extents extents;
  double product = 1;
  for (const std::string& piece : split(text, 'x')) {
    extents.push_back(parse_count(piece, "each extent of " + given, most_elements));
    product *= double(std::max<Index>(extents.back(), 1));
  }
  if (product > 0x1p62) throw UsageError(given + " is too large: its extents multiply to more than 2^62");
  return extents;
}

Dtype parse_dtype(const std::string& text) { return Dtype(choose(text, "--dtype", {"f32", "f64"})); }

std::vector<Layout> parse_layouts(const std::string& text) {
  std::vector<Layout> layouts;
  for (const std::string& word : split(text, ','))
    layouts.push_back(Layout(choose(word, "--layout", {"row", "column"})));
  return layouts;
}

Plan parse_plan(const std::string& text) {
  Plan plan;
  if (text == "default") return plan;
  for (const std::string& field : split(text, ',')) {
    const std::vector<std::string> parts = split(field, '=');
    if (parts.size() != 2) throw UsageError("--plan takes 'default' or NAME=VALUE,NAME=VALUE..., not '" + text + "'");
    set_field(plan, parts[0], parts[1]);
  }
  return plan;
}

}  // namespace gridstride::program
