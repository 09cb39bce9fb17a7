// A fixture with a scratch folder, and plain views of what the file layer returns.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <limits>
#include <sstream>

#include "io/matrix_file.hpp"

namespace gridstride::io {

using Rows = std::vector<std::vector<double>>;
using testing::HasSubstr;

inline constexpr double infinity = std::numeric_limits<double>::infinity();

inline Rows rows_of(const Array& array) {
  Rows rows(array.rows, std::vector<double>(array.columns));
  std::visit(
      [&](const auto& values) {
        EXPECT_EQ(std::ssize(values), array.rows * array.columns);
        for (std::int64_t i = 0; i < std::ssize(values); ++i) {
          double& cell = array.column_major ? rows.at(i % array.rows).at(i / array.rows)
                                            : rows.at(i / array.columns).at(i % array.columns);
          cell = static_cast<double>(values[i]);
        }
      },
      array.values);
  return rows;
}

inline std::string contents_of(const std::string& path) {
  std::ostringstream contents;
  contents << std::ifstream(path, std::ios::binary).rdbuf();
  return contents.str();
}

inline std::string refusal_of(const std::string& path, const ReadOptions& options = {}) {
  try {
    return "accepted as " + testing::PrintToString(rows_of(read_array(path, options)));
  } catch (const InputError& error) {
    return error.what();
  }
}

/// Makes standard input a pipe that holds `bytes`, which must fit the pipe's buffer.
inline void pipe_to_standard_input(std::string_view bytes) {
  std::array<int, 2> ends{};
  ASSERT_EQ(pipe(ends.data()), 0);
  ASSERT_EQ(write(ends[1], bytes.data(), bytes.size()), std::ssize(bytes));
  close(ends[1]);
  ASSERT_EQ(dup2(ends[0], STDIN_FILENO), STDIN_FILENO);
  if (ends[0] != STDIN_FILENO) close(ends[0]);
  std::clearerr(stdin);
}

class FileTest : public testing::Test {
 protected:
  void SetUp() override { ASSERT_NE(mkdtemp(folder_.data()), nullptr); }
  void TearDown() override { std::filesystem::remove_all(folder_); }

  [[nodiscard]] std::string path(const std::string& name) const { return folder_ + "/" + name; }

  [[nodiscard]] std::string saved(std::string_view contents, const std::string& name = "data") const {
    std::ofstream(path(name), std::ios::binary) << contents;
    return path(name);
  }

  [[nodiscard]] std::vector<std::string> listing() const {
    std::vector<std::string> names;
    for (const auto& entry : std::filesystem::directory_iterator(folder_)) names.push_back(entry.path().filename());
    return names;
  }

 private:
  std::string folder_ = testing::TempDir() + "gridstride-io-XXXXXX";
};

}  // namespace gridstride::io
