// Occupancy and the facts of real GPUs need the CUDA toolkit's headers at build time, even in a CPU build.
#pragma once

#include <gridstride/base/error.hpp>

namespace gridstride {

/// The fault is in the CUDA toolkit or driver, or in their absence, and not in the caller's arguments.
class ToolkitError : public Error {
 public:
  using Error::Error;
};

/// Whether the library was built with those headers.
bool built_with_toolkit();

namespace detail {

[[noreturn]] void refuse_without_toolkit(const char* call);

}  // namespace detail
}  // namespace gridstride
