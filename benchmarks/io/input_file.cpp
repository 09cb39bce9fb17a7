#include "io/input_file.hpp"

#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "io/errors.hpp"
#include "io/system.hpp"

namespace gridstride::io {
namespace {

constexpr std::size_t start_bytes = 4096;

int leave_open(std::FILE* /*stream*/) { return 0; }

}  // namespace

InputFile::InputFile(const std::string& path)
    : name_(path == "-" ? "standard input" : path), stream_(stdin, leave_open) {
  if (path != "-") stream_ = {std::fopen(path.c_str(), "rb"), std::fclose};
  if (!stream_) refuse(std::strerror(errno));
  struct stat status {};
  if (fstat(fileno(stream_.get()), &status) == 0 && S_ISREG(status.st_mode)) {
    size_ = std::max<off_t>(status.st_size - ftello(stream_.get()), 0);
  }
  start_.resize(start_bytes);
  start_.resize(read_stream(start_.data(), start_.size()));
}

std::optional<std::size_t> InputFile::remaining() const {
  if (!size_) return std::nullopt;
  return *size_ - std::min(*size_, position_);
}

std::size_t InputFile::read_stream(char* destination, std::size_t bytes) {
  const std::size_t count = std::fread(destination, 1, bytes, stream_.get());
  if (std::ferror(stream_.get()) != 0) refuse(std::strerror(errno));
  return count;
}

std::size_t InputFile::read(void* destination, std::size_t bytes) {
  auto* out = static_cast<char*>(destination);
  std::size_t count = position_ < start_.size() ? start_.copy(out, bytes, position_) : 0;
  if (count < bytes) count += read_stream(out + count, bytes - count);
  position_ += count;
  return count;
}

Buffer<char> InputFile::read_rest() {
  Buffer<char> bytes;
  // One spare byte lets the first read see the end of a file whose size is known.
  for (std::size_t capacity = remaining().value_or(start_bytes) + 1;; capacity *= 2) {
    const std::size_t filled = bytes.size();
    require_memory(static_cast<double>(capacity));
    bytes.resize(capacity);
    bytes.resize(filled + read(bytes.data() + filled, capacity - filled));
    if (bytes.size() < capacity) return bytes;
  }
}

void InputFile::require_memory(double bytes) const {
  if (const double memory = available_memory(); bytes > memory) {
    refuse(fmt::format("loading it needs {:.4g} GB of memory, but {:.4g} GB is available", bytes / 1e9, memory / 1e9));
  }
}

void InputFile::refuse(std::string_view reason) const { throw InputError(fmt::format("{}: {}", name_, reason)); }

std::string printable(std::string text) {
  std::ranges::replace_if(
      text, [](unsigned char c) { return c < ' ' || c == 0x7f; }, ' ');
  return text;
}

std::string excerpt(std::string_view text) {
  constexpr std::size_t longest = 60;
  return fmt::format("\"{}{}\"", printable(std::string(text.substr(0, longest))), text.size() > longest ? "..." : "");
}

}  // namespace gridstride::io
