// Published data, in the folder that GRIDSTRIDE_REFERENCE_DATA names.
#pragma once

#include <string>
#include <vector>

#include "support/fixture.hpp"

namespace suite {

// Its tests are skipped where the variable is unset.
class PublishedDataTest : public BackendTest {
 protected:
  void SetUp() override;

  // Both take a path within the folder, and throw if there is no such file.
  static std::vector<std::string> lines_of(const std::string& path);
  // The numbers after the first `header_lines`, separated by spaces or commas, with one row for each line.
  Array table(const std::string& path, std::size_t header_lines = 0) const;
};

}  // namespace suite
