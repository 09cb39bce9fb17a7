// Turns the arguments of a stream call into the simplest space that covers them.
#pragma once

#include <gridstride/base/arguments.hpp>
#include <gridstride/ops/stream_problems.hpp>

namespace gridstride::detail {

/// Marks the dimension over which a row or a column is repeated.
inline constexpr Index any_extent = -1;

/// The extents that all the arguments share. Scalars and repeated dimensions fit anything. Throws Error.
Extents common_extents(const char* call, std::span<const Argument> arguments);

/// Orders the dimensions as the first operands lie in memory and fuses those that all operands allow, rewriting the
/// strides to match. Only the first `in_memory` operands are arrays; the others just count.
StreamSpace arrange(const Extents& extents, std::span<Counter* const> operands, std::size_t in_memory);

}  // namespace gridstride::detail
