// Reads and writes rows of numbers as text. Every line ends up as a row, a report or a refusal.
#include <fmt/compile.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "io/formats.hpp"
#include "io/progress.hpp"
#include "io/text_dialect.hpp"
#include "io/text_layout.hpp"
#include "io/text_numbers.hpp"

namespace gridstride::io {
namespace {

/// Something that the user should know of some lines, summed up in one report.
class LineReport {
 public:
  explicit LineReport(std::string_view subject) : subject_(subject) {}

  void add(const Record& record) {
    if (count_ == 0 && record.kind != Record::Kind::empty) example_ = ": " + excerpt(record.text);
    if (++count_ <= most_listed) lines_.push_back(record.line);
  }

  void send(const InputFile& file, const ReadOptions& options) const {
    if (count_ == 0 || !options.note) return;
    const std::string more = count_ > most_listed ? fmt::format(" and {} more", count_ - most_listed) : "";
    options.note(fmt::format("{}: {} line{} {}{}{}", file.name(), subject_, count_ == 1 ? "" : "s",
                             fmt::join(lines_, ", "), more, count_ == 1 ? example_ : ""));
  }

 private:
  static constexpr std::size_t most_listed = 5;
  std::string_view subject_;
  std::size_t count_ = 0;
  std::vector<std::size_t> lines_;
  std::string example_;
};

/// As in "1,5 2,5", which the commas would split into 1, "5 2" and 5.
bool has_spaced_decimal_commas(std::string_view line) {
  Record words;
  RecordReader(line, blanks).next(words);
  const auto decimals = std::ranges::count_if(words.cells, [](std::string_view word) {
    return word.find(',') != std::string_view::npos && !word.ends_with(',') && is_number_with(word, ',');
  });
  return decimals > 1 || (decimals == 1 && words.cells.size() > 1 && std::ranges::all_of(words.cells, is_number));
}

class TableReader {
 public:
  TableReader(const InputFile& file, std::string_view text, const ReadOptions& options)
      : file_(file),
        options_(options),
        delimiter_(find_delimiter(text)),
        layout_(find_layout(file, text, delimiter_, options.columns)),
        records_(text, delimiter_) {
    for (RecordReader ahead = records_; ahead.next(record_) && record_.line < layout_.first_line; records_ = ahead)
      skip();
    mark_ = find_decimal_mark(file, records_, delimiter_, layout_.columns);
  }

  Array read() {
    Array array{.columns = std::ssize(layout_.columns), .values = empty_values(options_.dtype.value_or(Dtype::f64))};
    std::visit([&](auto& values) { array.rows = read_rows(values); }, array.values);
    for (const LineReport* report : {&titles_, &header_, &comments_, &empty_, &margins_, &joined_, &numbered_}) {
      report->send(file_, options_);
    }
    if (options_.header) std::ranges::for_each(layout_.headers, options_.header);
    return array;
  }

 private:
  void skip() {
    if (record_.line == layout_.header_line) return header_.add(record_);
    if (record_.kind == Record::Kind::comment) return comments_.add(record_);
    (record_.kind == Record::Kind::empty ? empty_ : titles_).add(record_);
  }

  /// Room for every line that is long enough to be a row, so that the values need not be moved as they grow.
  [[nodiscard]] std::size_t most_values() const {
    RecordReader ahead = records_;
    std::size_t lines = 0;
    for (std::string_view line; ahead.next_line(line);) lines += line.size() + 1 >= layout_.end ? 1 : 0;
    return lines * layout_.columns.size();
  }

  template <Element T>
  std::int64_t read_rows(Buffer<T>& values) {
    const std::size_t capacity = most_values();
    file_.require_memory(static_cast<double>(capacity * sizeof(T)));
    values.resize(capacity);
    const auto text_bytes = static_cast<double>(records_.rest().size());
    std::int64_t rows = 0;
    while (records_.next(record_)) {
      if (record_.skippable()) {
        skip();
        continue;
      }
      check_shape();
      if (record_.cells.size() > layout_.end - layout_.begin) margins_.add(record_);
      if (record_.last_line != record_.line) joined_.add(record_);
      if (rows == 0 && layout_.numbered_first_row) numbered_.add(record_);
      // A quoted cell with line breaks can make a row of lines that were each too short to be counted.
      if (const std::size_t end = (rows + 1) * layout_.columns.size(); end > values.size()) values.resize(end);
      T* value = values.data() + rows * layout_.columns.size();
      for (const std::size_t column : layout_.columns) {
        const Parsed parsed = parse_number(record_.cells[column], mark_, *value++);
        if (parsed == Parsed::number) continue;
        refuse_value(column, parsed == Parsed::misfit ? misfit<T>() : why_no_number(record_.cells[column]));
      }
      if (++rows % 256 == 0) Progress::advance(text_bytes - static_cast<double>(records_.rest().size()), text_bytes);
    }
    values.resize(rows * layout_.columns.size());
    return rows;
  }

