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

/// The index of the first record that is no title or header.
std::size_t find_first_row(Records records, const std::vector<std::string>& wanted) {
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

  // A header may hold numbers ("mass,2023,2024") where the user has picked one of its words.
  const auto is_picked_name = [&](std::string_view cell) {
    return !resembles_value(cell) && std::ranges::count(wanted, cell) > 0;
  };
  const bool named_above = std::any_of(
      records.begin(), first, [&](const Record& record) { return std::ranges::any_of(record.cells, is_picked_name); });
  if (!named_above && first + 1 != records.end() && std::ranges::any_of(first->cells, is_picked_name)) ++first;
  return first - records.begin();
}

bool spans_row(const Record& names, const Record& row) {
  return width_of(names) >= width_of(row) && width_of(names) <= row.cells.size();
}

/// The line with the columns' names. Of several (names, then units) it is the one that has the picked names.
const Record* find_header(const Sample& sample, std::size_t first_row, const std::vector<std::string>& wanted) {
  const Record& row = sample.records[first_row];
  const auto has_picked_name = [&](const Record& record) {
    return spans_row(record, row) && std::ranges::find_first_of(record.cells, wanted) != record.cells.end();
  };
  for (std::size_t i = first_row; i-- > 0;) {
    if (has_picked_name(sample.records[i])) return &sample.records[i];
  }
  if (first_row > 0 && spans_row(sample.records[first_row - 1], row)) return &sample.records[first_row - 1];
  const auto& comment = sample.last_comment;
  return comment && !has_number(*comment) && has_picked_name(*comment) ? &*comment : nullptr;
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
  const std::size_t first_row = find_first_row(sample.records, wanted);
  const Records rows = Records(sample.records).subspan(first_row);
  const Record& row = rows.front();
  const Record* header = find_header(sample, first_row, wanted);
  if (header == nullptr) {
    const Record* title = first_row > 0 ? &sample.records[first_row - 1] : nullptr;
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

  std::vector<std::string> names;
  if (header != nullptr) names.assign(header->cells.begin(), header->cells.end());
  if (!wanted.empty()) {
    layout.columns = pick_columns(file, wanted, names, layout.end);
  } else if (header != nullptr && layout.begin == 0 && first_filled(*header) == 1) {
    refuse_cell(file, *header, 0,
                "this column has no name, so it may be a row index; leave it out with --columns 2-, or keep it with "
                "--columns 1-");
  } else {
    layout.columns.resize(layout.end - layout.begin);
    std::iota(layout.columns.begin(), layout.columns.end(), layout.begin);
  }
  for (const std::size_t column : layout.columns) {
    if (column < names.size()) layout.names.push_back(names[column]);
  }
  return layout;
}

}  // namespace gridstride::io
