// What the operating system says of this machine.
#pragma once

#include <string>

namespace gridstride::io {

/// The text after the colon on the first line that starts with `key`; empty if there is none.
std::string system_fact(const std::string& path, const std::string& key);

/// The bytes that this process could still take. `root` is where /proc and /sys are found.
double available_memory(const std::string& root = "");

}  // namespace gridstride::io
