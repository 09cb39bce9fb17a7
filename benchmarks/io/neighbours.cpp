// Nearest neighbours as a table with a line for each.
#include <fmt/compile.h>
#include <fmt/format.h>

#include <array>
#include <cmath>

#include "io/formats.hpp"
#include "io/npy_header.hpp"
#include "io/progress.hpp"

namespace gridstride::io {
namespace {

template <class Visitor>
void for_each_neighbour(const Array& indices, const Array& distances, const Visitor& visit) {
  const auto& found = std::get<Buffer<std::int64_t>>(indices.values);
  std::visit(
      [&](const auto& values) {
        for (std::int64_t query = 0; query < indices.rows; ++query) {
          Progress::advance(double(query), double(indices.rows));
          for (std::int64_t rank = 0; rank < indices.columns; ++rank) {
            visit(query, rank, found[indices.offset(query, rank)], values[distances.offset(query, rank)]);
          }
        }
      },
      distances.values);
}

void write_if_full(OutputFile& file, std::string& chunk) {
  if (chunk.size() < chunk_bytes) return;
  file.write(chunk);
  chunk.clear();
}

}  // namespace

void write_neighbour_npy(OutputFile& file, const Array& indices, const Array& distances) {
  std::string chunk = npy_header_of({.rows = indices.rows * indices.columns, .columns = 4, .values = Buffer<double>{}});
  for_each_neighbour(indices, distances, [&](auto... fields) {
    const std::array line{double(fields)...};
    chunk.append(reinterpret_cast<const char*>(line.data()), sizeof line);
    write_if_full(file, chunk);
  });
  file.write(chunk);
}

void write_neighbour_text(OutputFile& file, const Array& indices, const Array& distances, char delimiter) {
  std::string chunk = fmt::format("query{0}rank{0}index{0}distance\n", delimiter);
  for_each_neighbour(indices, distances, [&](std::int64_t query, std::int64_t rank, std::int64_t index, auto distance) {
    fmt::format_to(std::back_inserter(chunk), FMT_COMPILE("{}{}{}{}{}{}{}\n"), query, delimiter, rank, delimiter, index,
                   delimiter, std::isnan(distance) ? std::abs(distance) : distance);
    write_if_full(file, chunk);
  });
  file.write(chunk);
}

}  // namespace gridstride::io
