// What a session's hardware can do.
#pragma once

#include "support/session.hpp"

namespace suite {

// CUDA's compute capability, such as 90; else 0.
int architecture_of(const Session& session);

}  // namespace suite
