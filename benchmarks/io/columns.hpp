#pragma once

#include <string>
#include <vector>

#include "io/input_file.hpp"

namespace gridstride::io {

/// Turns names, numbers from 1 and ranges into indices from 0. `names` is empty where the file has no header.
std::vector<std::size_t> pick_columns(const InputFile& file, const std::vector<std::string>& wanted,
                                      const std::vector<std::string>& names, std::size_t width);

}  // namespace gridstride::io
