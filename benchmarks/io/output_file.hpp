#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace gridstride::io {

/// Writes to a hidden file beside the target, which `commit` renames into place. The hidden file is removed on an
/// error, or on a signal that ends the program. Standard output, devices and pipes are written directly.
/// Only one may be open at a time, because signal handlers belong to the whole process.
class OutputFile {
 public:
  explicit OutputFile(const std::string& path);
  ~OutputFile();
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;

  void write(std::string_view bytes);
  void commit();

  /// Throws OutputError if the path could not be opened. It does not open a pipe, whose reader would see an end.
  static void probe(const std::string& path);

  /// Standard output, a device or a pipe.
  static bool is_stream(const std::string& path);

 private:
  void open_temporary();

  std::string path_;
  std::filesystem::path target_;
  std::string temporary_;
  int descriptor_ = -1;
};

}  // namespace gridstride::io
