#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace gridstride::detail {

/// Runs cuobjdump on a file, without a shell, and hands over each line of its output with no line end.
void run_cuobjdump(const char* call, std::vector<std::string> options, const std::string& path,
                   const std::function<void(std::string_view)>& take_line);

}  // namespace gridstride::detail
