#pragma once

#include <gmock/gmock.h>
#include <gridstride/base/error.hpp>

namespace gridstride {

/// For EXPECT_THAT on a function.
inline auto refuses_with(const std::string& words) { return testing::ThrowsMessage<Error>(testing::HasSubstr(words)); }

}  // namespace gridstride
