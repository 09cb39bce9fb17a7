// Runs the built program as a user would, in an empty folder of its own.
#pragma once

#include <gmock/gmock.h>
#include <sys/wait.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>
#include <vector>

#include "harness/processor.hpp"

namespace gridstride::program {

struct Outcome {
  int status;
  std::string out;
  std::string err;
};

inline std::vector<std::string> run_on_each_backend() {
  const std::string run = "gridstride run --backend ";
  if (cuda_build) return {run + "openmp", run + "cuda", run + "cuda-native"};
  return {"gridstride run", run + "openmp"};
}

class ProgramTest : public testing::Test {
 protected:
  void SetUp() override {
    std::string pattern = std::filesystem::temp_directory_path() / "gridstride-test-XXXXXX";
    ASSERT_NE(mkdtemp(pattern.data()), nullptr);
    folder_ = pattern;
  }

  void TearDown() override { std::filesystem::remove_all(folder_); }

  void write(const std::string& name, const std::string& contents) const { std::ofstream(folder_ / name) << contents; }
  bool exists(const std::string& name) const { return std::filesystem::exists(folder_ / name); }

  std::string read(const std::string& name) const {
    std::ostringstream contents;
    contents << std::ifstream(folder_ / name).rdbuf();
    return contents.str();
  }

  // `line` is a shell command, with the build's programs on the path.
  Outcome shell(const std::string& line) const {
    setenv("PROGRAMS", std::filesystem::read_symlink("/proc/self/exe").parent_path().c_str(), 1);
    setenv("FOLDER", folder_.c_str(), 1);
    const std::string command = R"(cd "$FOLDER" && PATH="$PROGRAMS:$PATH" && ()" + line + ") >out.log 2>err.log";
    const int status = std::system(command.c_str());
    return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, read("out.log"), read("err.log")};
  }

  // The output of a command that must succeed and have nothing to complain of.
  std::string output_of(const std::string& line) const {
    const Outcome outcome = shell(line);
    EXPECT_EQ(outcome.status, 0) << line;
    EXPECT_EQ(outcome.err, "") << line;
    return outcome.out;
  }

  void expect_refusal(const std::string& line, const std::string& message) const {
    const Outcome outcome = shell(line);
    EXPECT_EQ(outcome.status, 2) << line;
    EXPECT_EQ(outcome.out, "") << line;
    EXPECT_THAT(outcome.err, testing::HasSubstr(message)) << line;
  }

 private:
  std::filesystem::path folder_;
};

}  // namespace gridstride::program
