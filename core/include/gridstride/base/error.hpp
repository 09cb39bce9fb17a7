#pragma once

#include <stdexcept>
#include <string>

namespace gridstride {

/// Thrown before any output is touched. The message names the call, the argument and the numbers.
class Error : public std::runtime_error {
 public:
  Error(const char* call, const std::string& reason)
      : std::runtime_error(std::string("gridstride::") + call + ": " + reason) {}
};

}  // namespace gridstride
