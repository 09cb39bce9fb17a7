#include "support/reference_files.hpp"

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <stdexcept>

namespace suite {
namespace {

const char* folder() { return std::getenv("GRIDSTRIDE_REFERENCE_DATA"); }

}  // namespace

void PublishedDataTest::SetUp() {
  if (folder() == nullptr) GTEST_SKIP() << "GRIDSTRIDE_REFERENCE_DATA is not set";
}

std::vector<std::string> PublishedDataTest::lines_of(const std::string& path) {
  std::ifstream file(std::filesystem::path(folder()) / path);
  if (!file) throw std::runtime_error("cannot read " + path);
  std::vector<std::string> lines;
  for (std::string line; std::getline(file, line);) lines.push_back(line);
  return lines;
}

Array PublishedDataTest::table(const std::string& path, std::size_t header_lines) const {
  std::vector<std::string> lines = lines_of(path);
  std::vector<Real> values;
  Index rows = 0;
  for (std::size_t i = header_lines; i < lines.size(); ++i) {
    std::replace(lines[i].begin(), lines[i].end(), ',', ' ');
    std::istringstream fields(lines[i]);
    const std::size_t before = values.size();
    for (std::string field; fields >> field;) values.push_back(std::stod(field));
    if (values.size() > before) ++rows;
  }
  if (rows == 0) throw std::runtime_error("no numbers in " + path);
  return array({rows, static_cast<Index>(values.size()) / rows}, values);
}

}  // namespace suite
