#pragma once

#include <stdexcept>

namespace gridstride::io {

/// Bad input. The message names the file and the place.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A failed write. What was at the path before is still there.
class OutputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace gridstride::io
