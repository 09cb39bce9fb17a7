#include "cuobjdump.hpp"

#include <gridstride/plan/toolkit.hpp>

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <filesystem>

namespace gridstride::detail {
namespace {

/// An unnamed temporary file for one of the tool's streams. Unlike a pipe, it never makes the tool wait.
class Capture {
 public:
  explicit Capture(const char* call) : file_(std::tmpfile()) {
    if (file_ == nullptr)
      throw ToolkitError(call, std::string("cannot make a temporary file: ") + std::strerror(errno));
  }
  Capture(const Capture&) = delete;
  Capture& operator=(const Capture&) = delete;
  ~Capture() {
    std::fclose(file_);
    std::free(line_);
  }

  [[nodiscard]] int descriptor() const { return fileno(file_); }

  void read_lines(const std::function<void(std::string_view)>& take_line) {
    std::fseek(file_, 0, SEEK_SET);
    for (ssize_t size = 0; (size = getline(&line_, &capacity_, file_)) > 0;) {
      take_line({line_, static_cast<std::size_t>(line_[size - 1] == '\n' ? size - 1 : size)});
    }
  }

 private:
  std::FILE* file_;
  char* line_ = nullptr;
  std::size_t capacity_ = 0;
};

/// Returns the wait status.
int run(const char* call, std::vector<std::string>& words, const Capture& output, const Capture& errors) {
  std::vector<char*> argv;
  argv.reserve(words.size() + 1);
  for (std::string& word : words) argv.push_back(word.data());
  argv.push_back(nullptr);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, output.descriptor(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, errors.descriptor(), STDERR_FILENO);
  pid_t child = 0;
  const int failure = posix_spawnp(&child, argv[0], &actions, nullptr, argv.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (failure != 0) {
    throw ToolkitError(call, std::string("cannot run cuobjdump (") + std::strerror(failure) +
                                 "); it comes with the CUDA toolkit and must be on PATH");
  }
  int status = 0;
  while (waitpid(child, &status, 0) < 0) {
    if (errno != EINTR) throw ToolkitError(call, std::string("cannot wait for cuobjdump: ") + std::strerror(errno));
  }
  return status;
}

}  // namespace

void run_cuobjdump(const char* call, std::vector<std::string> options, const std::string& path,
                   const std::function<void(std::string_view)>& take_line) {
  // An absolute path cannot pass for an option, and /proc/self must be resolved in this process.
  std::error_code fault;
  const std::filesystem::path file = std::filesystem::canonical(path, fault);
  if (fault) throw Error(call, "cannot read " + path + ": " + fault.message());
  if (!std::filesystem::is_regular_file(file)) throw Error(call, path + " is not a file");
  options.insert(options.begin(), "cuobjdump");
  options.push_back(file);

  Capture output(call);
  Capture errors(call);
  if (run(call, options, output, errors) != 0) {
    std::string last = "it gave no reason";
    errors.read_lines([&](std::string_view line) { last = line; });
    throw Error(call, "cuobjdump cannot read " + path + " (" + last + ")");
  }
  output.read_lines(take_line);
}

}  // namespace gridstride::detail
