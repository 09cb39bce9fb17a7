#pragma once

#include <gridstride/base/workspace.hpp>
#include <gridstride/native/launch.hpp>

namespace gridstride::native {

/// A stable sort on the low `bits` of the keys.
void sort_by_key(const Queue& queue, detail::Workspace& workspace, const std::uint32_t* keys, const Index* values,
                 std::uint32_t* sorted_keys, Index* sorted_values, Index size, int bits);

}  // namespace gridstride::native
