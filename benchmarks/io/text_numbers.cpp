#include "io/text_numbers.hpp"

#include <algorithm>
#include <array>

namespace gridstride::io {
namespace {

void replace_all(std::string& text, std::string_view from, char to) {
  for (std::size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + 1)) {
    text.replace(at, from.size(), 1, to);
  }
}

bool is_digit(char c) { return c >= '0' && c <= '9'; }

/// Removes the separator only where it stands between groups of three digits, as in 1,234,567.
void remove_grouping(std::string& text, char separator) {
  const std::size_t start = text.starts_with('-') ? 1 : 0;
  const std::size_t end = std::min(text.find_first_not_of(std::string("0123456789") + separator, start), text.size());
  if (end - start < 5 || (end - start) % 4 == 0 || text[start] == '0') return;
  for (std::size_t i = start; i < end; ++i) {
    if (is_digit(text[i]) == ((end - i) % 4 == 0)) return;
  }
  for (std::size_t back = 4; back < end - start; back += 4) text.erase(end - back, 1);
}

}  // namespace

std::string plain_spelling(std::string_view cell, char mark) {
  constexpr std::size_t longest = 1000;
  if (cell.size() > longest) return {};
  // A no-break space can pad or group. An ordinary one may separate two numbers, so it stays and is refused.
  constexpr char no_break = '\n';
  if (cell.find(no_break) != std::string_view::npos) return {};
  std::string text(cell);
  replace_all(text, "\u2212", '-');
  replace_all(text, "\u00a0", no_break);
  replace_all(text, "\u202f", no_break);
  text.erase(0, text.find_first_not_of(no_break));
  text.erase(text.find_last_not_of(no_break) + 1);
  if (text.starts_with('+') && !text.starts_with("+-")) text.erase(0, 1);
  // Fortran always signs its exponent, which tells 1D+3 from a label such as 1D3.
  for (const char* exponent : {"D+", "D-", "d+", "d-"}) {
    if (const std::size_t at = text.find(exponent); at != std::string::npos) text[at] = 'e';
  }
  for (const char separator : {mark == '.' ? ',' : '.', '\'', no_break}) remove_grouping(text, separator);
  return text;
}

bool is_missing_value(std::string_view cell) {
  constexpr std::array<std::string_view, 10> missing{"", "NA", "N/A", "n/a", "null", "NULL", "None", "-", "?", "#N/A"};
  return std::ranges::count(missing, cell) > 0;
}

bool is_number_with(std::string_view cell, char mark) {
  double ignored = 0;
  return parse_number(cell, mark, ignored) != Parsed::not_a_number;
}

bool is_number(std::string_view cell) { return is_number_with(cell, '.') || is_number_with(cell, ','); }

}  // namespace gridstride::io
