// Any bytes are either refused as bad input, or give a matrix that can be written as CSV and read again unchanged.
#pragma once

#include <array>
#include <cmath>

#include "fuzz.hpp"
#include "io/matrix_file.hpp"

namespace fuzz {

namespace io = gridstride::io;

// The length chooses, so that an input is a plain file that the program can be given too.
inline io::ReadOptions options_for(std::size_t size) {
  const std::array<std::optional<io::Dtype>, 3> types{std::nullopt, io::Dtype::f32, io::Dtype::i64};
  const std::array<std::vector<std::string>, 5> columns{{{}, {}, {}, {"2-"}, {"y", "1"}}};
  return {types[size % types.size()], columns[size % columns.size()], [](std::string_view /*note*/) {}};
}

template <class T>
void require_round_trip(const io::Array& array, const io::Buffer<T>& values) {
  const MemoryFile csv;
  io::write_array(csv.path(), array);
  const io::Array again = io::read_array(csv.path(), {.dtype = array.dtype()});
  require(again.rows == array.rows && again.columns == array.columns, "the shape survives CSV");
  for (std::int64_t row = 0; row < array.rows; ++row) {
    for (std::int64_t column = 0; column < array.columns; ++column) {
      const T before = values[array.offset(row, column)];
      const T after = std::get<io::Buffer<T>>(again.values)[again.offset(row, column)];
      require(before == after || (std::isnan(before) && std::isnan(after)), "each value survives CSV");
    }
  }
}

inline void check_matrix_file(std::string_view contents) {
  const MemoryFile file(contents);
  io::Array array;
  try {
    array = io::read_array(file.path(), options_for(contents.size()));
  } catch (const io::InputError& error) {
    require(std::string_view(error.what()).starts_with(file.path()), "a refusal names the file");
    return;
  }
  std::visit(
      [&](const auto& values) {
        require(std::ssize(values) == array.rows * array.columns, "the values fill the shape");
        require(values.size() <= 2 * contents.size(), "each value comes from the file");
        if (!values.empty()) require_round_trip(array, values);
      },
      array.values);
}

}  // namespace fuzz
