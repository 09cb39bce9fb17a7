// Splits text into records and cells.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace gridstride::io {

/// As a delimiter, this stands for any run of spaces and tabs.
inline constexpr char blanks = ' ';

/// One line, or several where a quoted cell holds line breaks.
struct Record {
  enum class Kind { cells, empty, comment, broken_quotes };

  Kind kind = Kind::empty;
  std::size_t line = 0;  ///< counts from 1
  std::size_t last_line = 0;
  std::string_view text;                ///< of the first line
  std::vector<std::string_view> cells;  ///< without quotes and padding; they point into the text or `unquoted`
  std::vector<char> unquoted;

  Record() = default;
  Record(Record&&) = default;
  Record& operator=(Record&&) = default;

  [[nodiscard]] bool skippable() const { return kind == Kind::empty || kind == Kind::comment; }
};

/// A position in the text. Copy it to look ahead.
class RecordReader {
 public:
  RecordReader(std::string_view text, char delimiter);

  /// Returns false at the end of the text.
  bool next(Record& record);
  /// Reads a line without splitting it.
  bool next_line(std::string_view& line);

  [[nodiscard]] std::string_view rest() const { return text_.substr(position_); }

 private:
  bool split_quoted(Record& record);

  std::string_view text_;
  char delimiter_;
  std::size_t position_ = 0;
  std::size_t line_ = 0;
  std::size_t line_feed_;  ///< the next one; remembered, or a file of bare carriage returns would take quadratic time
};

/// #N/A, #DIV/0! and the like.
bool starts_with_spreadsheet_error(std::string_view text);

}  // namespace gridstride::io
