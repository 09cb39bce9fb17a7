// Works out how a text file is punctuated.
#pragma once

#include <span>

#include "io/input_file.hpp"
#include "io/text_records.hpp"

namespace gridstride::io {

/// A file with no number in this many lines, comments aside, is refused without reading on.
inline constexpr std::size_t most_titles = 1000;

/// The delimiter that most of the first lines with numbers use.
char find_delimiter(std::string_view text);

/// The decimal mark of the first number that can be read only one way. `rows` stands at the first row of numbers.
char find_decimal_mark(const InputFile& file, RecordReader rows, char delimiter, std::span<const std::size_t> columns);

[[noreturn]] void refuse_cell(const InputFile& file, const Record& record, std::size_t column, std::string_view reason);

}  // namespace gridstride::io
