#include "io/text_layout.hpp"

#include <algorithm>
#include <map>
#include <numeric>

#include "io/columns.hpp"
#include "io/text_dialect.hpp"
#include "io/text_numbers.hpp"

namespace gridstride::io {
namespace {

using Records = std::span<const Record>;

bool is_filled(std::string_view cell) { return !cell.empty(); }
bool has_number(const Record& record) { return std::ranges::any_of(record.cells, is_number); }

std::size_t first_filled(const Record& record) {
  return std::ranges::find_if(record.cells, is_filled) - record.cells.begin();
}

/// Without the empty cells that spreadsheets pad a row with.
std::size_t width_of(const Record& record) {
  return record.cells.rend() - std::find_if(record.cells.rbegin(), record.cells.rend(), is_filled);
}

bool spans_row(const Record& names, const Record& row) {
  return width_of(names) >= width_of(row) && width_of(names) <= row.cells.size();
}

/// A missing, mistyped or adorned value, such as NA, 5kg, $5 or <0.1, which must not pass for a column's name.
bool resembles_value(std::string_view cell) {
  const std::size_t digit = cell.find_first_of("0123456789");
  const char* const lead = digit == std::string_view::npos ? "+-." : "+-.<>=~($€£";
  return digit == cell.find_first_not_of(lead) || is_missing_value(cell) || starts_with_spreadsheet_error(cell);
}

/// The start of the file, enough of it to tell the table from what stands above.
struct Sample {
  std::vector<Record> records;
  std::optional<Record> last_comment;  ///< above the numbers
};

Sample take_sample(const InputFile& file, std::string_view text, char delimiter) {
  constexpr std::size_t enough_rows = 50;
  constexpr std::size_t enough_cells = 100'000;
  Sample sample;
  std::size_t rows = 0;
  std::size_t cells = 0;
  RecordReader reader(text, delimiter);
  for (Record record; rows < enough_rows && cells < enough_cells && reader.next(record); record = Record()) {
    if (record.kind == Record::Kind::comment && rows == 0) {
      sample.last_comment = std::move(record);
    } else if (!record.skippable()) {
      if (rows > 0 || has_number(record)) {
        ++rows;
        cells += record.cells.size();
      }
      sample.records.push_back(std::move(record));
      if (rows == 0 && sample.records.size() > most_titles) break;
    }
  }
  if (sample.records.empty()) file.refuse("it holds no numbers");
  if (rows == 0) {
    const Record& first = sample.records.front();
    file.refuse(fmt::format("it holds no numbers in lines {} to {}; line {} is {}", first.line,
                            sample.records.back().line, first.line, excerpt(first.text)));
  }
  return sample;
}

std::size_t commonest_width(Records records) {
  std::map<std::size_t, int> counts;
  std::size_t commonest = 0;
  for (const Record& record : records) {
    if (!has_number(record)) continue;
    if (const int count = ++counts[width_of(record)]; count >= counts[commonest]) commonest = width_of(record);
  }
  return commonest;
}

/// numpy.savetxt writes its header as a comment.
const Record* comment_of_names(const Sample& sample, const Record& row) {
  const auto& comment = sample.last_comment;
  return comment && !has_number(*comment) && spans_row(*comment, row) ? &*comment : nullptr;
}

/// How many of the picked names a line has, and how many of them in the same case.
std::pair<int, int> count_picked(const Record& record, const std::vector<std::string>& wanted) {
  std::pair<int, int> counts;
  for (const std::string& entry : wanted) {
    const auto is_entry = [&](std::string_view cell) { return is_same_name(cell, entry); };
    counts.first += std::ranges::any_of(record.cells, is_entry) ? 1 : 0;
    counts.second += std::ranges::count(record.cells, entry) > 0 ? 1 : 0;
  }
  return counts;
}

std::vector<bool> find_numeric_columns(Records rows) {
  std::vector<bool> numeric(rows.front().cells.size());
  for (const Record& row : rows) {
    for (std::size_t column = 0; column < std::min(numeric.size(), row.cells.size()); ++column) {
      if (is_number(row.cells[column])) numeric[column] = true;
    }
  }
  return numeric;
}

/// Rows without a number, such as "ann,NA,NA", must not pass for titles or units between the names and `first_row`.
std::size_t include_damaged_rows(const Sample& sample, std::size_t first_row) {
  const Record& row = sample.records[first_row];
  const std::vector<bool> numeric = find_numeric_columns(Records(sample.records).subspan(first_row));
  const auto is_data = [&](const Record& record) {
    if (record.cells.size() < width_of(row) || width_of(record) > row.cells.size()) return false;
    for (std::size_t column = 0; column < std::min(numeric.size(), record.cells.size()); ++column) {
      const std::string_view cell = record.cells[column];
      if (cell.empty() ? numeric[column] : resembles_value(cell) || is_number(cell)) return true;
    }
    return false;
  };
  const Record* comment = comment_of_names(sample, row);
  bool below_names = false;
  for (std::size_t i = 0; i < first_row; ++i) {
    const Record& record = sample.records[i];
    if ((below_names || (comment != nullptr && comment->line < record.line)) && is_data(record)) return i;
    below_names = below_names || (spans_row(record, row) && !has_number(record));
  }
  return first_row;
}

/// The index of the first record that is no title or header.
std::size_t find_first_row(const Sample& sample, const std::vector<std::string>& wanted) {
  const Records records = sample.records;
  const std::size_t width = commonest_width(records);
  const auto is_values = [&](const Record& record) {
    const bool only_digits = record.text.find_first_not_of("0123456789+-.eE,;| \t") == std::string_view::npos &&
                             record.text.find_first_of("0123456789") != std::string_view::npos;
    return has_number(record) || only_digits ||
           (width_of(record) == width && std::ranges::all_of(record.cells, resembles_value));
  };
  const auto is_row = [&](const Record& record) {
    return is_values(record) && (width_of(record) == width || is_number(record.cells[first_filled(record)]));
  };
  // A title may hold numbers ("Run, 7") only where a header shows that the table starts below it.
  auto first = std::ranges::find_if(records, is_row);
  const bool below_header = first != records.begin() && !is_values(first[-1]) && width_of(first[-1]) == width;
  if (!below_header) first = std::ranges::find_if(records, is_values);
  first = records.begin() + static_cast<std::ptrdiff_t>(include_damaged_rows(sample, first - records.begin()));

  // A header may hold numbers ("mass,2023,2024") where the user has picked one of its words.
  std::vector<std::string> words = wanted;
  std::erase_if(words, resembles_value);
  const auto is_picked = [&](const Record& record) {
    return spans_row(record, *first) && count_picked(record, words).first > 0;
  };
  if (first + 1 != records.end() && is_picked(*first) && std::none_of(records.begin(), first, is_picked)) ++first;
  return first - records.begin();
}

/// The last few lines above the row that are as wide as it, nearest first, and then such a comment.
std::vector<const Record*> find_lines_of_names(const Sample& sample, std::size_t first_row) {
  constexpr std::size_t most_lines = 10;
  const Record& row = sample.records[first_row];
  std::vector<const Record*> lines;
  for (std::size_t i = first_row; i-- > 0 && lines.size() < most_lines;) {
    if (spans_row(sample.records[i], row)) lines.push_back(&sample.records[i]);
  }
  if (const Record* comment = comment_of_names(sample, row)) lines.push_back(comment);
  return lines;
}

/// Of several lines (names, then units), the one that best matches the picked names, if any does.
const Record* find_picked_line(const std::vector<const Record*>& lines, const std::vector<std::string>& wanted) {
  const auto best =
      std::ranges::max_element(lines, {}, [&](const Record* line) { return count_picked(*line, wanted); });
  return best != lines.end() && count_picked(**best, wanted).first > 0 ? *best : nullptr;
}

std::vector<std::string> names_in(const Record& line) {
  return {line.cells.begin(), line.cells.begin() + static_cast<std::ptrdiff_t>(width_of(line))};
}

/// A name may also be a unit, as m is in "m,h" above "kg,m".
void check_picked_line(const InputFile& file, const Record& header, const std::vector<const Record*>& lines,
                       const std::vector<std::string>& wanted) {
  const auto columns_by = [&](const Record& line) {
    return pick_columns(file, wanted, names_in(line), width_of(line));
  };
  for (const Record* line : lines) {
    if (line == &header || line->skippable() || count_picked(*line, wanted) != count_picked(header, wanted)) continue;
    if (columns_by(*line) != columns_by(header)) {
      file.refuse(fmt::format(
          "lines {} and {} give the picked names to different columns; start the one that is no header with #",
          line->line, header.line));
    }
  }
}

/// Words above the numbers that do not match them may be a title, or the sign of rows that are split wrongly.
void check_title(const InputFile& file, const Record& title, const Record& row, char delimiter) {
  const bool lists_names = width_of(title) > 1 && (delimiter != blanks || title.text.starts_with('"'));
  if (lists_names) {
    refuse_cell(file, row, std::min(width_of(title), width_of(row)),
                fmt::format("this row has {} cells, but the header on line {} has {}; if that line is a title, start "
                            "it with #",
                            width_of(row), title.line, width_of(title)));
  }
}

/// Rows such as 1,5 are two columns, unless a single name above them or a row such as 1,05 suggests one.
void check_two_columns(const InputFile& file, const Record* title, Records rows) {
  const auto is_one_decimal = [](const Record& row) { return is_number_with(row.text, ','); };
  const auto has_padded_second = [](const Record& row) {
    return row.cells.size() == 2 && row.cells[1].size() > 1 && row.cells[1].starts_with('0');
  };
  if (!std::ranges::all_of(rows, is_one_decimal)) return;
  if ((title != nullptr && title->cells.size() == 1) || std::ranges::any_of(rows, has_padded_second)) {
    refuse_cell(file, rows.front(), 0,
                fmt::format("{} is ambiguous: it may be two numbers, or one with a decimal comma; use decimal points "
                            "for one column, or put a header of two names above two",
                            excerpt(rows.front().text)));
  }
}

/// pandas heads unnamed columns with 0, 1, 2 and so on, which stands out only above numbers with fractions.
bool resembles_numbered_header(Records rows) {
  for (std::size_t column = 0; const std::string_view cell : rows.front().cells) {
    if (cell != std::to_string(column++)) return false;
  }
  return rows.size() > 1 && rows.front().cells.size() > 1 && rows[1].text.find('.') != std::string_view::npos;
}

/// Without a header, a first row that has words where the second has numbers may be a header or damaged data.
void check_first_row(const InputFile& file, Records rows) {
  if (rows.size() < 2) return;
  const auto& first = rows[0].cells;
  const auto& second = rows[1].cells;
  if (first[0].empty() && !second[0].empty()) {
    refuse_cell(file, rows[0], 0, "the cell is empty; write nan for a missing value, or start a header with #");
  }
  for (std::size_t column = 0; column < std::min(first.size(), second.size()); ++column) {
    if (!resembles_value(first[column]) && !is_number(first[column]) && is_number(second[column])) {
      refuse_cell(file, rows[0], column,
                  fmt::format("{} is not a number, so the first row mixes numbers and words; if it is a header, start "
                              "it with #",
                              excerpt(first[column])));
    }
  }
}

}  // namespace

Layout find_layout(const InputFile& file, std::string_view text, char delimiter,
                   const std::vector<std::string>& wanted) {
  const Sample sample = take_sample(file, text, delimiter);
  const std::size_t first_row = find_first_row(sample, wanted);
  const Records rows = Records(sample.records).subspan(first_row);
  const Record& row = rows.front();
  const Record* title = first_row > 0 ? &sample.records[first_row - 1] : nullptr;
  std::vector<const Record*> lines = find_lines_of_names(sample, first_row);
  const Record* header = find_picked_line(lines, wanted);
  if (header != nullptr) {
    check_picked_line(file, *header, lines, wanted);
    lines = {header};
  } else if (title != nullptr && spans_row(*title, row)) {
    header = title;
  } else {
    // A comment may be prose, so it lends its names but does not vouch for the rows.
    if (title != nullptr) check_title(file, *title, row, delimiter);
    if (delimiter == ',') check_two_columns(file, title, rows);
    check_first_row(file, rows);
  }

  const Record& top = header != nullptr ? *header : row;
  Layout layout{.first_line = row.line,
                .header_line = header != nullptr ? header->line : 0,
                .begin = std::min(first_filled(top), first_filled(row)),
                .end = width_of(top),
                .numbered_first_row = header == nullptr && resembles_numbered_header(rows),
                .columns = {}};
  for (const Record& other : rows) {
    if (other.cells.size() != row.cells.size()) continue;
    layout.begin = std::min(layout.begin, first_filled(other));
    layout.end = std::max(layout.end, width_of(other));
  }

  if (!wanted.empty()) {
    const auto names = lines.empty() ? std::vector<std::string>() : names_in(*lines.front());
    layout.columns = pick_columns(file, wanted, names, layout.end);
  } else if (header != nullptr && layout.begin == 0 && first_filled(*header) == 1) {
    refuse_cell(file, *header, 0,
                "this column has no name, so it may be a row index; leave it out with --columns 2-, or keep it with "
                "--columns 1-");
  } else {
    layout.columns.resize(layout.end - layout.begin);
    std::iota(layout.columns.begin(), layout.columns.end(), layout.begin);
  }
  for (const Record* line : lines) {
    layout.headers.push_back({names_in(*line), layout.columns});
    layout.headers.back().names.resize(layout.end);
  }
  return layout;
}

}  // namespace gridstride::io
