#include "io/npy_header.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>

namespace gridstride::io {
namespace {

constexpr bool little_endian = std::endian::native == std::endian::little;
constexpr std::size_t longest_header = std::size_t{1} << 20;

std::string read_bytes(InputFile& file, std::size_t count) {
  std::string bytes(count, '\0');
  if (file.read(bytes.data(), count) != count) file.refuse("the file is truncated inside its .npy header");
  return bytes;
}

/// Returns the dictionary without blanks and with one kind of quote, since writers differ in both.
std::string read_dictionary(InputFile& file) {
  const int version = static_cast<unsigned char>(read_bytes(file, npy_magic.size() + 2)[npy_magic.size()]);
  if (version < 1 || version > 3) file.refuse(fmt::format(".npy version {} is unknown; 1 to 3 are read", version));
  std::size_t length = 0;
  for (int shift = 0; const char byte : read_bytes(file, version == 1 ? 2 : 4)) {
    length |= std::size_t{static_cast<unsigned char>(byte)} << shift;
    shift += 8;
  }
  if (length > longest_header) file.refuse(fmt::format("its .npy header claims {} bytes; the limit is 1 MiB", length));
  std::string dictionary = read_bytes(file, length);
  std::erase_if(dictionary, [](char c) { return c == ' ' || c == '\t' || c == '\n'; });
  std::ranges::replace(dictionary, '"', '\'');
  return dictionary;
}

[[noreturn]] void refuse_entry(const InputFile& file, std::string_view key) {
  file.refuse(fmt::format("its .npy header has no valid '{}'", key));
}

/// The text from the key's value to the end of the dictionary.
std::string_view value_of(const InputFile& file, std::string_view dictionary, std::string_view key) {
  const std::string label = fmt::format("'{}':", key);
  const std::size_t start = dictionary.find(label);
  if (start == std::string_view::npos) refuse_entry(file, key);
  return dictionary.substr(start + label.size());
}

bool take(std::string_view& text, char expected) {
  const bool found = text.starts_with(expected);
  if (found) text.remove_prefix(1);
  return found;
}

void parse_type(const InputFile& file, std::string_view text, NpyHeader& header) {
  if (text.starts_with('[')) file.refuse("it holds a structured array; save its numeric fields as a plain matrix");
  if (!take(text, '\'')) refuse_entry(file, "descr");
  header.swapped = text.starts_with(little_endian ? '>' : '<');
  if (text.find_first_of("<>|=") == 0) text.remove_prefix(1);
  header.type = text.substr(0, text.find('\''));
}

void parse_shape(const InputFile& file, std::string_view text, Array& shape) {
  std::vector<std::int64_t> extents;
  if (!take(text, '(')) refuse_entry(file, "shape");
  while (!take(text, ')')) {
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), extents.emplace_back());
    if (error != std::errc{} || extents.back() < 0) refuse_entry(file, "shape");
    text.remove_prefix(end - text.data());
    take(text, 'L');  // Python 2's long integers
    take(text, ',');
  }
  if (extents.size() > 2) {
    file.refuse(fmt::format("it holds an array of rank {}; reshape it to a matrix or a vector", extents.size()));
  }
  shape.rank = static_cast<int>(extents.size());
  extents.resize(2, 1);
  shape.rows = extents[0];
  shape.columns = extents[1];
}

}  // namespace

NpyHeader read_npy_header(InputFile& file) {
  const std::string dictionary = read_dictionary(file);
  NpyHeader header;
  parse_type(file, value_of(file, dictionary, "descr"), header);
  parse_shape(file, value_of(file, dictionary, "shape"), header.shape);
  const std::string_view order = value_of(file, dictionary, "fortran_order");
  if (!order.starts_with("True") && !order.starts_with("False")) refuse_entry(file, "fortran_order");
  header.shape.column_major = header.shape.rank == 2 && order.starts_with("True");
  return header;
}

std::string npy_header_of(const Array& array) {
  constexpr std::array types{"f4", "f8", "i8"};
  const std::array shapes{std::string(), fmt::format("{},", array.rows),
                          fmt::format("{}, {}", array.rows, array.columns)};
  const std::string dictionary =
      fmt::format("{{'descr': '{}{}', 'fortran_order': {}, 'shape': ({}), }}", little_endian ? '<' : '>',
                  types.at(array.values.index()), array.column_major ? "True" : "False", shapes.at(array.rank));
  // Any matrix's dictionary fits this length, which starts the data at byte 128: the format wants a multiple of 64.
  constexpr char length = 118;
  return fmt::format("{}\x01{}{}{}{:<{}}\n", npy_magic, '\0', length, '\0', dictionary, length - 1);
}

}  // namespace gridstride::io
