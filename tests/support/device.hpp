// What a session's hardware can do.
#pragma once

#include "support/session.hpp"

namespace suite {

// CUDA's compute capability, such as 90; else 0.
int architecture_of(const Session& session);

inline bool has_tensor_strategy(const Session& session, Type type) {
  return type == Type::f32 && architecture_of(session) == 90 && session.backend().variant != Variant::portable;
}

}  // namespace suite
