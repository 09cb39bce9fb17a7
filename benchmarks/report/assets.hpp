// Files that the build puts into the program, so that it can write a page on any machine.
#pragma once

#include <string_view>

namespace gridstride::program::assets {

extern const std::string_view style;
extern const std::string_view charts;

// Both are empty if the library was not found.
extern const std::string_view chart_js;
extern const std::string_view chart_js_licence;

}  // namespace gridstride::program::assets
