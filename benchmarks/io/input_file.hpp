#pragma once

#include <cstdio>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "io/array.hpp"

namespace gridstride::io {

/// A file, a pipe or standard input, read once from front to back.
class InputFile {
 public:
  explicit InputFile(const std::string& path);

  [[nodiscard]] const std::string& name() const { return name_; }
  /// The first few kilobytes, however much has been read since.
  [[nodiscard]] std::string_view start() const { return start_; }
  /// The bytes not yet read. Unknown for a pipe.
  [[nodiscard]] std::optional<std::size_t> remaining() const;

  /// Returns less than `bytes` only at the end of the file.
  std::size_t read(void* destination, std::size_t bytes);
  Buffer<char> read_rest();

  /// Refuses a load that needs more memory than is available. A double, because a claimed size may be anything.
  void require_memory(double bytes) const;
  [[noreturn]] void refuse(std::string_view reason) const;

 private:
  std::size_t read_stream(char* destination, std::size_t bytes);

  std::string name_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> stream_;
  std::optional<std::size_t> size_;
  std::string start_;
  std::size_t position_ = 0;
};

/// With spaces for the control characters that a terminal would obey.
std::string printable(std::string text);

/// Quotes text from a file for a message: shortened, and printable.
std::string excerpt(std::string_view text);

}  // namespace gridstride::io
