// Nearest neighbours as a table with a line for each.
#include <fmt/compile.h>
#include <fmt/format.h>

#include <cmath>

#include "io/formats.hpp"

namespace gridstride::io {
namespace {

template <class Visitor>
void for_each_neighbour(const Array& indices, const Array& distances, const Visitor& visit) {
  const auto& found = std::get<Buffer<std::int64_t>>(indices.values);
  std::visit(
      [&](const auto& values) {
        for (std::int64_t query = 0; query < indices.rows; ++query) {
          for (std::int64_t rank = 0; rank < indices.columns; ++rank) {
            visit(query, rank, found[indices.offset(query, rank)], values[distances.offset(query, rank)]);
          }
        }
      },
      distances.values);
}

}  // namespace

Array neighbour_table(const Array& indices, const Array& distances) {
  const std::int64_t lines = indices.rows * indices.columns;
  Buffer<double> table(std::size_t(4 * lines));
  auto place = table.begin();
  for_each_neighbour(indices, distances, [&](auto... fields) { ((*place++ = double(fields)), ...); });
  return {.rows = lines, .columns = 4, .values = std::move(table)};
}

void write_neighbour_text(OutputFile& file, const Array& indices, const Array& distances, char delimiter) {
  std::string chunk = fmt::format("query{0}rank{0}index{0}distance\n", delimiter);
  for_each_neighbour(indices, distances, [&](std::int64_t query, std::int64_t rank, std::int64_t index, auto distance) {
    fmt::format_to(std::back_inserter(chunk), FMT_COMPILE("{}{}{}{}{}{}{}\n"), query, delimiter, rank, delimiter, index,
                   delimiter, std::isnan(distance) ? std::abs(distance) : distance);
    if (chunk.size() < text_chunk_bytes) return;
    file.write(chunk);
    chunk.clear();
  });
  file.write(chunk);
}

}  // namespace gridstride::io
