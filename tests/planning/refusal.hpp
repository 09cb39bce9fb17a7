#pragma once

#include <gmock/gmock.h>

#include <gridstride/base/error.hpp>

namespace gridstride {

// Matches a callable that throws an Error whose message holds `text`.
inline auto is_refused_with(const std::string& text) { return testing::ThrowsMessage<Error>(testing::HasSubstr(text)); }

}  // namespace gridstride
