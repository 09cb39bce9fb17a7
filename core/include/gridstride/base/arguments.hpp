// Checks on the arrays that a call was given. Each throws Error.
#pragma once

#include <gridstride/base/strided.hpp>

#include <array>
#include <initializer_list>
#include <span>
#include <string>

namespace gridstride::detail {

inline constexpr int max_rank = 3;
using Extents = std::array<Index, max_rank>;

/// An array with its type erased. Places past the rank have extent 1.
struct Argument {
  const char* name;
  const void* data;
  int element_bytes;
  int rank;
  Extents extent;
  Extents stride;
};

/// "a is 3 x 4"
std::string describe(const Argument& argument);

void require_at_least(const char* call, const char* name, Index value, Index least);

/// Demands the given extents; `because` are the arguments that they follow from.
void require_shape(const char* call, const Argument& argument, std::initializer_list<Index> extents,
                   std::initializer_list<Argument> because);

/// Demands that no element of `output` is also another of its elements, or one of `others`.
void require_apart(const char* call, const Argument& output, std::initializer_list<Argument> others);

/// Whether the two name the same elements in the same order.
bool same_elements(const Argument& a, const Argument& b);

}  // namespace gridstride::detail
