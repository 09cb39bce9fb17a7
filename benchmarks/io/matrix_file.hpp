// Reads and writes the program's matrices. docs/files.md describes the formats.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/array.hpp"
#include "io/errors.hpp"
#include "io/names.hpp"

namespace gridstride::io {

struct ReadOptions {
  /// Without it, f16 and f32 files give f32 and all else gives f64.
  std::optional<Dtype> dtype{};
  /// Names from the header, numbers from 1, or ranges such as "2-5" and "2-". Empty means every column.
  std::vector<std::string> columns{};
  /// Receives the reports of skipped lines.
  std::function<void(std::string_view)> note{};
  /// Receives each line that may hold the columns' names: a header of names and units has two.
  std::function<void(const Header&)> header{};
};

/// Reads .npy or text, told apart by content. "-" is standard input. Text always has rank 2.
Array read_array(const std::string& path, const ReadOptions& options = {});

/// Writes .npy, TSV or else CSV, by extension, whole or not at all. "-" is CSV on standard output.
void write_array(const std::string& path, const Array& array);

/// The same for a table of query, rank, index and distance. Text has that header, and .npy holds f64.
void write_neighbours(const std::string& path, const Array& indices, const Array& distances);

/// Writes the file whole or not at all. "-" is standard output.
void write_file(const std::string& path, std::string_view contents);

/// Throws InputError if output could not be written to `path`, and leaves nothing behind.
void check_writable(const std::string& path);

/// With its dot.
std::string lowercase_extension(const std::string& path);

/// Whether both paths lead to one place, which need not exist yet. An empty path leads nowhere.
bool same_file(const std::string& a, const std::string& b);

}  // namespace gridstride::io
