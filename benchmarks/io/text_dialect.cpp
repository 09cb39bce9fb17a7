#include "io/text_dialect.hpp"

#include <algorithm>
#include <map>

#include "io/text_numbers.hpp"

namespace gridstride::io {
namespace {

/// The delimiter that finds the most numbers in a line, or none for words or a lone value. Blanks come last,
/// because they also occur inside labels and after commas.
std::optional<char> delimiter_of_line(std::string_view line) {
  std::optional<char> best;
  std::ptrdiff_t most = 0;
  Record record;
  for (const char delimiter : {'\t', ';', '|', ',', blanks}) {
    if (delimiter == blanks && best) break;
    if (!RecordReader(line, delimiter).next(record) || record.skippable()) continue;
    if (record.cells.size() < 2) continue;
    if (const auto numbers = std::ranges::count_if(record.cells, is_number); numbers > most) {
      most = numbers;
      best = delimiter;
    }
  }
  return best;
}

}  // namespace

char find_delimiter(std::string_view text) {
  constexpr std::size_t voters = 50;
  constexpr std::size_t longest_look = std::size_t{1} << 16;
  std::map<char, int> votes;
  char winner = ',';  // so that in a single column, a row such as 1,2 is refused and never read as 1.2
  RecordReader lines(text, blanks);
  std::string_view line;
  for (std::size_t cast = 0, seen = 0; cast < voters && seen < most_titles + voters && lines.next_line(line);) {
    if (!line.empty() && !line.starts_with('#')) ++seen;
    const auto vote = delimiter_of_line(line.substr(0, longest_look));
    if (!vote) continue;
    ++cast;
    if (const int count = ++votes[*vote]; count >= votes[winner]) winner = *vote;  // on a tie the title loses
  }
  return winner;
}

char find_decimal_mark(const InputFile& file, RecordReader rows, char delimiter, std::span<const std::size_t> columns) {
  const auto holds = [text = rows.rest()](char c) { return text.find(c) != std::string_view::npos; };
  const char usual = delimiter == ';' ? ',' : '.';
  const char unusual = delimiter == ';' ? '.' : ',';
  if (!holds(unusual) || (delimiter == ',' && !holds('"'))) return usual;

  std::optional<RecordReader> doubtful_row;
  std::size_t doubtful_column = 0;
  Record record;
  for (RecordReader here = rows; rows.next(record); here = rows) {
    if (record.kind != Record::Kind::cells) continue;
    for (const std::size_t column : columns) {
      if (column >= record.cells.size()) continue;
      const std::string_view cell = record.cells[column];
      if (cell.find_first_of(".,") == std::string_view::npos) continue;
      const bool reads_as_usual = is_number_with(cell, usual);
      if (reads_as_usual != is_number_with(cell, unusual)) return reads_as_usual ? usual : unusual;
      if (reads_as_usual && !doubtful_row && cell.find(unusual) != std::string_view::npos) {
        doubtful_row = here;
        doubtful_column = column;
      }
    }
  }
  if (!doubtful_row) return usual;
  doubtful_row->next(record);
  refuse_cell(file, record, doubtful_column,
              fmt::format("{} is ambiguous: '{}' may mark decimals or thousands; save the file without thousands "
                          "separators, and with '{}' for decimals",
                          excerpt(record.cells[doubtful_column]), unusual, usual));
}

void refuse_cell(const InputFile& file, const Record& record, std::size_t column, std::string_view reason) {
  file.refuse(fmt::format("line {}, column {}: {}", record.line, column + 1, reason));
}

}  // namespace gridstride::io
