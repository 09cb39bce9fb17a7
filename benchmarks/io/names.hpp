// Compares the names of columns and files, in which the case of ASCII letters counts only to break a tie.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace gridstride::io {

std::string lowercase(std::string text);

bool is_same_name(std::string_view a, std::string_view b);

/// A line that names every column of a file.
struct Header {
  std::vector<std::string> names;
  std::vector<std::size_t> columns;  ///< those that were read, in order

  [[nodiscard]] const std::string& name_read(std::size_t position) const { return names[columns[position]]; }
};

/// Where the files have or give the same names in different orders: the first position at which those read differ.
std::optional<std::size_t> find_misplaced(const Header& a, const Header& b);

}  // namespace gridstride::io
