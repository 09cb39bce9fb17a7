// The one rule for changing a value's type: rounding is allowed, losing its size or its fraction is not.
#pragma once

#include <fmt/core.h>

#include <cmath>
#include <string>
#include <type_traits>
#include <utility>

#include "io/array.hpp"

namespace gridstride::io {

template <class T>
concept Arithmetic = std::is_arithmetic_v<T>;

/// Returns false if `To` cannot hold the value.
template <Arithmetic From, Element To>
bool convert(From from, To& to) {
  if constexpr (std::integral<To> && std::integral<From>) {
    if (!std::in_range<To>(from)) return false;
  } else if constexpr (std::integral<To>) {
    if (!(from >= -0x1p63 && from < 0x1p63) || std::trunc(from) != from) return false;
  }
  to = static_cast<To>(from);  // NOLINT(bugprone-signed-char-misuse): int8 is a number here
  if constexpr (std::same_as<From, double> && std::same_as<To, float>) return !std::isinf(to) || std::isinf(from);
  return true;
}

/// Completes a sentence about a value that `To` cannot hold.
template <Element To>
constexpr const char* misfit() {
  if (std::integral<To>) return "is not a whole number that fits 64 bits";
  return std::same_as<To, float> ? "is too large for f32; use --dtype f64" : "is too large for f64";
}

/// "row 2, column 3", counting from 1, for an offset into the array's values.
std::string place_of(const Array& array, std::size_t offset);

}  // namespace gridstride::io
