#include "harness/array.hpp"

#include <array>
#include <cstdio>

namespace gridstride::program {

std::string describe(const Shape& shape) {
  if (shape.rank == 0) return "a scalar";
  if (shape.rank == 1) return "a vector of " + std::to_string(shape.columns);
  return std::to_string(shape.rows) + " x " + std::to_string(shape.columns);
}

std::string describe_bytes(double bytes) {
  constexpr std::array units{"B", "kB", "MB", "GB", "TB", "PB", "EB"};
  std::size_t unit = 0;
  for (; bytes >= 999.5 && unit + 1 < units.size(); ++unit) bytes /= 1000;
  std::array<char, 32> text{};
  std::snprintf(text.data(), text.size(), "%.3g %s", bytes, units[unit]);
  return text.data();
}

std::string comma_separated(const std::vector<std::string>& words) {
  std::string text;
  for (const std::string& word : words) text += (text.empty() ? "" : ", ") + word;
  return text;
}

}  // namespace gridstride::program
