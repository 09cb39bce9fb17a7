#include "io/names.hpp"

#include <algorithm>
#include <cctype>

namespace gridstride::io {
namespace {

char lower(char c) { return static_cast<char>(std::tolower(static_cast<unsigned char>(c))); }

Header folded(Header header) {
  std::ranges::transform(header.names, header.names.begin(), lowercase);
  return header;
}

std::vector<std::string> names_read(const Header& header) {
  std::vector<std::string> names(header.columns.size());
  for (std::size_t i = 0; i < names.size(); ++i) names[i] = header.name_read(i);
  return names;
}

// std::is_permutation would take quadratic time.
bool have_same_names(std::vector<std::string> a, std::vector<std::string> b) {
  std::ranges::sort(a);
  std::ranges::sort(b);
  return a == b;
}

std::optional<std::size_t> find_misplaced_as_spelled(const Header& a, const Header& b) {
  const auto first = names_read(a);
  const auto second = names_read(b);
  if (first.size() != second.size() || first == second) return std::nullopt;
  if (!have_same_names(first, second) && !have_same_names(a.names, b.names)) return std::nullopt;
  return std::ranges::mismatch(first, second).in1 - first.begin();
}

}  // namespace

std::string lowercase(std::string text) {
  std::ranges::transform(text, text.begin(), lower);
  return text;
}

bool is_same_name(std::string_view a, std::string_view b) { return std::ranges::equal(a, b, {}, lower, lower); }

std::optional<std::size_t> find_misplaced(const Header& a, const Header& b) {
  const auto position = find_misplaced_as_spelled(a, b);  // t,T against T,t
  return position ? position : find_misplaced_as_spelled(folded(a), folded(b));
}

}  // namespace gridstride::io
