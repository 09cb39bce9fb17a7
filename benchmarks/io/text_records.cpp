#include "io/text_records.hpp"

#include <csv.h>

#include <algorithm>
#include <array>
#include <new>

namespace gridstride::io {
namespace {

constexpr std::size_t npos = std::string_view::npos;

bool is_blank(char c) { return c == ' ' || c == '\t'; }

std::string_view trimmed(std::string_view text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

/// A spreadsheet's error values start with # too, and a row that starts with one is no comment.
bool is_comment(std::string_view line) { return line.starts_with('#') && !starts_with_spreadsheet_error(line); }

/// A comment after data needs a digit and a blank before it and a space after it, so "Item #3" stays a label.
std::string_view without_trailing_comment(std::string_view line) {
  const std::size_t mark = line.find("# ");
  if (mark == npos || mark == 0 || !is_blank(line[mark - 1])) return line;
  const std::string_view before = trimmed(line.substr(0, mark));
  return !before.empty() && before.back() >= '0' && before.back() <= '9' ? line.substr(0, mark) : line;
}

/// Finds a block's delimiters without a branch, because cells of uneven length would mispredict one at each cell.
void split_plain(std::string_view line, char delimiter, std::vector<std::string_view>& cells) {
  cells.clear();
  const char other_delimiter = delimiter == blanks ? '\t' : delimiter;
  const char* start = line.data();
  const auto end_cell = [&](const char* stop) {
    if (stop == start && delimiter == blanks) return;
    const std::string_view cell = trimmed({start, stop});
    cells.emplace_back(cell.data(), cell.size());
  };
  std::array<const char*, 256> stops;
  for (std::size_t offset = 0; offset < line.size(); offset += stops.size()) {
    std::size_t count = 0;
    for (const char& c : line.substr(offset, stops.size())) {
      stops[count] = &c;
      count += std::size_t(c == delimiter) | std::size_t(c == other_delimiter);
    }
    for (std::size_t i = 0; i < count; ++i) {
      end_cell(stops[i]);
      start = stops[i] + 1;
    }
  }
  end_cell(line.data() + line.size());
}

/// Collects one record's cells from libcsv, a line at a time.
class QuotedCells {
 public:
  QuotedCells(char delimiter, std::vector<char>& characters) : delimiter_(delimiter), characters_(characters) {
    if (csv_init(&parser_, CSV_STRICT | CSV_EMPTY_IS_NULL) != 0) throw std::bad_alloc();
    csv_set_delim(&parser_, delimiter);
    characters_.clear();
  }
  ~QuotedCells() { csv_free(&parser_); }
  QuotedCells(const QuotedCells&) = delete;
  QuotedCells& operator=(const QuotedCells&) = delete;

  /// Returns false if a quote is misplaced.
  bool feed(std::string_view line) {
    std::string text = std::string(line) + '\n';
    if (delimiter_ == blanks) std::ranges::replace(text, '\t', ' ');
    // libcsv grows its buffer by a fixed step, which is quadratic where a quote is never closed.
    csv_set_blk_size(&parser_, text.size() + csv_get_buffer_size(&parser_));
    return csv_parse(&parser_, text.data(), text.size(), on_cell, on_record, this) == text.size();
  }

  [[nodiscard]] bool complete() const { return complete_; }

  void copy_to(std::vector<std::string_view>& cells) const {
    cells.clear();
    for (std::size_t start = 0; const std::size_t end : ends_) {
      cells.push_back(trimmed({characters_.data() + start, end - start}));
      start = end;
    }
  }

 private:
  static void on_cell(void* cell, std::size_t size, void* context) {
    auto& self = *static_cast<QuotedCells*>(context);
    if (cell == nullptr && self.delimiter_ == blanks) return;
    const auto* text = static_cast<const char*>(cell);
    self.characters_.insert(self.characters_.end(), text, text + size);
    self.ends_.push_back(self.characters_.size());
  }

  static void on_record(int /*terminator*/, void* context) { static_cast<QuotedCells*>(context)->complete_ = true; }

  csv_parser parser_{};
  char delimiter_;
  std::vector<char>& characters_;
  std::vector<std::size_t> ends_;
  bool complete_ = false;
};

}  // namespace

bool starts_with_spreadsheet_error(std::string_view text) {
  constexpr std::array errors{"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!", "#SPILL!"};
  return std::ranges::any_of(errors, [&](const char* error) { return text.starts_with(error); });
}

RecordReader::RecordReader(std::string_view text, char delimiter)
    : text_(text), delimiter_(delimiter), line_feed_(text.find('\n')) {}

bool RecordReader::next_line(std::string_view& line) {
  if (position_ == text_.size()) return false;
  if (line_feed_ < position_) line_feed_ = text_.find('\n', position_);
  line = text_.substr(position_, line_feed_ - position_);
  line = line.substr(0, line.find('\r'));
  position_ += line.size();
  position_ = std::min(position_ + (rest().starts_with("\r\n") ? 2 : 1), text_.size());
  ++line_;
  // Files joined with cat have a byte-order mark at the start of each part.
  if (constexpr std::string_view mark = "\xef\xbb\xbf"; line.starts_with(mark)) line.remove_prefix(mark.size());
  return true;
}

bool RecordReader::split_quoted(Record& record) {
  QuotedCells quoted(delimiter_, record.unquoted);
  RecordReader ahead = *this;
  std::string_view line = record.text;
  do {
    if (!quoted.feed(line)) return false;
  } while (!quoted.complete() && ahead.next_line(line));
  if (!quoted.complete()) return false;
  quoted.copy_to(record.cells);
  *this = ahead;
  record.last_line = line_;
  return true;
}

bool RecordReader::next(Record& record) {
  if (!next_line(record.text)) return false;
  record.line = record.last_line = line_;
  if (const std::string_view line = trimmed(record.text); is_comment(line)) {
    record.kind = Record::Kind::comment;
    split_plain(line.substr(1), delimiter_, record.cells);  // numpy.savetxt writes its header as a comment
    return true;
  }
  // Numbers are rarely quoted, and a line without quoted cells is split in place.
  const bool has_quote = record.text.find('"') != npos;
  split_plain(has_quote ? record.text : without_trailing_comment(record.text), delimiter_, record.cells);
  const auto opens_quote = [](std::string_view cell) { return cell.starts_with('"'); };
  if (has_quote && std::ranges::any_of(record.cells, opens_quote) && !split_quoted(record)) {
    record.kind = Record::Kind::broken_quotes;
  } else {
    record.kind =
        std::ranges::all_of(record.cells, &std::string_view::empty) ? Record::Kind::empty : Record::Kind::cells;
  }
  return true;
}

}  // namespace gridstride::io
