#include "io/output_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <random>
#include <utility>

#include "io/errors.hpp"

namespace gridstride::io {
namespace {

namespace fs = std::filesystem;

constexpr std::array ending_signals{SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGXCPU, SIGXFSZ};
std::array<struct sigaction, ending_signals.size()> earlier_actions;
std::atomic<const char*> unfinished_file = nullptr;

void restore_signals() {
  for (std::size_t i = 0; i < ending_signals.size(); ++i) sigaction(ending_signals[i], &earlier_actions[i], nullptr);
  unfinished_file = nullptr;
}

void remove_and_resend(int signal) {
  if (const char* path = unfinished_file) unlink(path);
  restore_signals();
  raise(signal);
}

void remove_on_signal(const char* path) {
  unfinished_file = path;
  for (std::size_t i = 0; i < ending_signals.size(); ++i) {
    sigaction(ending_signals[i], nullptr, &earlier_actions[i]);
    if (earlier_actions[i].sa_handler == SIG_IGN) continue;  // as under nohup
    struct sigaction action {};
    // Ignoring SIGXFSZ turns a file-size limit into an error from write, which can be reported.
    action.sa_handler = ending_signals[i] == SIGXFSZ ? SIG_IGN : remove_and_resend;
    sigaction(ending_signals[i], &action, nullptr);
  }
}

[[noreturn]] void fail(const std::string& path, int error = errno) {
  throw OutputError(fmt::format("cannot write {}: {}", path == "-" ? "standard output" : path, std::strerror(error)));
}

/// Renaming onto a link would replace the link, not the file that it names.
fs::path follow_links(fs::path path) {
  std::error_code ignored;
  while (fs::is_symlink(path, ignored)) path = path.parent_path() / fs::read_symlink(path);
  return path;
}

}  // namespace

bool OutputFile::is_stream(const std::string& path) {
  std::error_code ignored;
  return path == "-" || path == "/dev/stdout" || path == "/dev/stderr" || path.starts_with("/dev/fd/") ||
         fs::is_other(path, ignored);
}

OutputFile::OutputFile(const std::string& path) : path_(path) {
  if (is_stream(path)) {
    std::fflush(stdout);  // keeps the order with what the program has printed
    descriptor_ = path == "-" ? dup(STDOUT_FILENO) : open(path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC);
    if (descriptor_ < 0) fail(path_);
  } else {
    open_temporary();
  }
}

void OutputFile::open_temporary() {
  if (path_.empty()) throw OutputError("the name of the output file is empty");
  struct stat existing {};
  const bool exists = stat(path_.c_str(), &existing) == 0;
  if (!exists && errno != ENOENT) fail(path_);
  if (exists && S_ISDIR(existing.st_mode)) fail(path_, EISDIR);
  if (exists && access(path_.c_str(), W_OK) != 0) fail(path_);

  target_ = follow_links(path_);
  temporary_ = target_.parent_path() / fmt::format(".gridstride-{}-{:x}.tmp", getpid(), std::random_device{}());
  remove_on_signal(temporary_.c_str());
  const mode_t mode = exists ? existing.st_mode & 0777 : 0666;
  descriptor_ = open(temporary_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
  if (descriptor_ < 0) {
    const int error = errno;
    restore_signals();
    fail(path_, error);
  }
  if (exists) fchmod(descriptor_, mode);  // the umask applies to new files only
}

OutputFile::~OutputFile() {
  if (descriptor_ >= 0) close(descriptor_);
  if (temporary_.empty()) return;
  unlink(temporary_.c_str());
  restore_signals();
}

void OutputFile::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = ::write(descriptor_, bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR) fail(path_);
    if (count > 0) bytes.remove_prefix(count);
  }
}

void OutputFile::commit() {
  if (temporary_.empty()) return;
  // Network file systems report a full disk as late as fsync or close.
  if (fsync(descriptor_) != 0 || close(std::exchange(descriptor_, -1)) != 0) fail(path_);
  if (std::rename(temporary_.c_str(), target_.c_str()) != 0) fail(path_);
}

void OutputFile::probe(const std::string& path) {
  if (!is_stream(path)) {
    const OutputFile discarded(path);
  } else if (path != "-" && access(path.c_str(), W_OK) != 0) {
    fail(path);
  }
}

}  // namespace gridstride::io