  void check_shape() const {
    const auto& cells = record_.cells;
    if (record_.kind == Record::Kind::broken_quotes) {
      const auto quoted = std::ranges::find_if(cells, [](std::string_view cell) { return cell.starts_with('"'); });
      refuse_cell(file_, record_, quoted - cells.begin(), "from here on, a quote is misplaced or never closed");
    }
    const auto refuse_width = [&](std::size_t column) {
      refuse_cell(file_, record_, column,
                  fmt::format("this row has {} cell{}, but the table from line {} has {}: {}", cells.size(),
                              cells.size() == 1 ? "" : "s", layout_.first_line, layout_.end, excerpt(record_.text)));
    };
    if (cells.size() < layout_.end) refuse_width(cells.size());
    for (std::size_t column = layout_.end; column < cells.size(); ++column) {
      if (!cells[column].empty()) refuse_width(column);
    }
    for (std::size_t column = 0; column < layout_.begin; ++column) {
      if (!cells[column].empty()) refuse_cell(file_, record_, column, "this column is empty in the rows above");
    }
  }

  /// The columns of this row that hold numbers, as --columns takes them.
  [[nodiscard]] std::string numeric_columns() const {
    std::vector<std::string> ranges;
    const auto& cells = record_.cells;
    for (auto first = std::ranges::find_if(cells, is_number); first != cells.end();) {
      const auto end = std::find_if_not(first, cells.end(), is_number);
      const auto from = first - cells.begin() + 1;
      const auto to = end - cells.begin();
      ranges.push_back(from == to ? std::to_string(from) : fmt::format("{}-{}", from, to));
      first = std::find_if(end, cells.end(), is_number);
    }
    constexpr std::size_t most_listed = 10;
    return ranges.size() > most_listed ? "" : fmt::format("{}", fmt::join(ranges, ","));
  }

  [[nodiscard]] std::string why_no_number(std::string_view cell) const {
    if (is_missing_value(cell)) return "is not a number; write nan for a missing value";
    if (is_number(cell)) {
      return mark_ == '.' ? "has a decimal comma, but the file uses decimal points"
                          : "has a decimal point, but the file uses decimal commas";
    }
    if (delimiter_ == ',' && has_spaced_decimal_commas(record_.text)) {
      return "is not a number; if the commas mark decimals, separate the columns with semicolons or tabs, not spaces";
    }
    const std::string others = record_.line == layout_.first_line ? numeric_columns() : "";
    return others.empty() ? "is not a number" : "is not a number; to leave its column out, use --columns " + others;
  }

  [[noreturn]] void refuse_value(std::size_t column, std::string_view reason) const {
    const std::string_view cell = record_.cells[column];
    if (cell.empty()) refuse_cell(file_, record_, column, "the cell is empty; write nan for a missing value");
    refuse_cell(file_, record_, column, fmt::format("{} {}", excerpt(cell), reason));
  }

  const InputFile& file_;
  const ReadOptions& options_;
  char delimiter_;
  char mark_ = '.';
  Layout layout_;
  RecordReader records_;
  Record record_;
  LineReport titles_{"skipped title"};
  LineReport header_{"skipped header"};
  LineReport comments_{"skipped comment"};
  LineReport empty_{"skipped empty"};
  LineReport margins_{"skipped the empty cells beside the table on"};
  LineReport joined_{"a quoted cell runs on past"};
  LineReport numbered_{"read as data what may be a header (if so, start it with #) on"};
};

}  // namespace

Array read_text(InputFile& file, const ReadOptions& options) {
  const Buffer<char> text = file.read_rest();
  return TableReader(file, {text.data(), text.size()}, options).read();
}

void write_text(OutputFile& file, const Array& array, char delimiter) {
  if (array.columns == 0) return;
  fmt::memory_buffer chunk;
  const auto flush = [&] {
    file.write({chunk.data(), chunk.size()});
    chunk.clear();
  };
  std::visit(
      [&](const auto& values) {
        for (std::int64_t row = 0; row < array.rows; ++row) {
          Progress::advance(static_cast<double>(row), static_cast<double>(array.rows));
          for (std::int64_t column = 0; column < array.columns; ++column) {
            // fmt prints the shortest digits that read back as the same value. A NaN's sign means nothing.
            const auto value = values[array.offset(row, column)];
            fmt::format_to(fmt::appender(chunk), FMT_COMPILE("{}"), std::isnan(value) ? std::abs(value) : value);
            chunk.push_back(column + 1 == array.columns ? '\n' : delimiter);
            if (chunk.size() >= chunk_bytes) flush();
          }
        }
      },
      array.values);
  flush();
}

}  // namespace gridstride::io
