// Turns a cell into a number. `mark` is the file's decimal mark, a point or a comma.
#pragma once

#include <fast_float/fast_float.h>

#include <charconv>
#include <cmath>
#include <string>
#include <string_view>

#include "io/convert.hpp"

namespace gridstride::io {

enum class Parsed { number, not_a_number, misfit };

/// Rewrites other spellings (+1, a typographic minus, Fortran's 1D+3, 1,234.5) in the plain one.
std::string plain_spelling(std::string_view cell, char mark);

template <std::floating_point T>
Parsed parse_plain(std::string_view cell, char mark, T& value) {
  const char* const begin = cell.data();
  const char* const end = begin + cell.size();
  const fast_float::parse_options format(fast_float::chars_format::general, mark);
  const auto result = fast_float::from_chars_advanced(begin, end, value, format);
  if (result.ptr != end || result.ec == std::errc::invalid_argument) return Parsed::not_a_number;
  return std::isinf(value) && cell.find_first_of("iI") == std::string_view::npos ? Parsed::misfit : Parsed::number;
}

inline Parsed parse_plain(std::string_view cell, char mark, std::int64_t& value) {
  const char* const begin = cell.data();
  const char* const end = begin + cell.size();
  if (const auto result = std::from_chars(begin, end, value); result.ptr == end && result.ec == std::errc{}) {
    return Parsed::number;
  }
  // Whole numbers also come as 3.0 or 3e0. From 2^53 on, the double may be a neighbour of what was written.
  double real = 0;
  if (const Parsed parsed = parse_plain(cell, mark, real); parsed != Parsed::number) return parsed;
  return std::abs(real) < 0x1p53 && convert(real, value) ? Parsed::number : Parsed::misfit;
}

/// Counts and pixels have the most cells to a byte, and the integer parser is quicker on them, once it is inlined.
[[gnu::flatten]] inline bool parse_small(std::string_view cell, unsigned& value) {
  const char* const begin = cell.data();
  const char* const end = begin + cell.size();
  return !cell.empty() && cell.size() <= 3 && std::from_chars(begin, end, value).ptr == end;
}

template <Element T>
Parsed parse_number(std::string_view cell, char mark, T& value) {
  if (unsigned small = 0; parse_small(cell, small)) {
    value = static_cast<T>(small);
    return Parsed::number;
  }
  const Parsed parsed = parse_plain(cell, mark, value);
  return parsed == Parsed::not_a_number ? parse_plain(plain_spelling(cell, mark), mark, value) : parsed;
}

/// NA, null and the like.
bool is_missing_value(std::string_view cell);

bool is_number_with(std::string_view cell, char mark);

/// With either decimal mark.
bool is_number(std::string_view cell);

}  // namespace gridstride::io
