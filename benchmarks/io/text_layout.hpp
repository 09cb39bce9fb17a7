// Works out where the table lies in a text file: below which titles and header, and in which columns.
#pragma once

#include "io/input_file.hpp"
#include "io/names.hpp"
#include "io/text_records.hpp"

namespace gridstride::io {

struct Layout {
  std::size_t first_line = 0;        ///< of the numbers
  std::size_t header_line = 0;       ///< 0 if there is none
  std::size_t begin = 0;             ///< the table's first column; those outside the table are empty
  std::size_t end = 0;               ///< one past its last column
  bool numbered_first_row = false;   ///< it is read as data, but may be a header
  std::vector<std::size_t> columns;  ///< to be read, in order
  std::vector<Header> headers{};     ///< the lines that may hold their names
};

Layout find_layout(const InputFile& file, std::string_view text, char delimiter,
                   const std::vector<std::string>& wanted);

}  // namespace gridstride::io
